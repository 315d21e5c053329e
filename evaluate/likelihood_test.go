package evaluate_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/evaluate"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

func binaryRows(width int) datasets.Matrix {
	return exact.Of(kit.RBM(kit.Binary(width), kit.Binary(2), 77)).Marginal().Draw(200, 1)
}

func logLikelihood(t *testing.T, stack layers.Stack, data datasets.Rows) evaluate.Estimate {
	return kit.Must(evaluate.LogLikelihood(t.Context(), stack, data, evaluate.LikelihoodSettings{Runs: 50, Steps: 200, Draws: 30}))
}

func TestTheLikelihoodAndFreeEnergiesOfOneRBMAreExact(t *testing.T) {
	for _, rbm := range exactRBMs() {
		t.Run(rbm.String(), func(t *testing.T) {
			reference := exact.Of(rbm)
			model := reference.Marginal()
			states := exact.Empirical(model.Draw(5, 1)).First(rbm.Inputs().Width()).States
			var want []float64
			for _, x := range states {
				if rbm.Labelled {
					want = append(want, -math.Log(model.First(len(x)).Of(x))-model.LogZ)
				} else {
					want = append(want, reference.FreeEnergy(x))
				}
			}
			kit.Close(t, "free energies", kit.Flat(kit.Must(evaluate.FreeEnergies(t.Context(), rbm, kit.Matrix(states...)))), want, 1e-4)
			got := logLikelihood(t, layers.Stack{rbm}, kit.Matrix(states...))
			wantMethod(t, got, evaluate.Exact)
			kit.Close(t, "likelihood and error", []float64{got.Value, got.StdError}, []float64{-stat.Mean(want, nil) - model.LogZ, 0}, 1e-4)
		})
	}
}

func TestValuesBetweenZeroAndOneAreDrawn(t *testing.T) {
	stack := kit.Stack(2, 3)
	got := logLikelihood(t, stack, kit.Repeated(200, 1, 0.25))
	want := exact.LogLikelihood(stack, exact.Distribution{States: [][]float64{{1, 0}, {1, 1}}, P: []float64{0.75, 0.25}})
	kit.Near(t, "likelihood", got.Value, want, kit.Sigmas*got.StdError)
}

// sideBySide is independent copies of an RBM and of its data: too large to sum, yet known exactly.
func sideBySide(rbm *layers.RBM, data datasets.Matrix, copies int) (*layers.RBM, datasets.Rows) {
	visible, hidden := rbm.Visible.Width(), rbm.Hidden.Width()
	large := kit.Must(layers.NewRBM(kit.Binary(copies*visible), kit.Binary(copies*hidden), 0, 0))
	for row := range copies * visible {
		copy(large.Weights.Float32s()[(row*copies+row/visible)*hidden:], rbm.Weights.Float32s()[row%visible*hidden:][:hidden])
	}
	tensors.Write(large.VisibleBias, slices.Repeat(kit.Values(rbm.VisibleBias), copies))
	tensors.Write(large.HiddenBias, slices.Repeat(kit.Values(rbm.HiddenBias), copies))
	return large, batch.Generated{Rows: data.Len(), Columns: copies * visible, Fill: func(dst []float32, row int) {
		copy(dst, slices.Repeat(data.Row(row), copies))
	}}
}

func TestALargeRBMIsAnnealed(t *testing.T) {
	small, data := kit.Stack(3, 3), binaryRows(3)
	large, rows := sideBySide(small[0], data, 9)
	got := logLikelihood(t, layers.Stack{large}, rows)
	wantMethod(t, got, evaluate.AIS)
	kit.Near(t, "likelihood", got.Value, 9*exact.LogLikelihood(small, exact.Empirical(data)), kit.Sigmas*got.StdError)
	kit.Below(t, "its standard error", got.StdError, 0.15)
}

// wantBound checks the estimate against the enumerated bound, which it returns.
func wantBound(t *testing.T, stack layers.Stack, data datasets.Rows) float64 {
	t.Helper()
	got, want := logLikelihood(t, stack, data), exact.Bound(stack, exact.Empirical(data))
	wantMethod(t, got, evaluate.Bound)
	kit.Near(t, "the bound", got.Value, want, kit.Sigmas*got.StdError+1e-5)
	kit.Below(t, "its standard error", got.StdError, 0.05)
	return want
}

func TestTheBoundNeverPassesTheLikelihood(t *testing.T) {
	data := binaryRows(4)
	for _, stack := range []layers.Stack{kit.Stack(4, 3, 2), kit.Stack(4, 3, 3, 2), kit.Untied(kit.Stack(4, 3, 3, 2)), kit.Labelled(2, 4, 3, 2)} {
		kit.Below(t, "the bound", wantBound(t, stack, data), exact.LogLikelihood(stack, exact.Empirical(data)))
	}
}

