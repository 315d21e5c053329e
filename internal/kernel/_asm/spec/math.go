package spec

import "math"

// formula builds the harder functions from an instruction set's arithmetic.
type formula[V any] struct{ Element[V] }

func (e formula[V]) number(x float64) V { return e.Bits(math.Float32bits(float32(x))) }

const signBit = 1 << 31

// series is Σ coefficient(n)·xⁿ for n from 0 to degree.
func (e formula[V]) series(x V, degree int, coefficient func(n float64) float64) V {
	sum := e.number(coefficient(float64(degree)))
	for n := degree - 1; n >= 0; n-- {
		sum = e.MulAdd(sum, x, e.number(coefficient(float64(n))))
	}
	return sum
}

func factorial(n float64) float64 { return math.Gamma(n + 1) }

// exp is 2ⁿ·eʳ, where x = n·ln 2 + r.
func (e formula[V]) exp(x V) V {
	const (
		rounder = 3<<22 + 127 // adding it rounds to an integer, left in the low bits as a biased exponent
		ln2High = 355.0 / 512 // few bits, so that n·ln2High is exact
	)
	x = e.AtMost(e.number(89), e.AtLeast(e.number(-88), x))
	exponent := e.MulAdd(x, e.number(math.Log2E), e.number(rounder))
	n := e.Sub(exponent, e.number(rounder))
	r := e.MulAdd(n, e.number(ln2High-math.Ln2), e.MulAdd(n, e.number(-ln2High), x))
	power := e.series(r, 6, func(n float64) float64 { return 1 / factorial(n) })
	return e.Mul(power, e.ShiftLeft(exponent, 23))
}

// log1p is log(1+x) = 2·atanh(x/(2+x)), for x from −½ to 1.
func (e formula[V]) log1p(x V) V {
	t := e.Div(x, e.Add(e.number(2), x))
	return e.Mul(t, e.series(e.Mul(t, t), 6, func(n float64) float64 { return 2 / (2*n + 1) }))
}

// log is n·ln 2 + log m, where a positive x is 2ⁿ·m with m near 1.
func (e formula[V]) log(x V) V {
	n := e.ShiftRightSigned(e.SubIntegers(x, e.number(math.Sqrt2/2)), 23)
	m := e.SubIntegers(x, e.ShiftLeft(n, 23))
	return e.MulAdd(e.ToFloat(n), e.number(math.Ln2), e.log1p(e.Sub(m, e.number(1))))
}

// sin is for angles within ±π/2.
func (e formula[V]) sin(x V) V {
	return e.Mul(x, e.series(e.Mul(x, x), 5, func(n float64) float64 { return math.Pow(-1, n) / factorial(2*n+1) }))
}

// uniform is the vector form of the kernel package's hash of a position.
func (e formula[V]) uniform(salt int) V {
	scramble := func(h V, by int) V { return e.Xor(h, e.ShiftRight(h, by)) }
	h := e.MulIntegers(scramble(e.Position(), 17), e.Bits(0xed5ad4bb))
	h = e.Xor(h, e.Salt(salt))
	h = e.MulIntegers(scramble(h, 11), e.Bits(0xac4c1b51))
	h = e.MulIntegers(scramble(h, 15), e.Bits(0x31848bab))
	return e.Mul(e.ToFloat(e.ShiftRight(scramble(h, 14), 8)), e.number(1.0/(1<<24)))
}
