// Package onnx exports a model, with its scaling, for ONNX Runtime and other runtimes.
//
// It translates the nodes of the model's own forward pass, so it has no code for any unit type, and a custom
// type exports as the built-in ones do.
package onnx

import (
	"encoding/json"
	"fmt"
	"math"

	pb "github.com/advancedclimatesystems/gonnx/onnx"
	"github.com/moby/sys/atomicwriter"
	"google.golang.org/protobuf/proto"
	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/model"
)

const (
	irVersion = 7
	opset     = 13
	inputName = "input"

	// tracedRows is the batch size of the graph that is translated. With one row, a sum down the columns
	// would leave no trace.
	tracedRows = 2
)

// Export writes the model as an ONNX file, atomically.
//
// Its input is one float32 matrix with any number of rows, in the user's units, and a column for each of
// Schema.Features; NaN is a missing value. With layer 0, its output is the probabilities, the targets, or for
// other models the codes. Otherwise it is that hidden layer, counted from 1.
func Export(path string, m *model.Model, layer int) error {
	exported, err := convert(m, layer)
	if err != nil {
		return err
	}
	if size := proto.Size(exported); size > math.MaxInt32 {
		return fmt.Errorf("the export would take %d bytes, and an ONNX file holds at most 2 GiB", size)
	}
	data, err := proto.Marshal(exported)
	if err != nil {
		return err
	}
	return atomicwriter.WriteFile(path, data, 0o644)
}

// checkPrecision refuses a column whose values differ by little more than float32 can tell, as close
// timestamps do. The export would answer for other values than the model was given.
func checkPrecision(schema *datasets.Schema) error {
	const coarsest = 0.01 // of a column's spread
	for _, feature := range schema.Features() {
		if step := math.Abs(feature.Offset) * 0x1p-24; step > coarsest*feature.Scale {
			return fmt.Errorf("column %q varies by about %.3g around %.6g, which a float32 input would round by up to %.3g; subtract a constant from it and train again",
				feature.Name, feature.Scale, feature.Offset, step)
		}
	}
	return nil
}

func convert(m *model.Model, layer int) (*pb.ModelProto, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	schema, dtype := m.SchemaOrDefault(), m.Generative().Dtype()
	if len(m.Net) > 0 {
		dtype = m.Net.Dtype()
	}
	if err := checkPrecision(schema); err != nil {
		return nil, err
	}
	b := graph.NewBuilder(gorgonia.NewGraph(), nil)
	x := b.Input(inputName, dtype, tracedRows, schema.Width())
	y := m.Forward(b, x, layer)
	if b.Err() != nil {
		return nil, b.Err()
	}

	w := &writer{values: map[*graph.Node]string{}}
	w.values[x] = w.encode(inputName, schema)
	result, outputName, metadata := w.value(y), "codes", []*pb.StringStringEntryProto{entry("features", featureNames(schema))}
	if w.err != nil {
		return nil, w.err
	}
	switch {
	case layer == 0 && m.Kind() == model.Classifier:
		outputName, metadata = "probabilities", append(metadata, entry("classes", schema.Classes))
	case layer == 0 && m.Kind() == model.Regressor:
		outputName, metadata = "targets", append(metadata, entry("targets", schema.Names(datasets.RoleTarget)))
		result = w.unscaleTargets(result, schema)
	}
	w.nodes = append(w.nodes, &pb.NodeProto{OpType: "Identity", Input: []string{result}, Output: []string{outputName}})

	return &pb.ModelProto{
		IrVersion: irVersion, OpsetImport: []*pb.OperatorSetIdProto{{Version: opset}},
		ProducerName: "dbn", MetadataProps: metadata,
		Graph: &pb.GraphProto{
			Name: m.String(), Node: w.nodes, Initializer: w.constants,
			Input:  []*pb.ValueInfoProto{matrix(inputName, schema.Width())},
			Output: []*pb.ValueInfoProto{matrix(outputName, y.Shape()[1])},
		},
	}, nil
}

// encode does what the schema does to a raw row. Like the schema it works in float64, where an offset as
// large as a timestamp does not swallow the value.
func (w *writer) encode(raw string, schema *datasets.Schema) string {
	var fills, offsets, scales []float64
	for _, feature := range schema.Features() {
		fills, offsets, scales = append(fills, feature.Fill), append(offsets, feature.Offset), append(scales, feature.Scale)
	}
	x := w.op("Where", w.op("IsNaN", raw), w.doubles(fills...), w.cast(raw, pb.TensorProto_DOUBLE))
	x = w.op("Div", w.op("Sub", x, w.doubles(offsets...)), w.doubles(scales...))
	if x = w.cast(x, pb.TensorProto_FLOAT); schema.Limit > 0 {
		x = w.op("Clip", x, w.scalar(-schema.Limit), w.scalar(schema.Limit))
	}
	if schema.Threshold {
		x = w.cast(w.op("Greater", x, w.scalar(0.5)), pb.TensorProto_FLOAT)
	}
	return x
}

func (w *writer) unscaleTargets(y string, schema *datasets.Schema) string {
	var offsets, scales []float64
	for _, column := range schema.Columns {
		if column.Role == datasets.RoleTarget {
			offsets, scales = append(offsets, column.Offset), append(scales, column.Scale)
		}
	}
	y = w.op("Mul", w.cast(y, pb.TensorProto_DOUBLE), w.doubles(scales...))
	return w.cast(w.op("Add", y, w.doubles(offsets...)), pb.TensorProto_FLOAT)
}

func featureNames(schema *datasets.Schema) (names []string) {
	for _, feature := range schema.Features() {
		names = append(names, feature.Name)
	}
	return names
}

func entry(key string, names []string) *pb.StringStringEntryProto {
	list, _ := json.Marshal(names) // strings always marshal
	return &pb.StringStringEntryProto{Key: key, Value: string(list)}
}

// matrix declares a float32 matrix with any number of rows.
func matrix(name string, columns int) *pb.ValueInfoProto {
	shape := &pb.TensorShapeProto{Dim: []*pb.TensorShapeProto_Dimension{
		{Value: &pb.TensorShapeProto_Dimension_DimParam{DimParam: "rows"}},
		{Value: &pb.TensorShapeProto_Dimension_DimValue{DimValue: int64(columns)}},
	}}
	return &pb.ValueInfoProto{Name: name, Type: &pb.TypeProto{Value: &pb.TypeProto_TensorType{
		TensorType: &pb.TypeProto_Tensor{ElemType: int32(pb.TensorProto_FLOAT), Shape: shape},
	}}}
}
