package graph

import (
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/internal/kernel"
)

// Operation says what a node computes, for exporters. With x and y for its first operands, Kind is one of
//
//	"product"                     the sum of Terms; a vector counts as one row
//	"add", "sub", "mul", "div"    x and y element by element, broadcast as in NumPy
//	"gate"                        x where y > 0, else 0, broadcast likewise
//	"linear"                      Factor·x + Offset
//	"identity", "exp", "sqrt", "sigmoid", "softplus", "relu"
//	"softmax", "logsumexp"        along each row; the second gives one column
//	"columns"                     columns First up to End of x, which are zero beyond its edges
//	"join"                        the operands side by side
//	"sum"                         x added up along each axis that the node's shape lacks or has as 1
//	"repeat"                      x broadcast to the node's shape
//
// Every other deterministic method of Builder is made of these.
type Operation struct {
	Kind     string
	Operands gorgonia.Nodes

	Terms          []Term // each with its Scale spelt out, never 0
	Factor, Offset float64
	First, End     int
}

// Describe returns what a node that a Builder added computes. It reports false for an input, a stock op,
// a draw, and an op that only gradients use.
func Describe(n *Node) (Operation, bool) {
	o := opOf(n)
	if o == nil || o.operation.Kind == "" {
		return Operation{}, false
	}
	operation := o.operation
	operation.Operands, operation.Terms = slices.Clone(o.operands), slices.Clone(operation.Terms)
	return operation, true
}

var stageKinds = map[kernel.Function]string{
	kernel.Add: "add", kernel.Sub: "sub", kernel.Mul: "mul", kernel.Div: "div", kernel.Gate: "gate",
	kernel.Linear: "linear", kernel.Exp: "exp", kernel.Sqrt: "sqrt",
	kernel.Sigmoid: "sigmoid", kernel.Softplus: "softplus", kernel.ReLU: "relu",
}

// op returns the op that is this stage alone.
func (s stage) op(name string) *op {
	o := (&formula{name: name, stages: []stage{s}}).op()
	o.operation.Kind = stageKinds[s.function]
	if s.function == kernel.Linear {
		coefficients, _ := s.arguments()
		o.operation.Factor, o.operation.Offset = coefficients[0], coefficients[1]
	}
	return o
}
