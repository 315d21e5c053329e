package graph

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
)

// Add is x + y. In every op on two nodes, one may be a scalar, a row or a column, which is repeated.
func (b *Builder) Add(x, y *Node) *Node {
	return b.binary("+", kernel.Add, x, y, func(_ *Builder, _, _, _, grad *Node) (dx, dy *Node) {
		return grad, grad
	})
}

// Sub is x − y.
func (b *Builder) Sub(x, y *Node) *Node {
	return b.binary("−", kernel.Sub, x, y, func(b *Builder, _, _, _, grad *Node) (dx, dy *Node) {
		return grad, b.Scale(grad, -1)
	})
}

// Mul is x times y, element by element.
func (b *Builder) Mul(x, y *Node) *Node {
	return b.binary("⊙", kernel.Mul, x, y, func(b *Builder, x, y, _, grad *Node) (dx, dy *Node) {
		return b.Mul(grad, y), b.Mul(grad, x)
	})
}

// Div is x over y, element by element.
func (b *Builder) Div(x, y *Node) *Node {
	return b.binary("÷", kernel.Div, x, y, func(b *Builder, _, y, quotient, grad *Node) (dx, dy *Node) {
		dx = b.Div(grad, y)
		return dx, b.Scale(b.Mul(dx, quotient), -1)
	})
}

// Gate is x where y is positive, and zero elsewhere, even where x is NaN.
func (b *Builder) Gate(x, y *Node) *Node {
	return b.binary("gate", kernel.Gate, x, y, func(b *Builder, _, y, _, grad *Node) (dx, dy *Node) {
		return b.Gate(grad, y), b.Scale(grad, 0)
	})
}

// Choose is x where a mask of 0s and 1s is 1, and y where it is 0.
func (b *Builder) Choose(mask, x, y *Node) *Node {
	return b.Add(b.Gate(y, b.linear(mask, -1, 1)), b.Gate(x, mask))
}

// sigmoidSlope is x·p·(1 − p).
func (b *Builder) sigmoidSlope(x, p *Node) *Node {
	return b.binary("sigmoid′", kernel.SigmoidSlope, x, p, func(b *Builder, x, p, _, grad *Node) (dx, dp *Node) {
		return b.sigmoidSlope(grad, p), b.Mul(b.Mul(grad, x), b.linear(p, -2, 1))
	})
}

// Scale is x times a number.
func (b *Builder) Scale(x *Node, factor float64) *Node { return b.linear(x, factor, 0) }

// Shift is x plus a number.
func (b *Builder) Shift(x *Node, offset float64) *Node { return b.linear(x, 1, offset) }

func (b *Builder) linear(x *Node, factor, offset float64) *Node {
	s := stage{function: kernel.Linear, arguments: fixed(factor, offset)}
	return b.unary(linearName(factor, offset), s, x, func(b *Builder, _, _, grad *Node) *Node {
		return b.Scale(grad, factor)
	})
}

func linearName(factor, offset float64) string {
	name := "x"
	if factor != 1 {
		name = fmt.Sprintf("%g·x", factor)
	}
	if offset != 0 {
		name += fmt.Sprintf("%+g", offset)
	}
	return name
}

// Exp is eˣ.
func (b *Builder) Exp(x *Node) *Node {
	return b.unary("exp", stage{function: kernel.Exp}, x, func(b *Builder, _, y, grad *Node) *Node {
		return b.Mul(grad, y)
	})
}

// Sqrt is √x.
func (b *Builder) Sqrt(x *Node) *Node {
	return b.unary("sqrt", stage{function: kernel.Sqrt}, x, func(b *Builder, _, y, grad *Node) *Node {
		return b.Scale(b.Div(grad, y), 0.5)
	})
}

// Sigmoid is 1/(1 + e⁻ˣ).
func (b *Builder) Sigmoid(x *Node) *Node {
	return b.unary("sigmoid", stage{function: kernel.Sigmoid}, x, func(b *Builder, _, p, grad *Node) *Node {
		return b.sigmoidSlope(grad, p)
	})
}

