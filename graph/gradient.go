package graph

import (
	"errors"
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// gorgonia.Grad starts from a global node, whose hash it caches on first use. Using it here keeps
// goroutines that differentiate graphs of their own from racing to do so.
func init() {
	for _, dtype := range []tensor.Dtype{tensor.Float32, tensor.Float64} {
		x := gorgonia.NewScalar(gorgonia.NewGraph(), dtype)
		_, _ = gorgonia.Grad(x, x)
	}
}

// Grad is gorgonia.Grad, with errors and panics kept by the builder. Call it once, on the sum of all costs
// that share nodes. gorgonia would answer a second call with the gradients of the first, so that is an error.
func (b *Builder) Grad(cost *Node, inputs ...*Node) (gradients gorgonia.Nodes) {
	if !b.usable("grad", append(gorgonia.Nodes{cost}, inputs...)...) {
		return nil
	}
	b.Fail(guard("grad", func() (err error) {
		if err := checkGrad(cost, inputs); err != nil {
			return fmt.Errorf("grad: %w", err)
		}
		gradients, err = gorgonia.Grad(cost, inputs...)
		return err
	}))
	return gradients
}

func checkGrad(cost *Node, inputs gorgonia.Nodes) error {
	switch {
	case len(inputs) == 0:
		return errors.New("there are no inputs to differentiate by")
	case !cost.IsScalar():
		return fmt.Errorf("the cost has shape %v; Mean makes it a scalar", cost.Shape())
	}
	paths := gradientPaths(cost, inputs)
	for _, n := range inputs {
		if !paths[n] {
			return fmt.Errorf("no gradient reaches %s from the cost", n.Name())
		}
	}
	for _, n := range cost.Graph().AllNodes() {
		if paths[n] && n.Deriv() != nil {
			return fmt.Errorf("%s has been differentiated before; add the costs and differentiate once, or use a new graph", n.Name())
		}
	}
	return nil
}

// gradientPaths tells the nodes through which a gradient flows from the cost to one of the inputs.
func gradientPaths(cost *Node, inputs gorgonia.Nodes) map[*Node]bool {
	paths := map[*Node]bool{}
	var visit func(*Node) bool
	visit = func(n *Node) bool {
		if leads, seen := paths[n]; seen {
			return leads
		}
		paths[n] = slices.Contains(inputs, n)
		operands := operandsOf(n)
		if o, ok := n.Op().(gorgonia.SDOp); ok && len(operands) > 0 {
			for i, differentiable := range o.DiffWRT(len(operands)) {
				if differentiable && i < len(operands) && visit(operands[i]) {
					paths[n] = true
				}
			}
		}
		return paths[n]
	}
	visit(cost)
	return paths
}

func (o *op) DiffWRT(operands int) []bool {
	differentiable := make([]bool, operands)
	for i := range o.differentiable {
		differentiable[i] = true
	}
	return differentiable
}

func (o *op) SymDiff(operands gorgonia.Nodes, result, grad *Node) (gorgonia.Nodes, error) {
	grads := make(gorgonia.Nodes, len(operands))
	if o.differentiable == 0 {
		return grads, nil
	}
	b := &Builder{graph: result.Graph(), differentiating: true}
	known := len(b.graph.AllNodes())
	for i, g := range o.derivative(b, operands, result, grad) {
		// Stock solvers zero a gradient, and stock ops overwrite one through a Reshape, whoever else
		// reads it. So a gradient that leaves our ops is a copy, unless it is new and ends at an input.
		unshared := operands[i].IsVar() && slices.Contains(b.graph.AllNodes()[known:], g) && !slices.Contains(grads, g)
		if opOf(operands[i]) == nil && !unshared {
			g = b.identity(fmt.Sprintf("gradient %d.%d", result.ID(), i), g, passGradient)
		}
		grads[i] = g
	}
	return grads, b.err
}

func passGradient(_ *Builder, _, _, grad *Node) *Node { return grad }

// DoDiff is how a LispMachine asks for gradients. Without it they would be zero, in silence.
func (o *op) DoDiff(gorgonia.ExecutionContext, gorgonia.Nodes, *Node) error {
	return fmt.Errorf("%s has symbolic derivatives only: use gorgonia.Grad and a TapeMachine, not a LispMachine", o.name)
}

// unwanted reports whether this is part of a gradient that nobody asked for. gorgonia.Grad adds one for
// every operand, data and frozen weights included, and each would cost a whole product.
func (o *op) unwanted() bool {
	if !o.isGradient || len(o.node.DerivOf()) > 0 {
		return false
	}
	for readers := o.node.Graph().To(o.node.ID()); readers.Next(); {
		if reader := opOf(readers.Node().(*Node)); reader == nil || !reader.unwanted() {
			return false
		}
	}
	return true
}
