package graph

import (
	"fmt"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
)

// op is the one gorgonia.Op of this package. Each node has its own, which owns the node's result.
type op struct {
	name      string // says all that tells it from another op on the same operands, since it is hashed
	salt      int
	operation Operation // what Describe says of it
	routine   routine
	formula   *formula // what routine does, if the compiler can fuse it

	// derivative gives the gradient of each operand in turn, for as many as are differentiable.
	derivative     func(b *Builder, operands gorgonia.Nodes, result, grad *Node) gorgonia.Nodes
	differentiable int
	isGradient     bool // only differentiation has asked for its node

	clock    *clock // set on the op that advances it
	isDraw   bool
	dtype    tensor.Dtype
	shape    tensor.Shape
	operands gorgonia.Nodes
	node     *Node
	single   storage[float32]
	double   storage[float64]
}

// compute writes an op's result to dst.
type compute[T kernel.Float] func(dst kernel.Matrix[T], operands []kernel.Matrix[T])

// routine is one generic compute function, for both element types.
type routine struct {
	single compute[float32]
	double compute[float64]
}

var (
	_ gorgonia.SDOp = (*op)(nil)
	_ gorgonia.ADOp = (*op)(nil)
)

func (o *op) Do(values ...gorgonia.Value) (result gorgonia.Value, err error) {
	// The machine runs ops in a goroutine of its own, where a panic would end the process.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: %v", o.name, cause)
		}
	}()
	if o.dtype == tensor.Float32 {
		return o.single.run(o, o.routine.single, values), nil
	}
	return o.double.run(o, o.routine.double, values), nil
}

func (o *op) resultType() hm.Type {
	if len(o.shape) == 0 {
		return o.dtype
	}
	return gorgonia.TensorType{Dims: len(o.shape), Of: o.dtype}
}

func (o *op) Type() hm.Type {
	if len(o.operands) == 0 {
		return o.resultType()
	}
	var types []hm.Type
	for _, n := range o.operands {
		types = append(types, n.Type())
	}
	return hm.NewFnType(append(types, o.resultType())...)
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) { return o.shape.Clone(), nil }

func (o *op) Arity() int           { return len(o.operands) }
func (o *op) ReturnsPtr() bool     { return false }
func (o *op) CallsExtern() bool    { return false }
func (o *op) OverwritesInput() int { return -1 }
func (o *op) String() string       { return o.name }

// opOf returns a node's op if it is one of ours, and otherwise nil.
func opOf(n *Node) *op {
	if n == nil {
		return nil
	}
	o, _ := n.Op().(*op)
	return o
}

// operandsOf returns the children of any node, in order.
func operandsOf(n *Node) (operands gorgonia.Nodes) {
	for children := n.Graph().From(n.ID()); children.Next(); {
		operands = append(operands, children.Node().(*Node))
	}
	return operands
}
