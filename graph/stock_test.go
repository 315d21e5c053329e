package graph_test

import (
	"math"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/tensors"
)

func TestLispMachineGoesForwardsAndRefusesGradients(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	cost, _ := nets["two layers"](f)
	want := f.compiled(cost)()
	for range 3 {
		f.random.Step = 0
		machine := gorgonia.NewLispMachine(f.Graph(), gorgonia.ExecuteFwdOnly())
		must(t, machine.RunAll())
		equal(t, "cost", valuesOf(cost), want...)
		machine.UnbindAll()

		// These take over the tensor headers that our ops had handed out.
		bystanders := make([]*tensor.Dense, 30)
		for i := range bystanders {
			bystanders[i] = tensors.Zeros(f.dtype, 5, 18)
		}
		t.Cleanup(func() {
			for _, bystander := range bystanders {
				equal(t, "a bystander", [][]float64{floats(bystander)}, make([]float64, 5*18))
			}
		})
	}
	wantError(t, gorgonia.NewLispMachine(f.Graph()).RunAll(), "not a LispMachine")
}

func TestStockOpsMayOverwriteOurResults(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	x := f.input(2, 3)
	flat := f.Check(gorgonia.Reshape(f.Sigmoid(x), shape{6}))
	cost := f.cost(f.Check(gorgonia.HadamardProd(f.Check(gorgonia.Neg(f.Scale(flat, 2))), f.input(6))))
	want, run := f.differences(cost, x), f.stock(f.Grad(cost, x))
	for range 3 {
		near(t, "gradient", run(), want, 1e-7)
	}
}

func TestProgramsDoNotOverwriteThroughAReshape(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	w := f.holding([]float64{1, 2, 3, 4}, 2, 2)
	run := f.compiled(f.Check(gorgonia.Square(f.Check(gorgonia.Reshape(w, shape{4})))))
	for range 2 {
		equal(t, "squares", run(), []float64{1, 4, 9, 16})
	}
}

// gorgonia.Grad itself writes Add(Reshape(gradient), …) for a node with two readers.
func TestGradientsAreNotOverwrittenThroughAReshape(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	x, y := f.input(6), f.input(2, 3)
	other := f.cost(f.Exp(x))
	cost := f.Add(other, f.cost(f.Add(f.Check(gorgonia.Reshape(x, shape{2, 3})), y)))
	near(t, "gradients", f.stock(f.Grad(cost, x, y))(), f.differences(cost, x, y), 1e-7)
}

func TestViewsAreReadInTheirOwnOrder(t *testing.T) {
	for name, test := range map[string]struct {
		view func(*tensor.Dense) (tensor.Tensor, error)
		want []float64
	}{
		"columns":    {func(m *tensor.Dense) (tensor.Tensor, error) { return m.Slice(nil, gorgonia.S(1, 3)) }, []float64{2, 3, 5, 6}},
		"one column": {func(m *tensor.Dense) (tensor.Tensor, error) { return m.Slice(nil, gorgonia.S(1)) }, []float64{2, 5}},
		"one row":    {func(m *tensor.Dense) (tensor.Tensor, error) { return m.Slice(gorgonia.S(1)) }, []float64{4, 5, 6}},
		"transpose":  {func(m *tensor.Dense) (tensor.Tensor, error) { return m, m.T() }, []float64{1, 4, 2, 5, 3, 6}},
		"row of a transpose": {func(m *tensor.Dense) (tensor.Tensor, error) {
			must(t, m.T())
			return m.Slice(gorgonia.S(1))
		}, []float64{2, 5}},
		"transpose of one row": {func(m *tensor.Dense) (tensor.Tensor, error) {
			must(t, m.Reshape(1, 6))
			return m, m.T()
		}, []float64{1, 2, 3, 4, 5, 6}},
	} {
		f := newFixture(t, tensor.Float32)
		view, err := test.view(tensors.Of(f.dtype, []float64{1, 2, 3, 4, 5, 6}, 2, 3))
		must(t, err)
		x := f.Input("x", f.dtype, view.Shape()...)
		must(t, gorgonia.Let(x, view))
		equal(t, name, f.compiled(f.ReLU(x))(), test.want)
		equal(t, name, f.stock(nodes{f.ReLU(x)})(), test.want)
	}
}

func TestInputsMergeOnlyIfTheyShareElements(t *testing.T) {
	f := newFixture(t, tensor.Float32)
	for _, name := range []string{"x", ""} {
		if first, second := f.Input(name, f.dtype, 2), f.Input(name, f.dtype, 2); first == second {
			t.Errorf("two inputs named %q are one node", name)
		}
	}
	w := tensors.Zeros(f.dtype, 2, 2)
	if n := f.Parameter("w", w); n != graph.NewBuilder(f.Graph(), nil).Parameter("other", w) {
		t.Error("one tensor gave two nodes")
	}
}

func TestOpsWithOneHashStayApart(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	x := f.holding([]float64{0}, 1)
	first, second := graph.OffsetsWithOneHash(x)
	a, b := f.Shift(x, first), f.Shift(x, second)
	if f.Shift(x, second) != b {
		t.Error("the same op gave a second node")
	}
	equal(t, "program", f.compiled(a, b)(), []float64{first}, []float64{second})
	equal(t, "stock machine", f.stock(nodes{a, b})(), []float64{first}, []float64{second})
}

func TestOnlyUnrequestedGradientsAreSkipped(t *testing.T) {
	// Each way of asking returns a function that gives the gradient of x.
	for name, ask := range map[string]func(f *fixture, dx node, again func() node) runner{
		"not at all": nil,
		"by Read":    func(f *fixture, dx node, _ func() node) runner { return f.stock(nodes{dx}) },
		"by Compile": func(f *fixture, dx node, _ func() node) runner { return f.compiled(dx) },
		"by a stock op": func(f *fixture, dx node, _ func() node) runner {
			return f.stock(nodes{f.Check(gorgonia.Abs(dx))})
		},
		"by building it": func(f *fixture, _ node, again func() node) runner {
			dx, run := again(), f.stock(nil)
			return func() [][]float64 { run(); return valuesOf(dx) }
		},
	} {
		f := newFixture(t, tensor.Float64)
		x, w := f.holding([]float64{1, 2}, 1, 2), f.holding([]float64{3, 4}, 2, 1)
		y := f.Product(graph.Term{A: x, B: w})
		dw := f.Grad(f.Mean(y), w)[0]
		var dx node
		for _, n := range f.Graph().AllNodes() {
			if operation, _ := graph.Describe(n); operation.Kind == "product" && operation.Terms[0].TransposeB {
				dx = n
			}
		}
		if ask == nil {
			f.stock(nil)()
			equal(t, name, valuesOf(dx, dw), []float64{0, 0}, []float64{1, 2})
			continue
		}
		again := func() node { return f.Product(graph.Term{A: y.Deriv(), B: w, TransposeB: true}) }
		equal(t, name, ask(f, dx, again)(), []float64{3, 4})
	}
}

func TestCostsThatShareNothingDifferentiateInTurn(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	x, y := f.holding([]float64{1}, 1), f.holding([]float64{2}, 1)
	dx := f.Grad(f.Mean(f.Exp(x)), x)
	dy := f.Grad(f.Mean(f.Mul(f.Scale(x, 3), y)), y)
	near(t, "gradients", f.compiled(append(dx, dy...)...)(), [][]float64{{math.E}, {3}}, 1e-12)
}
