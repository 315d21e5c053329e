package pretrain_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
	"github.com/dbn/dbn/train"
)

func greedy(data datasets.Rows, widths []int, s pretrain.Settings) kit.Training {
	return func(ctx context.Context, callback train.Callback) ([]float64, error) {
		s.Callbacks = []train.Callback{callback}
		stack, err := pretrain.Greedy(ctx, data, widths, s)
		return kit.Parameters(stack...), err
	}
}

func TestTheBarsExample(t *testing.T) {
	const seeds = 50
	var wrongShares, gains []float64
	for seed := range uint64(seeds) {
		data := datasets.Bars(400, seed)
		s := pretrain.Settings{Epochs: 30, Batch: 400, Rate: 0.5, Schedule: train.Constant, Momentum: train.Zero, Decay: train.Zero, Seed: seed}
		first := layers.Stack{kit.Must(layers.NewRBM(kit.Binary(6), kit.Binary(4), 0.1, seed))}
		kit.OK(t, pretrain.Train(t.Context(), first[0], data, s))
		reconstructed := datasets.Collect(datasets.Threshold(kit.Must(first.Reconstruct(data))))
		wrongShares = append(wrongShares, floats.Distance(kit.Flat(reconstructed), kit.Flat(datasets.Collect(data)), 1)/(400*6))

		second := kit.Must(layers.NewRBM(kit.Binary(4), kit.Binary(2), 0.1, seeds+seed))
		codes := exact.Empirical(data).Then(exact.Of(first[0]).Up)
		before := exact.Of(second).LogLikelihood(codes)
		// The likelihood is that of draws. Their means vary less than binary units do, and teach next to nothing.
		s.Epochs, s.Batch, s.Rate, s.Schedule, s.DrawData = 60, 100, 2, train.Linear, true
		kit.OK(t, pretrain.Train(t.Context(), second, kit.Must(first.Transform(data)), s))
		gains = append(gains, exact.Of(second).LogLikelihood(codes)-before)
	}
	slices.Sort(wrongShares)
	slices.Sort(gains)
	t.Logf("5th, 50th and 95th percentiles: error %.3f %.3f %.3f; gain %.2f %.2f %.2f nats, at least %.3f",
		wrongShares[2], wrongShares[seeds/2], wrongShares[seeds-3], gains[2], gains[seeds/2], gains[seeds-3], gains[0])
	kit.Below(t, "the first layer's median error", 0.089, wrongShares[seeds/2])
	kit.Below(t, "the first layer's median error", wrongShares[seeds/2], 0.132)
	kit.Below(t, "the second layer's least gain", 0, gains[0])
	kit.Below(t, "the second layer's median gain", 0.05, gains[seeds/2])
}

func TestAnUpperLayerLeavesTheLowerFrozen(t *testing.T) {
	s := pretrain.Settings{Epochs: 2}
	shallow, deep := kit.Must(pretrain.Greedy(t.Context(), bars, []int{4}, s)), kit.Must(pretrain.Greedy(t.Context(), bars, []int{4, 3}, s))
	kit.Close(t, "layer 1", kit.Parameters(deep[0]), kit.Parameters(shallow[0]), 0)
}

func TestATurnedOverLayerStartsLevelAndRaisesTheBoundOnDraws(t *testing.T) {
	bound := func(epochs int) (first, both float64) {
		stack := kit.Must(pretrain.Greedy(t.Context(), bars, []int{3, 6}, pretrain.Settings{
			Epochs: 8, Batch: 20, Rate: 0.3, Momentum: 0.5, TurnOver: true, PassDraws: true,
			ForLayer: func(layer int, s *pretrain.Settings) {
				if layer == 2 {
					s.Epochs, s.GibbsSteps, s.Schedule = epochs, 5, train.Linear
				}
			},
		}))
		return exact.Bound(stack[:1], exact.Empirical(bars)), exact.Bound(stack, exact.Empirical(bars))
	}
	first, start := bound(train.Zero)
	kit.Near(t, "the bound at the start", start, first, 1e-9)
	_, trained := bound(40)
	kit.Below(t, "the bound", start, trained)
}

