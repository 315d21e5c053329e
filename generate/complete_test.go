package generate_test

import (
	"math"
	"slices"
	"testing"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/generate"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
)

func TestOneRBMCompletesByTheExactPosterior(t *testing.T) {
	gap := kit.NaN
	groups := layers.Stack{kit.RBM(slices.Concat(kit.Binary(1), layers.Softmax().Of(3)), kit.Binary(3), 1)}
	for name, c := range map[string]struct {
		stack layers.Stack
		row   []float64
	}{
		"bernoulli":            {kit.Stack(4, 3), []float64{1, gap, 0, gap}},
		"nothing known":        {kit.Stack(3, 3), []float64{gap, gap, gap}},
		"label summed out":     {kit.Labelled(3, 3, 4), []float64{gap, 1, gap}},
		"a whole group":        {groups, []float64{1, gap, gap, gap}},
		"one option ruled out": {groups, []float64{gap, gap, 0, gap}},
		"the option known":     {groups, []float64{gap, gap, 1, gap}},
	} {
		t.Run(name, func(t *testing.T) {
			want := exact.Generated(c.stack, exact.Of(c.stack[0]).Marginal()).Where(c.row...)
			complete := func(rows int, s generate.CompleteSettings) datasets.Matrix {
				return kit.Must(generate.Complete(t.Context(), c.stack, kit.Repeated(rows, c.row...), s))
			}
			kit.Follows(t, complete(2000, generate.CompleteSettings{Steps: steps, Draw: true}), want)

			// Each row's means average 80 steps, which count as at least 20 independent draws.
			const rows = 200
			means := exact.Empirical(complete(rows, generate.CompleteSettings{Steps: 100}))
			kit.Close(t, "means", means.Mean(), want.Mean(), kit.Sigmas*0.5/math.Sqrt(20*rows))
			kit.Below(t, "the variance of a mean", means.Variance(1), 0.25/20)
		})
	}
}

func TestGaussianCompletionsHaveThePosteriorsMoments(t *testing.T) {
	stack := layers.Stack{kit.RBM(layers.Gaussian(1).Of(2), kit.Binary(3), 1)}
	want := exact.Of(stack[0]).Marginal().Where(1.5, kit.NaN)
	got := kit.Must(generate.Complete(t.Context(), stack, kit.Repeated(2000, 1.5, kit.NaN), generate.CompleteSettings{Steps: steps, Draw: true}))
	kit.HasMoments(t, got, want)
}

func TestCompletionFillsEveryGapAndTouchesNothingElse(t *testing.T) {
	rows := kit.Matrix([]float64{0.3, kit.NaN, 1e-20}, []float64{0.1, 0.2, 0.7}, []float64{kit.NaN, 0.999, kit.NaN})
	for _, stack := range []layers.Stack{kit.Stack(3, 2), kit.Untied(kit.Labelled(2, 3, 4, 3, 2))} {
		for _, draw := range []bool{false, true} {
			got := kit.Must(generate.Complete(t.Context(), stack, rows, generate.CompleteSettings{Steps: 3, Draw: draw}))
			for i, x := range got.Values {
				if given := rows.Values[i]; !(x >= 0 && x <= 1) || x != given && !math.IsNaN(float64(given)) {
					t.Errorf("value %d went from %v to %v", i, given, x)
				}
			}
		}
	}
	if !math.IsNaN(float64(rows.Values[1])) {
		t.Error("the caller's rows were changed")
	}
}

func TestADeepStackCompletesTheBars(t *testing.T) {
	stack := kit.Must(pretrain.Greedy(t.Context(), datasets.Bars(200, 1), []int{8, 6}, pretrain.Settings{Epochs: 30, Batch: 20, Rate: 0.1, Momentum: 0.9}))
	rows := kit.Matrix([]float64{1, 1, kit.NaN, 0, 0, kit.NaN}, []float64{kit.NaN, 0, 0, kit.NaN, 1, 1})
	got := kit.Must(generate.Complete(t.Context(), stack, rows, generate.CompleteSettings{Steps: 250}))
	kit.Close(t, "bars", kit.Flat(got), []float64{1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1}, 0.3)
}

func TestMistakesInCompletionAreNamed(t *testing.T) {
	stack, s := kit.Stack(2, 2), generate.CompleteSettings{}
	complete := func(rows datasets.Rows) error { return kit.ErrorOf(generate.Complete(t.Context(), stack, rows, s)) }
	row := kit.Repeated(1, 0, kit.NaN)
	kit.Refused(t,
		kit.Says("data is nil", complete(nil)),
		kit.Says("3 columns", complete(kit.Repeated(1, 0, 0, 0))),
		kit.Says("infinity", complete(kit.Repeated(1, 0, math.Inf(1)))),
		kit.Says("broken reader", complete(kit.Panicking(1, 2))),
		kit.Says("no layers", kit.ErrorOf(generate.Complete(t.Context(), nil, row, s))),
		kit.Says("Steps", kit.ErrorOf(generate.Complete(t.Context(), stack, row, generate.CompleteSettings{Steps: -1}))),
		kit.Says("context canceled", kit.ErrorOf(generate.Complete(kit.Cancelled(), stack, row, s))),
	)
}
