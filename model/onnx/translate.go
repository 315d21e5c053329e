package onnx

import (
	"fmt"
	"slices"

	pb "github.com/advancedclimatesystems/gonnx/onnx"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/kernel"
	"github.com/dbn/dbn/internal/tensors"
)

// equivalents are the operations that one ONNX operator does, on the same operands.
var equivalents = map[string]string{
	"add": "Add", "sub": "Sub", "mul": "Mul", "div": "Div", "identity": "Identity",
	"exp": "Exp", "sqrt": "Sqrt", "sigmoid": "Sigmoid", "softplus": "Softplus", "relu": "Relu", "softmax": "Softmax",
}

// value returns the name of a node's result, after writing the node and all that it needs.
func (w *writer) value(n *graph.Node) string {
	if _, written := w.values[n]; !written {
		w.values[n] = w.translate(n)
	}
	return w.values[n]
}

func (w *writer) translate(n *graph.Node) string {
	if t, ok := n.Value().(*tensor.Dense); ok && n.IsVar() {
		return w.parameter(n.Name(), t)
	}
	operation, _ := graph.Describe(n)
	var in []string
	for _, operand := range operation.Operands {
		in = append(in, w.value(operand))
	}
	if operator, ok := equivalents[operation.Kind]; ok {
		return w.op(operator, in...)
	}
	switch operation.Kind {
	case "linear":
		return w.op("Add", w.op("Mul", in[0], w.scalar(operation.Factor)), w.scalar(operation.Offset))
	case "gate":
		return w.op("Where", w.op("Greater", in[1], w.scalar(0)), in[0], w.scalar(0))
	case "logsumexp":
		return w.opWith("ReduceLogSumExp", in, &pb.AttributeProto{Name: "axes", Type: pb.AttributeProto_INTS, Ints: []int64{1}})
	case "join":
		return w.opWith("Concat", in, integer("axis", 1))
	case "columns":
		// Negative padding cuts columns off, but runtimes differ over it.
		width := operation.Operands[0].Shape()[1]
		kept := w.op("Slice", in[0], w.integers(max(operation.First, 0)), w.integers(min(operation.End, width)), w.integers(1))
		return w.op("Pad", kept, w.integers(0, max(-operation.First, 0), 0, max(operation.End-width, 0)))
	case "repeat": // across the columns; rows are broadcast by whatever reads it
		return w.op("Expand", in[0], w.integers(1, n.Shape()[n.Dims()-1]))
	case "sum":
		if x := operation.Operands[0]; slices.Equal(n.Shape(), tensor.Shape{x.Shape()[0], 1}) {
			return w.op("ReduceSum", in[0], w.integers(1))
		}
	case "product":
		if !slices.ContainsFunc(operation.Terms, func(t graph.Term) bool { return t.TransposeA }) {
			return w.product(operation.Terms)
		}
	}
	return w.fail(fmt.Errorf("%v cannot be exported: a unit's Mean, Signal and LogPartition must use only methods of graph.Builder, "+
		"with no draws and no mixing of rows", n.Op()))
}

func (w *writer) product(terms []graph.Term) (sum string) {
	for _, term := range terms {
		in := []string{w.value(term.A), w.value(term.B)}
		if sum != "" {
			in = append(in, sum)
		}
		attributes := []*pb.AttributeProto{{Name: "alpha", Type: pb.AttributeProto_FLOAT, F: float32(term.Scale)}}
		if term.TransposeB {
			attributes = append(attributes, integer("transB", 1))
		}
		sum = w.opWith("Gemm", in, attributes...)
	}
	return sum
}

// parameter writes a vector as one row, which is how the graph's ops take it.
func (w *writer) parameter(name string, t *tensor.Dense) string {
	values := tensors.Read[float32](t)
	if !kernel.Finite(values) {
		return w.fail(fmt.Errorf("the model was not exported: %s holds a NaN or an infinity", name))
	}
	columns := t.Shape()[t.Dims()-1]
	return w.constant(pb.TensorProto_FLOAT, &pb.TensorProto{FloatData: values}, len(values)/columns, columns)
}
