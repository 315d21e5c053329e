// Package graph gives gorgonia the ops, solvers and compiler that deep belief nets need.
//
// A Builder adds nodes to any *gorgonia.ExprGraph. They are ordinary nodes with symbolic derivatives:
// they mix with stock ops, and run on a stock tape machine. Compile runs them faster, by fusing
// activations, draws and updates into the products that feed them.
package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/tensors"
)

// Node is a node of a gorgonia graph.
type Node = gorgonia.Node

// Builder adds nodes to a graph. It keeps the first error, after which every method returns nil, so a
// formula can be written whole and checked once with Err.
type Builder struct {
	graph  *gorgonia.ExprGraph
	random *Random
	err    error

	differentiating bool // it serves gorgonia.Grad
}

// NewBuilder returns a builder whose draws come from random. If that is nil, they come from seed 0.
func NewBuilder(g *gorgonia.ExprGraph, random *Random) *Builder {
	if random == nil {
		random = &Random{}
	}
	b := &Builder{graph: g, random: random}
	if g == nil {
		b.Fail(errors.New("the graph is nil; make one with gorgonia.NewGraph"))
	}
	return b
}

// Graph returns the graph that is being built.
func (b *Builder) Graph() *gorgonia.ExprGraph { return b.graph }

// Err returns the first error.
func (b *Builder) Err() error { return b.err }

// Fail records an error, unless it is nil or there is an earlier one, and returns a nil node.
func (b *Builder) Fail(err error) *Node {
	if b.err == nil {
		b.err = err
	}
	return nil
}

// Check takes the results of a stock op into a formula: b.Check(gorgonia.Tanh(x)).
func (b *Builder) Check(n *Node, err error) *Node {
	if err != nil || b.err != nil {
		return b.Fail(err)
	}
	return n
}

// Input adds an input node that holds zeros. Its name is made unique, since gorgonia merges inputs
// that share one. Write to its value, or bind another with gorgonia.Let.
func (b *Builder) Input(name string, dtype tensor.Dtype, shape ...int) *Node {
	switch {
	case b.err != nil:
		return nil
	case dtype != tensor.Float32 && dtype != tensor.Float64:
		return b.Fail(fmt.Errorf("input %s: want float32 or float64, got %v", name, dtype))
	case len(shape) == 0 || slices.Min(shape) < 1:
		return b.Fail(fmt.Errorf("input %s: shape %v must have one or more positive sizes", name, shape))
	}
	var zeros *tensor.Dense
	b.Fail(guard("input "+name, func() error {
		zeros = tensors.Zeros(dtype, shape...)
		return nil
	}))
	return b.Parameter(name, zeros)
}

// Constant adds a one-row matrix of fixed values, which ops on two nodes repeat for every row.
func (b *Builder) Constant(name string, dtype tensor.Dtype, values []float64) *Node {
	n := b.Input(name, dtype, 1, len(values))
	if n != nil {
		tensors.Write(n.Value().(*tensor.Dense), values)
	}
	return n
}

// Parameter returns the input node that shares the elements of value, adding it the first time.
// A solver that steps the node changes value.
func (b *Builder) Parameter(name string, value *tensor.Dense) *Node {
	if b.err != nil {
		return nil
	}
	if !tensors.Plain(value) || value.Dims() == 0 {
		return b.Fail(fmt.Errorf("parameter %s: want a contiguous float32 or float64 tensor", name))
	}
	taken := map[string]bool{}
	for _, n := range b.graph.AllNodes() {
		if !n.IsVar() {
			continue
		}
		if held, ok := n.Value().(*tensor.Dense); ok && tensors.Address(held) == tensors.Address(value) && tensors.HasShape(held, value.Shape()...) {
			return n
		}
		taken[n.Name()] = true
	}
	name = unique(cmp.Or(name, "input"), func(name string) bool { return taken[name] })
	return gorgonia.NewTensor(b.graph, value.Dtype(), value.Dims(),
		gorgonia.WithShape(value.Shape()...), gorgonia.WithName(name), gorgonia.WithValue(tensors.Alias(value)))
}

// unique numbers a name that is taken.
func unique(name string, taken func(string) bool) string {
	numbered := name
	for i := 2; taken(numbered); i++ {
		numbered = fmt.Sprintf("%s #%d", name, i)
	}
	return numbered
}

// usable reports whether an op can be built on these nodes, and records why not.
func (b *Builder) usable(op string, nodes ...*Node) bool {
	for _, n := range nodes {
		switch {
		case b.err != nil:
		case n == nil:
			b.Fail(fmt.Errorf("%s: an operand is nil", op))
		case n.Graph() == nil:
			b.Fail(fmt.Errorf("%s: %s is in no graph; add a constant with the graph's AddNode", op, n.Name()))
		case n.Graph() != b.graph:
			b.Fail(fmt.Errorf("%s: %s belongs to another graph", op, n.Name()))
		case n.Type() == nil:
			b.Fail(fmt.Errorf("%s: %s is a statement, which has no value", op, n.Name()))
		case n.Dims() != len(n.Shape()):
			b.Fail(fmt.Errorf("%s: %s has no shape; give it one with gorgonia.WithShape", op, n.Name()))
		case n.Dtype() != tensor.Float32 && n.Dtype() != tensor.Float64:
			b.Fail(fmt.Errorf("%s: %s is %v, not float32 or float64", op, n.Name(), n.Dtype()))
		case n.Dtype() != nodes[0].Dtype():
			b.Fail(fmt.Errorf("%s: %s is %v but %s is %v; convert one of them", op, nodes[0].Name(), nodes[0].Dtype(), n.Name(), n.Dtype()))
		case size(n.Shape()) == 0:
			b.Fail(fmt.Errorf("%s: %s has no elements", op, n.Name()))
		}
	}
	return b.err == nil
}

// add puts an op into the graph. An equal op on the same operands gives the node that is already there.
func (b *Builder) add(o *op, shape tensor.Shape, operands ...*Node) *Node {
	if !b.usable(o.name, operands...) {
		return nil
	}
	o.dtype, o.shape, o.operands = operands[0].Dtype(), shape, operands
	return b.place(o)
}

// after adds a scalar that is computed later than some nodes. It reads no values, so their types may differ.
func (b *Builder) after(name string, dtype tensor.Dtype, nodes ...*Node) *Node {
	return b.place(&op{name: name, dtype: dtype, operands: nodes})
}

func size(shape tensor.Shape) int { rows, cols := asMatrix(shape); return rows * cols }

// asMatrix says how the kernels see a shape: the last axis is the columns, and a vector is one row.
func asMatrix(shape tensor.Shape) (rows, cols int) {
	rows, cols = 1, 1
	for _, n := range shape {
		rows, cols = rows*cols, n
	}
	return rows, cols
}