func TestTheBoundStartsLevelWhenTurnedOverAndRisesUnderTheExactGradient(t *testing.T) {
	lower, data := kit.Stack(4, 3).Top(), binaryRows(4)
	top := lower.TurnedOver()
	stack := layers.Stack{lower, top}
	bound := wantBound(t, stack, data)
	kit.Near(t, "the start", bound, logLikelihood(t, stack[:1], data).Value, 1e-5)

	draws := exact.Empirical(data).Then(exact.Of(lower).Up)
	for range 3 {
		values := kit.Parameters(top)
		floats.AddScaled(values, 0.5, exact.Of(top).Gradient(draws))
		for _, parameter := range []*tensor.Dense{top.Weights, top.VisibleBias, top.HiddenBias} {
			tensors.Write(parameter, values)
			values = values[parameter.Size():]
		}
		next := wantBound(t, stack, data)
		kit.Below(t, "the bound", bound, next)
		bound = next
	}
}

func TestPseudoLikelihoodSumsEachUnitsConditional(t *testing.T) {
	data := binaryRows(4)
	enumerated := func(stack layers.Stack) float64 {
		model := exact.Generated(stack, exact.Of(stack[0]).Marginal())
		return exact.Empirical(data).Average(func(v []float64) (sum float64) {
			for unit := range v {
				others := slices.Clone(v)
				others[unit] = kit.NaN
				sum += math.Log(model.Where(others...).Of(v))
			}
			return sum
		})
	}
	for _, stack := range []layers.Stack{kit.Stack(4, 3), kit.Labelled(2, 4, 3)} {
		kit.Near(t, stack.String(), kit.Must(evaluate.PseudoLikelihood(t.Context(), stack[0], data, 1)), enumerated(stack), 1e-4)
	}

	// Each row tries 32 of the 48 units, whose terms spread by less than a nat.
	large, rows := sideBySide(kit.Stack(4, 3).Top(), data, 12)
	kit.Near(t, "48 units", kit.Must(evaluate.PseudoLikelihood(t.Context(), large, rows, 1))/48, enumerated(kit.Stack(4, 3))/4, kit.Sigmas/math.Sqrt(32*200))
}

func TestLikelihoodRefusesRatherThanGiveAWrongNumber(t *testing.T) {
	type settings = evaluate.LikelihoodSettings
	ctx, rbm, row := t.Context(), kit.Stack(2, 2).Top(), kit.Repeated(1, 0, 1)
	rectified := kit.RBM(kit.Binary(2), layers.Rectified().Of(2), 1)
	likelihood := func(data datasets.Rows, stack ...*layers.RBM) error {
		return kit.ErrorOf(evaluate.LogLikelihood(ctx, stack, data, settings{}))
	}
	kit.Refused(t,
		kit.Says("relu units follow no exact energy", likelihood(row, rectified, rbm)),
		kit.Says("no exact energy", kit.ErrorOf(evaluate.LogZ(ctx, rectified, settings{}))),
		kit.Says("no exact energy", kit.ErrorOf(evaluate.AnnealedLogZ(ctx, rectified, settings{}))),
		kit.Says("no exact energy", kit.ErrorOf(evaluate.PseudoLikelihood(ctx, rectified, row, 0))),
		kit.Says("may be infinite", likelihood(row, kit.RBM(layers.Gaussian(1).Of(2), layers.Linear().Of(1), 1))),
		kit.Says("only the whole stack", likelihood(row, kit.Untied(kit.Stack(2, 2, 2))[0])),
		kit.Says("needs Bernoulli", kit.ErrorOf(evaluate.PseudoLikelihood(ctx, kit.RBM(layers.Softmax().Of(2), kit.Binary(1), 1), row, 0))),
		kit.Says("no layers", likelihood(row)),
		kit.Says("RBM is nil", kit.ErrorOf(evaluate.LogZ(ctx, nil, settings{}))),
		kit.Says("RBM is nil", kit.ErrorOf(evaluate.FreeEnergies(ctx, nil, row))),
		kit.Says("data is nil", likelihood(nil, rbm)),
		kit.Says("3 columns", likelihood(kit.Repeated(1, 0, 1, 0), rbm)),
		kit.Says("holds 2", likelihood(kit.Repeated(1, 0, 2), rbm)),
		kit.Says("is NaN", likelihood(kit.Repeated(1, 0, kit.NaN), rbm)),
		kit.Says("broken reader", likelihood(kit.Panicking(1, 2), rbm)),
		kit.Says("Runs is 1", kit.ErrorOf(evaluate.AnnealedLogZ(ctx, rbm, settings{Runs: 1}))),
		kit.Says("context canceled", kit.ErrorOf(evaluate.AnnealedLogZ(kit.Cancelled(), rbm, settings{}))),
		kit.Says("context canceled", kit.ErrorOf(evaluate.LogZ(kit.Cancelled(), rbm, settings{}))),
	)
}

// With no weights, each of six bits is a fair coin.
func ExampleLogLikelihood() {
	rbm, err := layers.NewRBM(layers.Bernoulli().Of(6), layers.Bernoulli().Of(4), 0, 1)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stack, data := context.Background(), layers.Stack{rbm}, datasets.Bars(100, 1)
	estimate, err := evaluate.LogLikelihood(ctx, stack, data, evaluate.LikelihoodSettings{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(estimate)
	// Output: -4.159 nats (exact)
}
