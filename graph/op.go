package graph

import (
	"fmt"
	"hash"
	"hash/fnv"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
)

// op is the one gorgonia.Op of this package. Each node has its own, which owns the node's result.
type op struct {
	name    string // says all that tells it from another op on the same operands, since it is hashed
	routine routine
	formula *formula // what routine does, if the compiler can fuse it

	// derivative gives the gradient of each operand in turn, for as many as are differentiable.
	derivative     func(b *Builder, operands gorgonia.Nodes, result, grad *Node) gorgonia.Nodes
	differentiable int
	isGradient     bool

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

// unwanted reports whether this is a gradient that nobody asked for. gorgonia.Grad adds one for every
// operand, data and frozen weights included, and each would cost a whole product.
func (o *op) unwanted() bool {
	return o.isGradient && len(o.node.DerivOf()) == 0 && o.node.Graph().To(o.node.ID()).Len() == 0
}

func (o *op) DiffWRT(operands int) []bool {
	differentiable := make([]bool, operands)
	for i := range o.differentiable {
		differentiable[i] = true
	}
	return differentiable
}

func (o *op) SymDiff(operands gorgonia.Nodes, result, grad *Node) (gorgonia.Nodes, error) {
	b := NewBuilder(result.Graph(), nil)
	known := len(b.graph.AllNodes())
	grads := make(gorgonia.Nodes, len(operands))
	if o.differentiable > 0 {
		copy(grads, o.derivative(b, operands, result, grad))
	}
	for _, n := range b.graph.AllNodes()[known:] {
		if added, ok := n.Op().(*op); ok {
			added.isGradient = true
		}
	}
	return grads, b.err
}

// DoDiff is how a LispMachine asks for gradients. Without it they would be zero, in silence.
func (o *op) DoDiff(gorgonia.ExecutionContext, gorgonia.Nodes, *Node) error {
	return fmt.Errorf("%s has symbolic derivatives only: use gorgonia.Grad and a TapeMachine, not a LispMachine", o.name)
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

func (o *op) WriteHash(h hash.Hash) { _, _ = h.Write([]byte("dbn " + o.name)) }

func (o *op) Hashcode() uint32 {
	h := fnv.New32a()
	o.WriteHash(h)
	return h.Sum32()
}

// operandsOf returns the children of any node, in order.
func operandsOf(n *Node) (operands gorgonia.Nodes) {
	for children := n.Graph().From(n.ID()); children.Next(); {
		operands = append(operands, children.Node().(*Node))
	}
	return operands
}
