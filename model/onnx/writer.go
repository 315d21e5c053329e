package onnx

import (
	"cmp"
	"fmt"

	pb "github.com/advancedclimatesystems/gonnx/onnx"

	"github.com/dbn/dbn/graph"
)

// writer gathers an ONNX graph. Its methods return the name of the value that they add, and it keeps the
// first error.
type writer struct {
	nodes     []*pb.NodeProto
	constants []*pb.TensorProto
	values    map[*graph.Node]string
	err       error
}

func (w *writer) fail(err error) string {
	w.err = cmp.Or(w.err, err)
	return ""
}

func (w *writer) op(operator string, inputs ...string) string { return w.opWith(operator, inputs) }

func (w *writer) opWith(operator string, inputs []string, attributes ...*pb.AttributeProto) string {
	name := fmt.Sprint(operator, "_", len(w.nodes))
	w.nodes = append(w.nodes, &pb.NodeProto{Name: name, OpType: operator, Input: inputs, Output: []string{name}, Attribute: attributes})
	return name
}

func (w *writer) cast(x string, to pb.TensorProto_DataType) string {
	return w.opWith("Cast", []string{x}, integer("to", int64(to)))
}

func (w *writer) constant(dtype pb.TensorProto_DataType, t *pb.TensorProto, shape ...int) string {
	t.Name, t.DataType, t.Dims = fmt.Sprint("constant_", len(w.constants)), int32(dtype), widened(shape)
	w.constants = append(w.constants, t)
	return t.Name
}

func (w *writer) scalar(x float64) string {
	return w.constant(pb.TensorProto_FLOAT, &pb.TensorProto{FloatData: []float32{float32(x)}})
}

func (w *writer) doubles(values ...float64) string {
	return w.constant(pb.TensorProto_DOUBLE, &pb.TensorProto{DoubleData: values}, len(values))
}

func (w *writer) integers(values ...int) string {
	return w.constant(pb.TensorProto_INT64, &pb.TensorProto{Int64Data: widened(values)}, len(values))
}

func integer(name string, value int64) *pb.AttributeProto {
	return &pb.AttributeProto{Name: name, Type: pb.AttributeProto_INT, I: value}
}

func widened(values []int) (wide []int64) {
	for _, value := range values {
		wide = append(wide, int64(value))
	}
	return wide
}
