package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// Only exactly rounded instructions are used, never an approximate reciprocal or root:
// those differ between processors.

func (s isa) apply(instruction func(...Op), a, b vec) vec {
	v := s.vector()
	instruction(b, a, v)
	return v
}

func (s isa) add(a, b vec) vec { return s.apply(VADDPS, a, b) }
func (s isa) sub(a, b vec) vec { return s.apply(VSUBPS, a, b) }
func (s isa) mul(a, b vec) vec { return s.apply(VMULPS, a, b) }
func (s isa) div(a, b vec) vec { return s.apply(VDIVPS, a, b) }
func (s isa) xor(a, b vec) vec { return s.apply(VXORPS, a, b) }

// atLeast and atMost keep a NaN in x.
func (s isa) atLeast(bound, x vec) vec { return s.apply(VMAXPS, bound, x) }
func (s isa) atMost(bound, x vec) vec  { return s.apply(VMINPS, bound, x) }

// mulAdd is a·b + c, rounded once. It uses up c.
func (s isa) mulAdd(a, b, c vec) vec {
	VFMADD231PS(a, b, c)
	return c
}

func (s isa) sqrt(x vec) vec {
	v := s.vector()
	VSQRTPS(x, v)
	return v
}

func (s isa) toFloat(integer vec) vec {
	v := s.vector()
	VCVTDQ2PS(integer, v)
	return v
}

func (s isa) shift(instruction func(...Op), x vec, by int) vec {
	v := s.vector()
	instruction(U8(by), x, v)
	return v
}

const signBit = 1 << 31

// series is Σ coefficient(n)·xⁿ for n from 0 to degree.
func (s isa) series(x vec, degree int, coefficient func(n float64) float64) vec {
	sum := s.number(coefficient(float64(degree)))
	for n := degree - 1; n >= 0; n-- {
		sum = s.mulAdd(sum, x, s.number(coefficient(float64(n))))
	}
	return sum
}

func factorial(n float64) float64 { return math.Gamma(n + 1) }

// exp is 2ⁿ·eʳ, where x = n·ln 2 + r.
func (s isa) exp(x vec) vec {
	const (
		rounder = 3<<22 + 127 // adding it rounds to an integer, left in the low bits as a biased exponent
		ln2High = 355.0 / 512 // few bits, so that n·ln2High is exact
	)
	x = s.atMost(s.number(89), s.atLeast(s.number(-88), x))
	exponent := s.mulAdd(x, s.number(math.Log2E), s.number(rounder))
	n := s.sub(exponent, s.number(rounder))
	r := s.mulAdd(n, s.number(ln2High-math.Ln2), s.mulAdd(n, s.number(-ln2High), x))
	power := s.series(r, 6, func(n float64) float64 { return 1 / factorial(n) })
	return s.mul(power, s.shift(VPSLLD, exponent, 23))
}

// log1p is log(1+x) = 2·atanh(x/(2+x)), for x from −½ to 1.
func (s isa) log1p(x vec) vec {
	t := s.div(x, s.add(s.number(2), x))
	return s.mul(t, s.series(s.mul(t, t), 6, func(n float64) float64 { return 2 / (2*n + 1) }))
}

// log is n·ln 2 + log m, where a positive x is 2ⁿ·m with m near 1.
func (s isa) log(x vec) vec {
	n := s.shift(VPSRAD, s.apply(VPSUBD, x, s.number(math.Sqrt2/2)), 23)
	m := s.apply(VPSUBD, x, s.shift(VPSLLD, n, 23))
	return s.mulAdd(s.toFloat(n), s.number(math.Ln2), s.log1p(s.sub(m, s.number(1))))
}

// sin is for angles within ±π/2.
func (s isa) sin(x vec) vec {
	return s.mul(x, s.series(s.mul(x, x), 5, func(n float64) float64 { return math.Pow(-1, n) / factorial(2*n+1) }))
}