func TestPassDrawsFeedsUpperLayersZerosAndOnes(t *testing.T) {
	// One step at rate 1 moves the upper visible bias by what was passed up, less a half.
	upperBias := func(draws bool) []float64 {
		s := pretrain.Settings{Epochs: 1, Rate: 1, Schedule: train.Constant, Reconstruction: pretrain.MeanField, PassDraws: draws}
		s.ForLayer = func(layer int, s *pretrain.Settings) {
			if layer == 1 {
				s.Rate = 1e-9 // so its hidden means stay at a half
			}
		}
		return kit.Values(kit.Must(pretrain.Greedy(t.Context(), kit.Repeated(1, 1), []int{1, 1}, s)).Top().VisibleBias)
	}
	kit.Near(t, "the step on a mean", upperBias(false)[0], 0, 0.05)
	kit.Near(t, "the step on a draw", math.Abs(upperBias(true)[0]), 0.5, 0.05)
}

func TestJoinedLabelsAreLearnedFromPartlyLabelledData(t *testing.T) {
	stack := kit.Must(pretrain.Greedy(t.Context(), kit.Must(bars.KeepLabels(20, 1)), []int{5, 5},
		pretrain.Settings{Labels: true, Epochs: 60, Batch: 10, Rate: 0.2}))
	kit.Close(t, "classes", kit.Flat(kit.Must(stack.Predict(kit.Matrix([]float64{1, 1, 1, 0, 0, 0}, []float64{0, 0, 0, 1, 1, 1})))), []float64{1, 0, 0, 1}, 0.1)
}

func TestNoEpochsGiveGlorotsWeights(t *testing.T) {
	stack := kit.Must(pretrain.Greedy(t.Context(), bars, []int{200}, pretrain.Settings{Epochs: train.Zero}))
	ratio := stat.StdDev(kit.Values(stack[0].Weights), nil) / (layers.Bernoulli().Gain * math.Sqrt(2.0/206))
	kit.Near(t, "the spread over Glorot's", ratio, 1, kit.Sigmas/math.Sqrt(2*1200))
}

func TestTheVisibleUnitsSuitTheData(t *testing.T) {
	if got := fmt.Sprint(pretrain.VisibleFor(bars), ", ", pretrain.VisibleFor(kit.Repeated(1, 0, -1))); got != "6 bernoulli, 2 gaussian" {
		t.Errorf("got %s", got)
	}
	large := kit.Matrix([]float64{100}, []float64{-100})
	kit.OK(t, kit.ErrorOf(pretrain.Greedy(t.Context(), large, []int{2}, pretrain.Settings{Epochs: 1, Visible: layers.Gaussian(100).Of(1)})))
}

func TestPretrainingResumes(t *testing.T) {
	data := datasets.Bars(13, 1)
	for name, s := range map[string]pretrain.Settings{
		"persistent": {Persistent: true, Labels: true, PassDraws: true, DrawData: true},
		"centered":   {Centered: true, Sparsity: 0.2, Validation: datasets.Bars(4, 2)},
	} {
		s.Epochs, s.Batch, s.WarmEpochs = 2, 10, 1
		t.Run(name, func(t *testing.T) { kit.Resumes(t, greedy(data, []int{4, 3}, s)) })
	}
}

func TestPretrainingIsTheSameOnAnyThreads(t *testing.T) {
	kit.SameOnAnyThreads(t, greedy(kit.Wide(128), []int{150}, pretrain.Settings{Epochs: 1, Batch: 64, Persistent: true, Centered: true}))
}

func TestAWarmStepAllocatesNoTensor(t *testing.T) {
	for _, dtype := range []tensor.Dtype{tensor.Float32, tensor.Float64} {
		bytes := kit.BytesPerStep(t, func(ctx context.Context, callback train.Callback) ([]float64, error) {
			s := pretrain.Settings{Epochs: 1, Batch: 64, Persistent: true, Callbacks: []train.Callback{callback}}
			return nil, pretrain.Train(ctx, fresh(kit.Binary(150), kit.Binary(64)).As(dtype), kit.Wide(12*64), s)
		})
		kit.Below(t, "bytes a step against the smallest matrix", bytes, 4*64*64)
	}
}

