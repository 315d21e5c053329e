package generate_test

import (
	"slices"
	"testing"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/generate"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

// The tiny RBMs mix within a few steps.
const chains, steps = 4000, 15

func TestSamplesFollowTheExactDistribution(t *testing.T) {
	for name, stack := range map[string]layers.Stack{
		"one RBM":     kit.Stack(4, 3),
		"tied":        kit.Sharpened(kit.Stack(3, 3, 2, 3)),
		"untied":      kit.Sharpened(kit.Untied(kit.Stack(3, 3, 2, 3))),
		"label-joint": kit.Labelled(2, 3, 2, 3),
		"softmax":     {kit.RBM(slices.Concat(layers.Softmax().Of(3), kit.Binary(1)), kit.Binary(2), 1), kit.Stack(2, 2).Top()},
		"float64":     kit.Stack(3, 2, 2).As(tensor.Float64),
	} {
		t.Run(name, func(t *testing.T) {
			want := exact.Generated(stack, exact.Of(stack.Top()).Marginal())
			kit.Follows(t, kit.Must(generate.Samples(t.Context(), stack, chains, generate.Settings{Steps: steps, Draw: true})), want)
		})
	}
}

func TestGaussianSamplesAndTheirMeans(t *testing.T) {
	stack := layers.Stack{kit.RBM(layers.Gaussian(3).Of(2), kit.Binary(2), 1), kit.Stack(2, 2).Top()}
	hidden := exact.Of(stack.Top()).Marginal()
	kit.HasMoments(t, kit.Must(generate.Samples(t.Context(), stack, chains, generate.Settings{Steps: steps, Draw: true})), exact.Generated(stack, hidden))

	means := exact.Distribution{P: hidden.P}
	for _, h := range hidden.States {
		means.States = append(means.States, exact.Of(stack[0]).Down(h).Mean())
	}
	kit.HasMoments(t, kit.Must(generate.Samples(t.Context(), stack, chains, generate.Settings{Steps: steps})), means)
}

func TestClampedLabelsGiveTheirClassesInTurn(t *testing.T) {
	stack := kit.Untied(kit.Labelled(2, 3, 2, 3))
	tensors.Write(stack.Top().Weights, []float64{2, 2, 0, -2, 0, 1, 3, 3, -2, -3, -3, 2}) // classes far apart
	samples := kit.Must(generate.Samples(t.Context(), stack, 2*chains, generate.Settings{Steps: steps, Draw: true, Labels: []int{1, 0}}))
	for turn, label := range [][]float64{{0, 1}, {1, 0}} {
		top := exact.Of(stack.Top()).Marginal().Where(kit.NaN, kit.NaN, label[0], label[1])
		kit.Follows(t, batch.Generated{Rows: chains, Columns: 3, Fill: func(dst []float32, row int) { samples.Read(dst, 2*row+turn) }}, exact.Generated(stack, top))
	}
}

func TestFramesAreEvenlySpacedStepsOfTheChain(t *testing.T) {
	stack := kit.Stack(4, 3)
	tensors.Write(stack[0].Weights, slices.Repeat([]float64{3}, 12)) // slow to leave the state of all zeros
	tensors.Write(stack[0].VisibleBias, slices.Repeat([]float64{-3}, 4))
	tensors.Write(stack[0].HiddenBias, slices.Repeat([]float64{-3}, 3))
	rbm := exact.Of(stack[0])
	want := rbm.Down([]float64{0, 0, 0})
	for _, frame := range kit.Must(generate.Frames(t.Context(), stack, chains, 3, generate.Settings{Steps: 6, Draw: true})) {
		want = want.Then(rbm.Up).Then(rbm.Down).Then(rbm.Up).Then(rbm.Down)
		kit.Follows(t, frame, want)
	}
}

func TestTheSeedDecidesTheSamples(t *testing.T) {
	sample := func(seed uint64) []float32 {
		return kit.Must(generate.Samples(t.Context(), kit.Stack(4, 3), 512, generate.Settings{Steps: 2, Seed: seed})).Values
	}
	first := sample(1)
	if !slices.Equal(first, sample(1)) || slices.Equal(first, sample(2)) || slices.Equal(first[:len(first)/2], first[len(first)/2:]) {
		t.Error("want the same samples from the same seed alone, and no repeats within them")
	}
}

func TestMistakesInSamplingAreNamed(t *testing.T) {
	sample := func(stack layers.Stack, count int, s generate.Settings) error {
		return kit.ErrorOf(generate.Samples(t.Context(), stack, count, s))
	}
	stack := kit.Stack(3, 2)
	kit.Refused(t,
		kit.Says("no layers", sample(nil, 1, generate.Settings{})),
		kit.Says("number of samples", sample(stack, 0, generate.Settings{})),
		kit.Says("fewer at a time", sample(stack, 1<<30, generate.Settings{})),
		kit.Says("Steps is -2", sample(stack, 1, generate.Settings{Steps: -2})),
		kit.Says("labels joined", sample(stack, 1, generate.Settings{Labels: []int{0}})),
		kit.Says("from 0 to 1", sample(kit.Labelled(2, 3, 2), 1, generate.Settings{Labels: []int{2}})),
		kit.Says("number of frames", kit.ErrorOf(generate.Frames(t.Context(), stack, 1, 0, generate.Settings{}))),
		kit.Says("context canceled", kit.ErrorOf(generate.Samples(kit.Cancelled(), stack, 1, generate.Settings{}))),
	)
}
