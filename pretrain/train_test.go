package pretrain_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
	"github.com/dbn/dbn/train"
)

var bars = datasets.Bars(100, 1)

func fresh(visible, hidden layers.Layer) *layers.RBM {
	return kit.Must(layers.NewRBM(visible, hidden, 0.1, 1))
}

func TestTrainingRaisesTheExactLikelihood(t *testing.T) {
	for name, s := range map[string]pretrain.Settings{
		"CD-1":       {},
		"CD-3":       {GibbsSteps: 3},
		"persistent": {Persistent: true},
		"centered":   {Centered: true},
		"mean-field": {Reconstruction: pretrain.MeanField},
	} {
		for _, dtype := range []tensor.Dtype{tensor.Float32, tensor.Float64} {
			rbm, data := fresh(kit.Binary(6), kit.Binary(3)).As(dtype), exact.Empirical(bars)
			before := exact.Of(rbm).LogLikelihood(data)
			s.Epochs, s.Batch, s.Rate, s.Momentum, s.Schedule = 40, 20, 0.2, 0.5, train.Linear
			kit.OK(t, pretrain.Train(t.Context(), rbm, bars, s))
			// Independent units reach −4.16, and the true distribution −2.64.
			kit.Below(t, fmt.Sprint(name, " in ", dtype), before+1, exact.Of(rbm).LogLikelihood(data))
		}
	}
}

func TestPersistentChainsCarryOnFromStepToStep(t *testing.T) {
	rbm := kit.Stack(6, 3).Top()
	want := exact.Of(rbm).Marginal().Then(exact.Of(rbm).Up)
	s := pretrain.Settings{Persistent: true, Epochs: 12, Batch: 4000, Rate: 1e-9}
	var chains datasets.Matrix
	s.Callbacks = []train.Callback{func(p *train.Progress) (err error) {
		chains, err = datasets.FromTensor(p.Tensors["chains"])
		return err
	}}
	kit.OK(t, pretrain.Train(t.Context(), rbm, kit.Repeated(4000, 0, 0, 0, 0, 0, 0), s))
	kit.Follows(t, chains, want)
}

func TestCenteringLearnsInvertedDataAlike(t *testing.T) {
	// With v → 1 − v, the same distribution has weights −W, visible bias −b and hidden bias c + ΣᵢWᵢ.
	invert := func(rbm *layers.RBM) *layers.RBM {
		rbm = rbm.Clone()
		weights, hiddenBias := rbm.Weights.Float64s(), rbm.HiddenBias.Float64s()
		for row := range slices.Chunk(weights, len(hiddenBias)) {
			floats.Add(hiddenBias, row)
		}
		floats.Scale(-1, weights)
		floats.Scale(-1, rbm.VisibleBias.Float64s())
		return rbm
	}
	inverted := datasets.Collect(bars)
	for i, x := range inverted.Values {
		inverted.Values[i] = 1 - x
	}
	gap := func(centered bool) float64 {
		rbm := kit.Stack(6, 3).Top().As(tensor.Float64)
		twin := invert(rbm)
		s := pretrain.Settings{Epochs: 4, Batch: 25, Rate: 0.1, Decay: train.Zero, Centered: centered, Reconstruction: pretrain.MeanField}
		kit.OK(t, pretrain.Train(t.Context(), rbm, bars, s))
		kit.OK(t, pretrain.Train(t.Context(), twin, inverted, s))
		return floats.Distance(kit.Parameters(invert(rbm)), kit.Parameters(twin), math.Inf(1))
	}
	kit.Near(t, "the gap with centering", gap(true), 0, 1e-6)
	kit.Below(t, "the gap without", 0.05, gap(false))
}

func TestSparsityMovesActivityToItsTarget(t *testing.T) {
	for _, target := range []float64{0.1, 0.8} {
		for _, centered := range []bool{false, true} {
			s := pretrain.Settings{Epochs: 20, Batch: 20, Rate: 0.1, Sparsity: target, SparsityCost: 3, Centered: centered}
			stack := kit.Must(pretrain.Greedy(t.Context(), bars, []int{8}, s))
			kit.Near(t, "activity", stat.Mean(kit.Flat(kit.Must(stack.Transform(bars))), nil), target, 0.05)
		}
	}
}

