package spec

import (
	"math"
	"strings"
)

// The operands of an elementwise function, as in the kernel package's Stage.
const (
	dst = iota
	x
	y
	z
)

// Function describes one of the kernel package's Functions, whose portable twin is its definition.
type Function[V any] struct {
	Name     string
	Operands int
	Random   bool
	value    func(e formula[V]) V
}

// Kernel is the start of the name of the function's kernels.
func (f Function[V]) Kernel() string { return strings.ToLower(f.Name[:1]) + f.Name[1:] }

// Emit computes and stores one element.
func (f Function[V]) Emit(e Element[V]) { e.Set(dst, f.value(formula[V]{e})) }

// Functions lists every elementwise function.
func Functions[V any]() []Function[V] {
	return []Function[V]{
		{"Linear", 2, false, func(e formula[V]) V { return e.MulAdd(e.Coefficient(0), e.Get(x), e.Coefficient(1)) }},
		{"Add", 3, false, func(e formula[V]) V { return e.Add(e.Get(x), e.Get(y)) }},
		{"Sub", 3, false, func(e formula[V]) V { return e.Sub(e.Get(x), e.Get(y)) }},
		{"Mul", 3, false, func(e formula[V]) V { return e.Mul(e.Get(x), e.Get(y)) }},
		{"Div", 3, false, func(e formula[V]) V { return e.Div(e.Get(x), e.Get(y)) }},
		{"Exp", 2, false, func(e formula[V]) V { return e.exp(e.Get(x)) }},
		{"Sqrt", 2, false, func(e formula[V]) V { return e.Sqrt(e.Get(x)) }},
		{"ReLU", 2, false, func(e formula[V]) V { return e.AtLeast(e.Zero(), e.Get(x)) }},
		{"Gate", 3, false, func(e formula[V]) V { return e.WhereLess(e.Zero(), e.Get(y), e.Get(x)) }},
		{"Sigmoid", 2, false, func(e formula[V]) V {
			one := e.number(1)
			return e.Div(one, e.Add(one, e.exp(e.Xor(e.Get(x), e.Bits(signBit)))))
		}},
		{"SigmoidSlope", 3, false, func(e formula[V]) V {
			p := e.Get(y)
			return e.Mul(e.Get(x), e.Mul(p, e.Sub(e.number(1), p)))
		}},
		{"Softplus", 2, false, func(e formula[V]) V {
			input := e.Get(x)
			return e.Add(e.AtLeast(e.Zero(), input), e.log1p(e.exp(e.Or(input, e.Bits(signBit)))))
		}},
		{"Uniform", 1, true, func(e formula[V]) V { return e.uniform(0) }},
		{"Normal", 1, true, func(e formula[V]) V {
			radius := e.Sqrt(e.Mul(e.number(-2), e.log(e.Sub(e.number(1), e.uniform(0)))))
			return e.Mul(radius, e.sin(e.Mul(e.Sub(e.uniform(1), e.number(0.5)), e.number(math.Pi))))
		}},
		{"Bernoulli", 2, true, func(e formula[V]) V { return e.WhereLess(e.uniform(0), e.Get(x), e.number(1)) }},
		{"Dropout", 2, true, func(e formula[V]) V {
			keep, scale := e.Coefficient(0), e.Coefficient(1)
			return e.WhereLess(e.uniform(0), keep, e.Mul(e.Get(x), scale))
		}},
		{"Momentum", 3, false, func(e formula[V]) V {
			w, momentum, step, shrink := e.Get(dst), e.Coefficient(0), e.Coefficient(1), e.Coefficient(2)
			velocity := e.MulAdd(shrink, w, e.MulAdd(step, e.Get(x), e.Mul(momentum, e.Get(y))))
			e.Set(y, velocity)
			return e.Add(w, velocity)
		}},
		{"Adam", 4, false, func(e formula[V]) V {
			g, mean, square := e.Get(x), e.Get(y), e.Get(z)
			mean = e.MulAdd(e.Coefficient(0), e.Sub(g, mean), mean)
			square = e.MulAdd(e.Coefficient(1), e.Sub(e.Mul(g, g), square), square)
			e.Set(y, mean)
			e.Set(z, square)
			direction := e.Div(mean, e.Add(e.Sqrt(square), e.Coefficient(2)))
			return e.MulAdd(e.Coefficient(3), direction, e.Mul(e.Coefficient(4), e.Get(dst)))
		}},
	}
}
