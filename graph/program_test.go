package graph_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/tensors"
)

var solvers = map[string]func() graph.Solver{
	"SGD":  func() graph.Solver { return &graph.SGD{Rate: 0.1, Momentum: 0.9, Decay: 0.01} },
	"Adam": func() graph.Solver { return &graph.Adam{Rate: 0.1, Decay: 0.01} },
}

// nets each give a cost and its parameters. In all of them a weight has readers that an update must wait for.
var nets = map[string]func(f *fixture) (node, nodes){
	"two layers": func(f *fixture) (node, nodes) {
		x, w1, c1, w2, c2 := f.input(5, 19), f.input(19, 18), f.input(18), f.input(18, 3), f.input(3)
		h := f.Dropout(f.Sigmoid(f.Affine(x, w1, c1)), 0.25)
		return f.Mean(f.SoftmaxCrossEntropy(f.Affine(h, w2, c2), f.Softmax(f.input(5, 3)))), nodes{w1, c1, w2, c2}
	},
	"tied weights": func(f *fixture) (node, nodes) {
		x, w := f.input(5, 4), f.input(4, 3)
		h := f.Sigmoid(f.Product(graph.Term{A: x, B: w}))
		return f.cost(f.Product(graph.Term{A: h, B: w, TransposeB: true})), nodes{w}
	},
	"weights in each other's gradient": func(f *fixture) (node, nodes) {
		u, v := f.input(3, 3), f.input(3, 3)
		return f.cost(f.Product(graph.Term{A: u, B: v})), nodes{u, v}
	},
	"stock views of weights": func(f *fixture) (node, nodes) {
		u, v, w := f.input(3, 3), f.input(9), f.input(5, 3)
		square, rows := f.Check(gorgonia.Reshape(v, shape{3, 3})), f.Check(gorgonia.Slice(w, gorgonia.S(1, 4)))
		return f.cost(f.Product(graph.Term{A: square, B: u}, graph.Term{A: u, B: rows})), nodes{v, w, u}
	},
	"one gradient for two": func(f *fixture) (node, nodes) {
		c, d := f.input(4), f.input(4)
		return f.cost(f.Sigmoid(f.Add(f.Add(f.input(3, 4), c), d))), nodes{c, d}
	},
}

func TestFusedUpdatesMatchSolverSteps(t *testing.T) {
	for netName, build := range nets {
		for solverName, newSolver := range solvers {
			for _, dtype := range dtypes {
				t.Run(fmt.Sprint(netName, "/", solverName, "/", dtype), func(t *testing.T) {
					fused := newFixture(t, dtype)
					cost, got := build(fused)
					program := fused.compile(nodes{cost}, fused.Minimize(newSolver(), cost, got...)...)

					plain, solver := newFixture(t, dtype), newSolver()
					plainCost, want := build(plain)
					plain.Grad(plainCost, want...)
					run := plain.stock(nodes{plainCost})
					for range 4 {
						must(t, program.Run())
						equal(t, "cost", run(), program.Float64s(cost))
						must(t, solver.Step(gorgonia.NodesToValueGrads(want)))
						equal(t, "parameters", valuesOf(got...), valuesOf(want...)...)
					}
				})
			}
		}
	}
}

func TestCompileFusesAllButOutputs(t *testing.T) {
	f := newFixture(t, tensor.Float32)
	x, w := f.input(5, 4), f.input(4, 3)
	p := f.Sigmoid(f.Affine(x, w, f.input(3)))
	h := f.Bernoulli(p)
	update := graph.Ascend(&graph.SGD{Rate: 1}, w, f.Product(graph.Correlation(x, h)))
	for want, outputs := range map[string]nodes{"A·B → + → sigmoid → bernoulli #1": nil, "A·B → + → sigmoid": {p}} {
		program := f.compile(outputs, update)
		var ops []string
		for _, n := range program.Graph().AllNodes() {
			ops = append(ops, fmt.Sprint(n.Op()))
		}
		if !slices.Contains(ops, want) || !slices.Contains(ops, "0.2·Aᵀ·B → update "+w.Name()) {
			t.Errorf("want %q and a fused update, got %q", want, ops)
		}
		if program.Value(h) != nil || !slices.Equal(program.Parameters(), nodes{w}) {
			t.Errorf("got a value for no output, or parameters %v", program.Parameters())
		}
	}
}