func TestALearnedSigmaFindsThatOfTheData(t *testing.T) {
	const rows = 1000
	source := slices.Concat(layers.Gaussian(0.4).Of(1), layers.Gaussian(2).Of(1))
	data := exact.NewLayer(source).Given([]float64{1, -0.5})
	rbm := fresh(layers.LearnedGaussian().Of(2), kit.Binary(1))
	s := pretrain.Settings{Epochs: 60, Batch: 100, Rate: 0.1, Momentum: 0.9, Schedule: train.Linear}
	kit.OK(t, pretrain.Train(t.Context(), rbm, data.Draw(rows, 1), s))
	model := exact.Of(rbm).Down([]float64{0})
	for unit := range 2 {
		kit.Near(t, "σ over the data's", math.Sqrt(model.Variance(unit)/data.Variance(unit)), 1, kit.Sigmas/math.Sqrt(2*rows))
	}
}

func TestEveryHiddenTypeLearnsFromBinaryAndRealData(t *testing.T) {
	for _, visible := range []layers.Units{layers.Bernoulli(), layers.Gaussian(0.5)} {
		for _, hidden := range []layers.Units{layers.Bernoulli(), layers.Rectified(), layers.Stepped(), layers.Linear(), layers.Softmax()} {
			histories := map[string][]train.Figures{}
			s := pretrain.Settings{Epochs: 30, Batch: 20, Rate: 0.03, Momentum: 0.9, Callbacks: []train.Callback{train.Record(histories)}}
			rbm := fresh(visible.Of(6), hidden.Of(4))
			kit.OK(t, pretrain.Train(t.Context(), rbm, bars, s))
			kit.Below(t, rbm.String(), histories["layer 1"][29]["reconstruction_error"], 1) // column means give 1.5
		}
	}
}

func TestFiguresHaveTheirDefinitions(t *testing.T) {
	rbm, held, histories := kit.Stack(6, 2).Top(), datasets.Bars(7, 2), map[string][]train.Figures{}
	kit.OK(t, pretrain.Train(t.Context(), rbm, bars, pretrain.Settings{Epochs: 1, Validation: held, Callbacks: []train.Callback{train.Record(histories)}}))
	reference, data, figures := exact.Of(rbm), exact.Empirical(bars), histories["layer 1"][0]
	kit.Near(t, "gap", figures["free_energy_gap"], exact.Empirical(held).Average(reference.FreeEnergy)-data.Average(reference.FreeEnergy), 1e-5)
	kit.Near(t, "error", figures["reconstruction_error"], data.Average(func(v []float64) float64 {
		return math.Pow(floats.Distance(v, reference.Down(reference.Up(v).Mean()).Mean(), 2), 2)
	}), 1e-5)
}

func TestDecayAndMomentumFollowTheirSchedules(t *testing.T) {
	// Units that are always off give no statistics, so the weight feels only its decay.
	rbm := fresh(kit.Binary(1), kit.Binary(1)).As(tensor.Float64)
	tensors.Write(rbm.Weights, []float64{1})
	tensors.Write(rbm.VisibleBias, []float64{-100})
	kit.OK(t, pretrain.Train(t.Context(), rbm, kit.Repeated(1, 0), pretrain.Settings{
		Epochs: 4, Rate: 0.5, Schedule: train.Linear, Decay: 0.1, Momentum: 0.8, WarmMomentum: 0.3, WarmEpochs: 2,
	}))
	weight, velocity := 1.0, 0.0
	for step, momentum := range []float64{0.3, 0.3, 0.8, 0.8} {
		velocity = momentum*velocity - 0.5*(1-float64(step)/4)*0.1*weight
		weight += velocity
	}
	kit.Near(t, "the weight", kit.Values(rbm.Weights)[0], weight, 1e-9)
}

func TestEachOfThirteenRowsCountsWithBatchTen(t *testing.T) {
	// A row's own column is the only way for it to raise that column's bias.
	data := batch.OneHot([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, 13, nil)
	rbm := kit.Must(layers.NewRBM(kit.Binary(13), kit.Binary(1), 0, 0))
	tensors.Write(rbm.VisibleBias, slices.Repeat([]float64{-30}, 13))
	kit.OK(t, pretrain.Train(t.Context(), rbm, data, pretrain.Settings{Epochs: 1, Batch: 10, Rate: 1, Momentum: train.Zero, Schedule: train.Constant}))
	rises := kit.Values(rbm.VisibleBias)
	floats.AddConst(30, rises)
	slices.Sort(rises)
	kit.Close(t, "rises", rises, append(slices.Repeat([]float64{1.0 / 7}, 7), slices.Repeat([]float64{1.0 / 6}, 6)...), 1e-5)
}