func TestMistakesGiveErrorsThatNameTheCause(t *testing.T) {
	type settings = pretrain.Settings
	// The callback shows that each mistake is found before any training.
	early := func(data datasets.Rows, s settings, widths ...int) error {
		s.Callbacks = []train.Callback{func(*train.Progress) error { return errors.New("too late") }}
		return kit.ErrorOf(pretrain.Greedy(t.Context(), data, widths, s))
	}
	trainOn := func(rbm *layers.RBM, data datasets.Rows) error {
		return pretrain.Train(t.Context(), rbm, data, settings{})
	}
	broken := layers.Bernoulli()
	broken.Draw = func(*graph.Builder, *graph.Node, gorgonia.Nodes) *graph.Node { panic("oops") }
	kit.Refused(t,
		kit.Says("at least one hidden layer", early(bars, settings{})),
		kit.Says("layer 2: a layer has 0 units", early(bars, settings{}, 3, 0)),
		kit.Says("data is nil", early(nil, settings{}, 3)),
		kit.Says("data is nil", early((*datasets.Set)(nil), settings{}, 3)),
		kit.Says("no units", pretrain.VisibleFor(nil).Validate()),
		kit.Says("data is empty", early(datasets.Matrix{}, settings{}, 3)),
		kit.Says("row 0, column 1", early(kit.Repeated(2, 0, kit.NaN), settings{}, 3)),
		kit.Says("broken reader", early(kit.Panicking(2, 2), settings{}, 3)),
		kit.Says("standardise", early(kit.Repeated(2, 0, 255), settings{}, 3)),
		kit.Says("6 columns, but there are 5", early(bars, settings{Visible: kit.Binary(5)}, 3)),
		kit.Says("validation rows: the data has 2 columns", early(bars, settings{Validation: kit.Repeated(2, 0, 1)}, 3)),
		kit.Says("Rate is NaN", early(bars, settings{Rate: kit.NaN}, 3)),
		kit.Says("Momentum is 1", early(bars, settings{Momentum: 1}, 3)),
		kit.Says("Batch is -1", early(bars, settings{Batch: train.Zero}, 3)),
		kit.Says("Epochs is -2", early(bars, settings{Epochs: -2}, 3)),
		kit.Says("GibbsSteps", early(bars, settings{GibbsSteps: 1e6}, 3)),
		kit.Says("Reconstruction", early(bars, settings{Reconstruction: 9}, 3)),
		kit.Says("learned σ", early(bars, settings{Visible: layers.LearnedGaussian().Of(6), Reconstruction: pretrain.MeanField}, 3)),
		kit.Says("turned over", early(bars, settings{TurnOver: true}, 3, 4)),
		kit.Says("*datasets.Set", early(bars.Rows, settings{Labels: true}, 3)),
		kit.Says("0 labels", early(&datasets.Set{Rows: bars.Rows, Classes: bars.Classes}, settings{Labels: true}, 3, 3)),
		kit.Says("bernoulli units panicked: oops", early(bars, settings{Hidden: broken}, 3)),
		kit.Says("RBM is nil", trainOn(nil, bars)),
		kit.Says("untied", trainOn(kit.Untied(kit.Stack(6, 2, 2))[0], bars)),
		kit.Says("2 classes, but there are 3", trainOn(kit.Labelled(3, 6, 2).Top(), bars)),
		kit.Says("context canceled", kit.ErrorOf(pretrain.Greedy(kit.Cancelled(), bars, []int{3}, settings{}))),
		kit.Says("layer 1: training diverged", kit.ErrorOf(pretrain.Greedy(t.Context(), bars, []int{3},
			settings{Visible: layers.Gaussian(1).Of(6), Hidden: layers.Linear(), Rate: 50, Epochs: 10, Batch: 10}))),
	)
}