// Softplus is log(1 + eˣ), without overflow.
func (b *Builder) Softplus(x *Node) *Node {
	return b.unary("softplus", stage{function: kernel.Softplus}, x, func(b *Builder, x, _, grad *Node) *Node {
		return b.Mul(grad, b.Sigmoid(x))
	})
}

// ReLU is max(0, x).
func (b *Builder) ReLU(x *Node) *Node {
	return b.unary("relu", stage{function: kernel.ReLU}, x, func(b *Builder, _, y, grad *Node) *Node {
		return b.Gate(grad, y)
	})
}

// StopGradient has the value of x, and passes no gradient back to it.
func (b *Builder) StopGradient(x *Node) *Node { return b.identity("stop gradient", x, nil) }

// identity adds a copy of x that matters only to gradients, and that Compile leaves out.
func (b *Builder) identity(name string, x *Node, derivative unaryDerivative) *Node {
	n := b.unary(name, copyStage, x, derivative)
	if n != nil {
		opOf(n).operation = Operation{Kind: identityKind}
	}
	return n
}

const identityKind = "identity"

var copyStage = stage{function: kernel.Linear, arguments: fixed(1)}

// unaryDerivative gives the gradient of x from that of the result. A nil one stops the gradient.
type unaryDerivative func(b *Builder, x, result, grad *Node) *Node

func (b *Builder) unary(name string, s stage, x *Node, derivative unaryDerivative, waitFor ...*Node) *Node {
	if !b.usable(name, x) {
		return nil
	}
	s.waits = len(waitFor)
	o := s.op(name)
	if derivative != nil {
		o.differentiable = 1
		o.derivative = func(b *Builder, operands gorgonia.Nodes, result, grad *Node) gorgonia.Nodes {
			return gorgonia.Nodes{derivative(b, operands[0], result, grad)}
		}
	}
	return b.add(o, x.Shape(), append(gorgonia.Nodes{x}, waitFor...)...)
}

func (b *Builder) binary(name string, f kernel.Function, x, y *Node, derivative func(b *Builder, x, y, result, grad *Node) (dx, dy *Node)) *Node {
	if !b.usable(name, x, y) {
		return nil
	}
	shape := x.Shape()
	if !repeatsTo(y.Shape(), shape) {
		shape = y.Shape()
	}
	if !repeatsTo(x.Shape(), shape) {
		return b.Fail(fmt.Errorf("%s: %s has shape %v, which does not fit %s with shape %v", name, x.Name(), x.Shape(), y.Name(), y.Shape()))
	}
	o := stage{function: f, reads: 1}.op(name)
	o.differentiable = 2
	o.derivative = func(b *Builder, operands gorgonia.Nodes, result, grad *Node) gorgonia.Nodes {
		dx, dy := derivative(b, operands[0], operands[1], result, grad)
		return gorgonia.Nodes{b.sumTo(dx, operands[0].Shape()), b.sumTo(dy, operands[1].Shape())}
	}
	return b.add(o, shape, b.widenTo(x, shape), b.widenTo(y, shape))
}

// repeatsTo reports whether part has the shape of the whole, of one of its rows or columns, or of one element.
func repeatsTo(part, whole tensor.Shape) bool {
	rows, cols := asMatrix(part)
	wholeRows, wholeCols := asMatrix(whole)
	return slices.Equal(part, whole) || len(part) <= min(2, len(whole)) &&
		(rows == 1 && (cols == 1 || cols == wholeCols) || cols == 1 && rows == wholeRows)
}

// widenTo gives x the width of shape. The kernels repeat a row by themselves.
func (b *Builder) widenTo(x *Node, shape tensor.Shape) *Node {
	rows, cols := asMatrix(x.Shape())
	_, width := asMatrix(shape)
	switch {
	case cols == width:
		return x
	case rows == 1:
		return b.repeatTo(x, tensor.Shape{width})
	}
	return b.repeatTo(x, shape)
}
