package graph_test

import (
	"errors"
	"math"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
)

func TestBuilderErrorsNameTheCause(t *testing.T) {
	for cause, build := range map[string]func(f *fixture, x node){
		"operand is nil":           func(f *fixture, x node) { f.Add(x, nil) },
		"dropout: an operand":      func(f *fixture, _ node) { f.Dropout(nil, 0) },
		"product: an operand":      func(f *fixture, x node) { f.Product(graph.Correlation(nil, x)) },
		"another graph":            func(f *fixture, x node) { f.Add(x, newFixture(t, f.dtype).input(3, 4)) },
		"in no graph":              func(f *fixture, x node) { f.Add(x, gorgonia.NewConstant(1.0)) },
		"convert one of them":      func(f *fixture, x node) { f.Add(x, f.Input("y", tensor.Float32, 4)) },
		"is int, not float32":      func(f *fixture, _ node) { f.Exp(gorgonia.NewScalar(f.Graph(), tensor.Int)) },
		"has no shape":             func(f *fixture, _ node) { f.Exp(gorgonia.NewMatrix(f.Graph(), f.dtype)) },
		"is a statement":           func(f *fixture, x node) { f.Exp(gorgonia.Read(x, new(gorgonia.Value))) },
		"(3, 4), which does not":   func(f *fixture, x node) { f.Mul(x, f.input(3)) },
		"does not fit B":           func(f *fixture, x node) { f.Product(graph.Term{A: x, B: x}) },
		"cannot be added":          func(f *fixture, x node) { f.Product(graph.Correlation(x, x), graph.Term{A: x, B: x, TransposeB: true}) },
		"no terms":                 func(f *fixture, _ node) { f.Product() },
		"no parts":                 func(f *fixture, _ node) { f.Join() },
		"differ in their rows":     func(f *fixture, x node) { f.Join(x, f.input(2, 4)) },
		"no columns 2 to 5":        func(f *fixture, x node) { f.Columns(x, 2, 5) },
		"-1 is not a number":       func(f *fixture, x node) { f.Pad(x, -1) },
		"softmax: want a matrix":   func(f *fixture, _ node) { f.Softmax(f.input(4)) },
		"one-hot row":              func(f *fixture, x node) { f.SoftmaxCrossEntropy(x, f.input(3, 1)) },
		"dropout is 1":             func(f *fixture, x node) { f.Dropout(x, 1) },
		"dropout is NaN":           func(f *fixture, x node) { f.Dropout(x, math.NaN()) },
		"positive sizes":           func(f *fixture, _ node) { f.Input("y", f.dtype, 3, 0) },
		"input huge":               func(f *fixture, _ node) { f.Input("huge", f.dtype, math.MaxInt/8) },
		"want float32 or float64":  func(f *fixture, _ node) { f.Input("y", tensor.Int, 3) },
		"parameter w: want":        func(f *fixture, _ node) { f.Parameter("w", nil) },
		"Mean makes it a scalar":   func(f *fixture, x node) { f.Grad(x, x) },
		"no inputs":                func(f *fixture, x node) { f.Grad(f.Mean(x)) },
		"no gradient reaches x":    func(f *fixture, x node) { f.Grad(f.Mean(f.StopGradient(x)), x) },
		"isn't an input":           func(f *fixture, x node) { f.Grad(f.Mean(f.Exp(x)), f.Exp(x)) },
		"been differentiated":      func(f *fixture, x node) { f.Grad(f.Mean(x), x); f.Grad(f.Mean(f.Exp(x)), x) },
		"an error from a stock op": func(f *fixture, x node) { f.Check(x, errors.New("an error from a stock op")) },
	} {
		f := newFixture(t, tensor.Float64)
		x := f.input(3, 4)
		build(f, x)
		for i, n := range (nodes{
			f.Exp(x), f.Add(x, x), f.Mean(x), f.Join(x), f.Pad(x, 0), f.Dropout(x, 0), f.Normal(x), f.StopGradient(x),
			f.Constant("c", f.dtype, []float64{1}), f.Check(x, nil), f.SoftmaxCrossEntropy(nil, nil), f.Affine(nil, nil, nil),
		}) {
			if n != nil {
				t.Errorf("after %q, op %d gave a node", cause, i)
			}
		}
		wantError(t, f.Err(), cause)
	}
	wantError(t, graph.NewBuilder(nil, nil).Err(), "the graph is nil")
}

func TestCompileErrorsNameTheCause(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	x, y := f.input(3, 4), f.input(3, 4)
	for cause, updates := range map[string][]graph.Update{
		"missing or nil":     {graph.Assign(x, nil)},
		"a node is missing":  {},
		"another graph":      {graph.Assign(x, newFixture(t, f.dtype).input(3, 4))},
		"is not an input":    {graph.Assign(f.Exp(x), y)},
		"updated twice":      {graph.Assign(x, y), graph.Assign(x, y)},
		"has shape (4)":      {graph.Assign(x, f.input(4))},
		"update is float32":  {graph.Assign(x, f.Input("single", tensor.Float32, 3, 4))},
		"solver of x is nil": {graph.Descend(nil, x, y)},
		"is a statement":     {graph.Assign(x, gorgonia.Read(y, new(gorgonia.Value)))},
	} {
		_, err := graph.Compile(nil, updates...)
		wantError(t, err, cause)
	}
}

// panicky is a stock op that panics, as some do on values that they do not expect.
type panicky struct{ gorgonia.Op }

func (panicky) Do(...gorgonia.Value) (gorgonia.Value, error) { panic("out of range") }

func TestRunErrorsNameTheCause(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	x := gorgonia.NewMatrix(f.Graph(), f.dtype, gorgonia.WithShape(2, 2), gorgonia.WithName("pixels"))
	program := f.compile(nodes{f.Exp(x)})
	wantError(t, program.Run(), "pixels has no value")

	must(t, gorgonia.Let(x, 1.0))
	wantError(t, program.Run(), "input pixels")
	wantError(t, gorgonia.NewTapeMachine(f.Graph()).RunAll(), "pixels has shape (2, 2), but its value")

	must(t, gorgonia.Let(x, f.input(2, 2).Value()))
	must(t, program.Run())

	broken := f.Check(gorgonia.ApplyOp(panicky{f.Check(gorgonia.Tanh(f.input(2, 2))).Op()}, x))
	wantError(t, f.compile(nodes{broken}).Run(), "tanh: out of range")
}
