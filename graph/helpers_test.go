package graph_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/tensors"
)

type (
	node  = *graph.Node
	nodes = gorgonia.Nodes
	shape = tensor.Shape
)

var dtypes = []tensor.Dtype{tensor.Float32, tensor.Float64}

// fixture is a graph whose inputs and draws are the same each time, in either element type.
type fixture struct {
	*graph.Builder
	t      testing.TB
	dtype  tensor.Dtype
	random graph.Random
	source *rand.Rand
}

func newFixture(t testing.TB, dtype tensor.Dtype) *fixture {
	f := &fixture{t: t, dtype: dtype, random: graph.Random{Seed: 7}, source: rand.New(rand.NewPCG(1, 2))}
	f.Builder = graph.NewBuilder(gorgonia.NewGraph(), &f.random)
	return f
}

// input adds an input of either sign that keeps away from zero, where some ops have a kink or a pole.
func (f *fixture) input(s ...int) node {
	values := make([]float64, shape(s).TotalSize())
	if len(s) == 0 {
		values = make([]float64, 1)
	}
	for i := range values {
		values[i] = (0.25 + f.source.Float64()) * float64(1-2*f.source.IntN(2))
	}
	return f.holding(values, s...)
}

func (f *fixture) holding(values []float64, s ...int) node {
	if len(s) > 0 {
		return f.Parameter("x", tensors.Of(f.dtype, values, s...))
	}
	var value any = values[0]
	if f.dtype == tensor.Float32 {
		value = float32(values[0])
	}
	name := "s" + strings.Repeat("′", len(f.Graph().AllNodes()))
	return gorgonia.NewScalar(f.Graph(), f.dtype, gorgonia.WithName(name), gorgonia.WithValue(value))
}

// cost weights each element differently, so that a gradient in the wrong place shows.
func (f *fixture) cost(y node) node {
	f.t.Helper()
	must(f.t, f.Err())
	return f.Mean(f.Mul(y, f.input(y.Shape()...)))
}

// runner runs a graph, and returns the elements of each output.
type runner func() [][]float64

func (f *fixture) compile(outputs nodes, updates ...graph.Update) *graph.Program {
	f.t.Helper()
	must(f.t, f.Err())
	program, err := graph.Compile(outputs, updates...)
	must(f.t, err)
	return program
}

func (f *fixture) compiled(outputs ...node) runner {
	f.t.Helper()
	program := f.compile(outputs)
	return func() (values [][]float64) {
		f.t.Helper()
		must(f.t, program.Run())
		for _, n := range outputs {
			values = append(values, program.Float64s(n))
		}
		return values
	}
}

func (f *fixture) stock(outputs nodes, options ...gorgonia.VMOpt) runner {
	f.t.Helper()
	must(f.t, f.Err())
	read := map[node]*gorgonia.Value{}
	for _, n := range outputs {
		if read[n] == nil {
			read[n] = new(gorgonia.Value)
			gorgonia.Read(n, read[n])
		}
	}
	machine := gorgonia.NewTapeMachine(f.Graph(), options...)
	return func() (values [][]float64) {
		f.t.Helper()
		for _, into := range read {
			*into = nil
		}
		machine.Reset()
		must(f.t, machine.RunAll())
		for _, n := range outputs {
			values = append(values, floats(*read[n]))
		}
		return values
	}
}

// differences estimates the gradient of a cost by central differences, with the draws held still.
func (f *fixture) differences(cost node, inputs ...node) (gradients [][]float64) {
	const h = 1e-6
	run := f.compiled(cost)
	at := func(x *float64, value float64) float64 {
		defer func(was float64, step uint64) { *x, f.random.Step = was, step }(*x, f.random.Step)
		*x = value
		return run()[0][0]
	}
	for _, input := range inputs {
		var gradient []float64
		for _, x := range addresses(input.Value()) {
			gradient = append(gradient, (at(x, *x+h)-at(x, *x-h))/(2*h))
		}
		gradients = append(gradients, gradient)
	}
	return gradients
}

func addresses(v gorgonia.Value) (all []*float64) {
	if scalar, ok := v.(*gorgonia.F64); ok {
		return []*float64{(*float64)(scalar)}
	}
	values := v.(*tensor.Dense).Float64s()
	for i := range values {
		all = append(all, &values[i])
	}
	return all
}

// floats copies the elements of a value, in row-major order.
func floats(v gorgonia.Value) []float64 {
	switch v := v.(type) {
	case *gorgonia.F32:
		return []float64{float64(*v)}
	case *gorgonia.F64:
		return []float64{float64(*v)}
	}
	t := v.(*tensor.Dense)
	values := tensors.Converted[float64](t.Float32s())
	if t.Dtype() == tensor.Float64 {
		values = slices.Clone(t.Float64s())
	}
	if tensors.Plain(t) {
		return values
	}
	var gathered []float64
	it := t.Iterator()
	for i, err := it.Next(); err == nil; i, err = it.Next() {
		gathered = append(gathered, values[i])
	}
	return gathered
}

func valuesOf(inputs ...node) (values [][]float64) {
	for _, n := range inputs {
		values = append(values, floats(n.Value()))
	}
	return values
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, naming string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), naming) {
		t.Errorf("got error %v, want one that says %q", err, naming)
	}
}

// near compares lists of values to within a tolerance, which is relative above 1. NaN is near nothing.
func near(t testing.TB, what string, got, want [][]float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d results, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !slices.EqualFunc(got[i], want[i], func(x, y float64) bool { return math.Abs(x-y) <= tolerance*max(1, math.Abs(y)) }) {
			t.Fatalf("%s, result %d:\n got %v\nwant %v", what, i, got[i], want[i])
		}
	}
}

func equal(t testing.TB, what string, got [][]float64, want ...[]float64) {
	t.Helper()
	near(t, what, got, want, 0)
}