func TestAssignsSeeTheValuesFromBeforeTheRun(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	a, b, c := f.holding([]float64{1, 2}, 2), f.holding([]float64{3, 4}, 1, 2), f.holding([]float64{0, 0}, 2)
	viewOfA, viewOfB := f.Check(gorgonia.Reshape(a, shape{1, 2})), f.Check(gorgonia.Reshape(b, shape{2}))
	program := f.compile(nodes{a, viewOfB}, graph.Assign(a, viewOfB), graph.Assign(b, viewOfA), graph.Assign(c, f.Add(a, c)))
	must(t, program.Run())
	equal(t, "outputs", [][]float64{program.Float64s(a), program.Float64s(viewOfB)}, []float64{1, 2}, []float64{3, 4})
	equal(t, "first run", valuesOf(a, b, c), []float64{3, 4}, []float64{1, 2}, []float64{1, 2})
	must(t, program.Run())
	equal(t, "second run", valuesOf(a, b, c), []float64{1, 2}, []float64{3, 4}, []float64{4, 6})
}

func TestStateAndRandomResumeARun(t *testing.T) {
	for name, newSolver := range solvers {
		start := func() (*fixture, *graph.Program, nodes) {
			f := newFixture(t, tensor.Float32)
			cost, parameters := nets["two layers"](f)
			return f, f.compile(nil, f.Minimize(newSolver(), cost, parameters...)...), parameters
		}
		first, original, want := start()
		must(t, original.Run())
		second, resumed, got := start()
		second.random = first.random
		for name, value := range original.State() {
			tensors.Copy(resumed.State()[name], value)
		}
		must(t, original.Run())
		must(t, resumed.Run())
		equal(t, name, valuesOf(got...), valuesOf(want...)...)
	}
}

func TestStateFollowsItsInputs(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	namesake := func(size int) node {
		return gorgonia.NewVector(f.Graph(), f.dtype, gorgonia.WithName("w"), gorgonia.WithShape(size), gorgonia.WithInit(gorgonia.Zeroes()))
	}
	u, v := namesake(2), namesake(3)
	program := f.compile(nil, graph.Assign(u, f.Shift(u, 1)), graph.Assign(v, f.Shift(v, 1)))
	if names := slices.Sorted(maps.Keys(program.State())); strings.Join(names, ", ") != "w, w #2" {
		t.Errorf("the state has %q", names)
	}
	must(t, gorgonia.Let(u, tensors.Of(f.dtype, []float64{5, 6}, 2)))
	must(t, program.Run())
	equal(t, "state", [][]float64{floats(program.State()["w"])}, []float64{6, 7})

	column, err := tensors.Zeros(f.dtype, 2, 2).Slice(nil, gorgonia.S(0))
	must(t, err)
	must(t, gorgonia.Let(u, column))
	wantError(t, program.Run(), "contiguous")
}

func TestMachinesShareWeightsAcrossGoroutines(t *testing.T) {
	weights := tensors.Of(tensor.Float32, []float64{1, 2, 3, 4}, 2, 2)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				f := newFixture(t, tensor.Float32)
				x, w := f.holding([]float64{1, 1}, 1, 2), f.Parameter("w", weights)
				y := f.Check(gorgonia.Mul(f.Product(graph.Term{A: x, B: w}), w))
				outputs := append(nodes{y}, f.Grad(f.Mean(y), x)...)
				equal(t, "program", f.compiled(outputs...)(), []float64{22, 32}, []float64{8.5, 18.5})
				equal(t, "stock machine", f.stock(outputs)(), []float64{22, 32}, []float64{8.5, 18.5})
			})
		})
	}
	group.Wait()
}

func BenchmarkRun(b *testing.B) {
	f := newFixture(b, tensor.Float32)
	cost, parameters := nets["two layers"](f)
	program := f.compile(nodes{cost}, f.Minimize(&graph.SGD{Rate: 0.01}, cost, parameters...)...)
	b.ReportAllocs()
	for b.Loop() {
		if err := program.Run(); err != nil {
			b.Fatal(err)
		}
	}
}
