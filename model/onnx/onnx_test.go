package onnx_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pb "github.com/advancedclimatesystems/gonnx/onnx"
	"google.golang.org/protobuf/proto"
	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/model/onnx"
)

// These tests check the form of an export. .ci/check_exports.py checks its numbers, with ONNX Runtime.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func encoder(t *testing.T, hidden layers.Units) *model.Model {
	rbm, err := layers.NewRBM(layers.LearnedGaussian().Of(4), hidden.Of(3), 1, 0)
	check(t, err)
	return &model.Model{Stack: layers.Stack{rbm}}
}

func TestExportsAreWellFormed(t *testing.T) {
	backprop, err := model.Load("../testdata/version1.safetensors")
	check(t, err)
	regressor := encoder(t, layers.Rectified())
	for _, to := range []layers.Layer{layers.Rectified().Of(4), layers.Linear().Of(1)} {
		dense, err := layers.NewDense(layers.Rectified().Of(4), to, 0)
		check(t, err)
		regressor.Net = append(regressor.Net, dense)
	}
	custom := layers.Linear()
	custom.Mean = func(b *graph.Builder, x *graph.Node, _ gorgonia.Nodes) *graph.Node {
		return b.Sub(b.Gate(x, x), b.LogSumExp(x))
	}
	for _, test := range []struct {
		model        *model.Model
		layer, width int
		output       string
	}{
		{backprop, 0, 2, "probabilities"},
		{backprop, 1, 3, "codes"},
		{&model.Model{Schema: backprop.Schema, Stack: backprop.Tuned}, 0, 2, "probabilities"},
		{regressor, 0, 1, "targets"},
		{encoder(t, layers.Stepped()), 0, 3, "codes"},
		{encoder(t, custom), 0, 3, "codes"},
	} {
		path := filepath.Join(t.TempDir(), "model.onnx")
		check(t, onnx.Export(path, test.model, test.layer))
		data, err := os.ReadFile(path)
		check(t, err)
		var exported pb.ModelProto
		check(t, proto.Unmarshal(data, &exported))

		g := exported.Graph
		known := []string{g.Input[0].Name}
		for _, constant := range g.Initializer {
			known = append(known, constant.Name)
		}
		for _, node := range g.Node {
			if slices.ContainsFunc(node.Input, func(name string) bool { return !slices.Contains(known, name) }) || slices.Contains(known, node.Output[0]) {
				t.Errorf("%v: node %v reads an unknown value, or writes a known one", test.model, node)
			}
			known = append(known, node.Output...)
		}
		shape := g.Output[0].Type.GetTensorType().Shape.Dim
		if g.Output[0].Name != test.output || known[len(known)-1] != test.output || shape[0].GetDimParam() == "" || shape[1].GetDimValue() != int64(test.width) {
			t.Errorf("%v: got output %v, want any number of rows of %d %s", test.model, g.Output, test.width, test.output)
		}
	}
}

func TestWhatCannotBeExportedIsRefused(t *testing.T) {
	withMean := func(mean func(*graph.Builder, *graph.Node) *graph.Node) *model.Model {
		units := layers.Linear()
		units.Mean = func(b *graph.Builder, x *graph.Node, _ gorgonia.Nodes) *graph.Node { return mean(b, x) }
		return encoder(t, units)
	}
	diverged := encoder(t, layers.Bernoulli())
	diverged.Stack[0].Weights.Float32s()[0] = float32(math.NaN())
	timed := encoder(t, layers.Bernoulli())
	schema := *timed.SchemaOrDefault()
	schema.Columns = slices.Clone(schema.Columns)
	schema.Columns[0].Offset, timed.Schema = 1.7e12, &schema
	for want, m := range map[string]*model.Model{
		"subtract a constant":     timed,
		"tanh cannot be exported": withMean(func(b *graph.Builder, x *graph.Node) *graph.Node { return b.Check(gorgonia.Tanh(x)) }),
		"no draws":                withMean((*graph.Builder).Bernoulli),
		"no mixing of rows":       withMean(func(b *graph.Builder, x *graph.Node) *graph.Node { return b.Sub(x, b.ColumnMeans(x)) }),
		"holds a NaN":             diverged,
		"no layers":               {},
	} {
		path := filepath.Join(t.TempDir(), "model.onnx")
		err := onnx.Export(path, m, 0)
		if _, absent := os.Stat(path); err == nil || !strings.Contains(err.Error(), want) || absent == nil {
			t.Errorf("got %v, want no file and an error with %q", err, want)
		}
	}
}
