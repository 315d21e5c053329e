// Package kit holds the fixtures and checks that the tests of several packages share.
package kit

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

// NaN marks a missing value.
var NaN = math.NaN()

// Must returns a value, and panics on an error that the test did not expect.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ErrorOf drops the value beside an error.
func ErrorOf[T any](_ T, err error) error { return err }

// Binary is a layer of Bernoulli units.
func Binary(width int) layers.Layer { return layers.Bernoulli().Of(width) }

// RBM has weights and biases large enough for a wrong formula to show, and small enough to mix fast.
func RBM(visible, hidden layers.Layer, seed uint64) *layers.RBM {
	rbm := Must(layers.NewRBM(visible, hidden, 0, 0))
	Randomize(seed, rbm.Weights, rbm.VisibleBias, rbm.HiddenBias)
	return rbm
}

// Randomize fills tensors with numbers from −1.2 to 1.2.
func Randomize(seed uint64, all ...*tensor.Dense) {
	random := rand.New(rand.NewPCG(seed, 2))
	for _, t := range all {
		values := make([]float64, t.Size())
		for i := range values {
			values[i] = 2.4 * (random.Float64() - 0.5)
		}
		tensors.Write(t, values)
	}
}

// Stack is random Bernoulli RBMs between layers of these widths.
func Stack(widths ...int) (stack layers.Stack) {
	for i, width := range widths[1:] {
		stack = append(stack, RBM(Binary(widths[i]), Binary(width), uint64(i)))
	}
	return stack
}

// Labelled is Stack with label units joined to the top RBM.
func Labelled(classes int, widths ...int) layers.Stack {
	stack := Stack(widths...)
	top := stack.Top()
	*top = *RBM(append(top.Visible, layers.Softmax().Of(classes)...), top.Hidden, 9)
	top.Labelled = true
	return stack
}

// Untied gives the directed layers of a stack random generative weights.
func Untied(stack layers.Stack) layers.Stack {
	for i, rbm := range stack[:len(stack)-1] {
		rbm.Generative = tensors.Transposed(rbm.Weights)
		Randomize(uint64(100+i), rbm.Generative)
	}
	return stack
}

// Sharpened multiplies the weights of a stack's directed layers, so that passing means in place of draws shows.
func Sharpened(stack layers.Stack) layers.Stack {
	for _, rbm := range stack[:len(stack)-1] {
		Scale(4, rbm.Weights)
		if rbm.Generative != nil {
			Scale(4, rbm.Generative)
		}
	}
	return stack
}

// Scale multiplies the elements of a tensor.
func Scale(factor float64, t *tensor.Dense) {
	values := Values(t)
	floats.Scale(factor, values)
	tensors.Write(t, values)
}

// Values lists the elements of tensors, skipping nil ones.
func Values(all ...*tensor.Dense) (values []float64) {
	for _, t := range all {
		if t != nil {
			values = append(values, tensors.Read[float64](t)...)
		}
	}
	return values
}

// Parameters lists the weights, visible bias, hidden bias and generative weights of each RBM.
func Parameters(stack ...*layers.RBM) (values []float64) {
	for _, rbm := range stack {
		values = append(values, Values(rbm.Weights, rbm.VisibleBias, rbm.HiddenBias, rbm.Generative)...)
	}
	return values
}

// Matrix holds the given rows.
func Matrix(rows ...[]float64) (m datasets.Matrix) {
	for _, row := range rows {
		m.Values, m.Columns = append(m.Values, tensors.Converted[float32](row)...), len(row)
	}
	return m
}

// Flat lists the values of a matrix.
func Flat(m datasets.Matrix) []float64 { return tensors.Converted[float64](m.Values) }

// Repeated is one row, many times.
func Repeated(times int, row ...float64) datasets.Rows {
	values := tensors.Converted[float32](row)
	return batch.Generated{Rows: times, Columns: len(row), Fill: func(dst []float32, _ int) { copy(dst, values) }}
}

// Wide is labelled rows of 150 bits: enough for products to be shared among threads, and for tensors to
// dwarf a step's upkeep.
func Wide(rows int) *datasets.Set {
	set := datasets.Bars(rows, 1)
	set.Rows, set.Schema = datasets.Matrix{Values: datasets.Collect(datasets.Bars(rows*25, 1)).Values, Columns: 150}, nil
	return set
}

// Panicking is rows whose Read panics with "broken reader".
func Panicking(rows, columns int) datasets.Rows {
	return batch.Generated{Rows: rows, Columns: columns, Fill: func([]float32, int) { panic("broken reader") }}
}

// Apply returns a formula of each row.
func Apply(t *testing.T, rows datasets.Rows, formula func(b *graph.Builder, x *graph.Node) *graph.Node) datasets.Matrix {
	return Must(batch.Map(tensor.Float32, formula).Apply(t.Context(), rows))
}

// Builder starts a new graph.
func Builder() *graph.Builder { return graph.NewBuilder(gorgonia.NewGraph(), nil) }

// Input adds an input node that holds the rows.
func Input(b *graph.Builder, dtype tensor.Dtype, rows datasets.Rows) *graph.Node {
	return b.Parameter("rows", tensors.Of(dtype, datasets.Collect(rows).Values, rows.Len(), rows.Width()))
}

// Run runs a graph once, and lists the values of its outputs.
func Run(t *testing.T, b *graph.Builder, outputs gorgonia.Nodes, updates ...graph.Update) (values [][]float64) {
	t.Helper()
	OK(t, b.Err())
	program := Must(graph.Compile(outputs, updates...))
	OK(t, program.Run())
	for _, output := range outputs {
		values = append(values, program.Float64s(output))
	}
	return values
}
