package graph_test

import (
	"fmt"
	"math"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
)

// rule moves one weight by a solver's published formula. It keeps that weight's memory.
type rule func(weight, gradient, decay float64) float64

var rules = map[string]func() rule{
	"SGD": func() rule {
		var velocity float64
		return func(weight, gradient, decay float64) float64 {
			velocity = 0.9*velocity - 0.1*(gradient+decay*weight)
			return weight + velocity
		}
	},
	"Adam": func() rule {
		var m, v, steps float64
		return func(weight, gradient, decay float64) float64 {
			m, v, steps = 0.9*m+0.1*gradient, 0.999*v+0.001*gradient*gradient, steps+1
			return weight - 0.1*(m/(1-math.Pow(0.9, steps))/(math.Sqrt(v/(1-math.Pow(0.999, steps)))+1e-8)+decay*weight)
		}
	},
}

// drivers are the ways to take one step of a solver down a cost.
var drivers = map[string]func(f *fixture, solver graph.Solver, cost, w node) func(){
	"Descend": func(f *fixture, solver graph.Solver, cost, w node) func() {
		program := f.compile(nil, f.Minimize(solver, cost, w)...)
		return func() { must(f.t, program.Run()) }
	},
	"Ascend": func(f *fixture, solver graph.Solver, cost, w node) func() {
		program := f.compile(nil, graph.Ascend(solver, w, f.Scale(f.Grad(cost, w)[0], -1)))
		return func() { must(f.t, program.Run()) }
	},
	"Step":                    stepping(func(node) []gorgonia.VMOpt { return nil }),
	"Step, BindDualValues()":  stepping(func(node) []gorgonia.VMOpt { return []gorgonia.VMOpt{gorgonia.BindDualValues()} }),
	"Step, BindDualValues(w)": stepping(func(w node) []gorgonia.VMOpt { return []gorgonia.VMOpt{gorgonia.BindDualValues(w)} }),
}

func stepping(options func(w node) []gorgonia.VMOpt) func(*fixture, graph.Solver, node, node) func() {
	return func(f *fixture, solver graph.Solver, cost, w node) func() {
		f.Grad(cost, w)
		run := f.stock(nil, options(w)...)
		return func() {
			run()
			must(f.t, solver.Step([]gorgonia.ValueGrad{w}))
		}
	}
}

func TestSolversFollowTheirFormulas(t *testing.T) {
	for name, newSolver := range solvers {
		for driverName, drive := range drivers {
			for _, s := range []shape{{2, 3}, {1, 1}, {3}, {1}, {}} {
				if len(s) == 0 && (driverName == "Descend" || driverName == "Ascend") {
					continue // an update's target is a tensor
				}
				t.Run(fmt.Sprint(name, "/", driverName, s), func(t *testing.T) {
					f := newFixture(t, tensor.Float64)
					w := f.input(s...)
					step, want := drive(f, newSolver(), f.Mean(f.Mul(w, w)), w), floats(w.Value())
					decay := map[int]float64{2: 0.01}[len(s)] // of matrices only
					for i := range want {
						move := rules[name]()
						for range 5 {
							want[i] = move(want[i], 2*want[i]/float64(len(want)), decay)
						}
					}
					for range 5 {
						step()
					}
					near(t, "weights", valuesOf(w), [][]float64{want}, 1e-12)
				})
			}
		}
	}
}

func TestRatesCanChangeBetweenSteps(t *testing.T) {
	f, solver := newFixture(t, tensor.Float64), &graph.SGD{Rate: 1}
	w := f.holding([]float64{0}, 1)
	program := f.compile(nil, graph.Ascend(solver, w, f.holding([]float64{1}, 1)).Times(0.5))
	must(t, program.Run())
	solver.Rate = 8
	must(t, program.Run())
	equal(t, "weight", valuesOf(w), []float64{4.5})
}

// The gradient of a stock sum of scalars is, for both, the constant 1 that all graphs start from.
func TestStepLeavesSharedGradientsAlone(t *testing.T) {
	for range 2 {
		f := newFixture(t, tensor.Float64)
		a, b := f.holding([]float64{1}), f.holding([]float64{2})
		f.Grad(f.Check(gorgonia.Add(a, b)), a, b)
		f.stock(nil)()
		must(t, (&graph.SGD{Rate: 0.5}).Step([]gorgonia.ValueGrad{a, b}))
		equal(t, "scalars", valuesOf(a, b), []float64{0.5}, []float64{1.5})
	}
}

func TestStepMovesARepeatedParameterOnceAndNeedsARate(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	a, b := f.holding([]float64{1}), f.holding([]float64{2})
	f.Grad(f.Check(gorgonia.Add(a, b)), a, b)
	f.stock(nil)()
	for _, solver := range []graph.Solver{&graph.SGD{}, &graph.Adam{}} {
		if solver.Step([]gorgonia.ValueGrad{a}) == nil {
			t.Errorf("%T stepped with no rate", solver)
		}
	}
	must(t, (&graph.SGD{Rate: 0.5}).Step([]gorgonia.ValueGrad{a, b, a}))
	equal(t, "scalars", valuesOf(a, b), []float64{0.5}, []float64{1.5})
}

func TestStockSolversCanZeroOurGradients(t *testing.T) {
	for name, build := range nets {
		var trained [][][]float64
		for _, solver := range []gorgonia.Solver{gorgonia.NewVanillaSolver(gorgonia.WithLearnRate(0.1)), &graph.SGD{Rate: 0.1}} {
			f := newFixture(t, tensor.Float64)
			cost, parameters := build(f)
			f.Grad(cost, parameters...)
			run := f.stock(nil)
			for range 3 {
				run()
				must(t, solver.Step(gorgonia.NodesToValueGrads(parameters)))
			}
			trained = append(trained, valuesOf(parameters...))
		}
		near(t, name, trained[0], trained[1], 1e-12)
	}
}

func TestFailedStepMovesNothing(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	w, other := f.input(2), f.input(2)
	f.Grad(f.Mean(w), w)
	f.stock(nil)()
	before := valuesOf(w)
	wantError(t, (&graph.SGD{Rate: 1}).Step([]gorgonia.ValueGrad{w, other}), "parameter 2: it has no gradient")
	wantError(t, (&graph.Adam{Rate: 1}).Step([]gorgonia.ValueGrad{w, nil}), "solver")
	equal(t, "weights", valuesOf(w), before...)
}
