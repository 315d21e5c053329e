package finetune_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/train"
)

var bars = datasets.Bars(100, 1)

func predict(net layers.Net, rows datasets.Rows) []float64 {
	return kit.Flat(kit.Must(net.Predict(rows)))
}

func parameters(net ...*layers.Dense) (values []float64) {
	for _, layer := range net {
		values = append(values, kit.Values(layer.Weights, layer.Bias)...)
	}
	return values
}

// score is the mean cross-entropy and the share of wrong classes.
func score(probabilities datasets.Matrix, labels []int) (loss, wrong float64) {
	for i, label := range labels {
		row := probabilities.Row(i)
		if loss -= math.Log(float64(row[label])); row[label] < slices.Max(row) {
			wrong++
		}
	}
	return loss / float64(len(labels)), wrong / float64(len(labels))
}

// prices has two targets, far from zero and of unlike spread.
func prices() *datasets.Set {
	var targets [][]float64
	for _, x := range exact.Empirical(bars).States {
		targets = append(targets, []float64{200_000 + 30_000*x[0] - 10_000*x[4], 199_000 + 50*x[2]})
	}
	return &datasets.Set{Rows: bars.Rows, Targets: kit.Matrix(targets...)}
}

func quick() finetune.Settings { return finetune.Settings{Epochs: 30, Batch: 20, Rate: 0.05} }

func classifier(t *testing.T, data *datasets.Set, s finetune.Settings) layers.Net {
	return kit.Must(finetune.Classifier(t.Context(), kit.Stack(6, 5, 4), data, s))
}

func TestAClassifierLearns(t *testing.T) {
	test := datasets.Bars(200, 2)
	for name, s := range map[string]finetune.Settings{
		"Adam":    quick(),
		"SGD":     {Epochs: 30, Batch: 20, Rate: 0.3, Optimizer: finetune.SGD, Decay: 1e-4},
		"dropout": {Epochs: 30, Batch: 20, Rate: 0.05, InputDropout: 0.1, Dropout: 0.1},
	} {
		for _, dtype := range []tensor.Dtype{tensor.Float32, tensor.Float64} {
			net := kit.Must(finetune.Classifier(t.Context(), kit.Stack(6, 5, 4).As(dtype), bars, s))
			_, wrong := score(kit.Must(net.Predict(test)), test.Labels)
			kit.Below(t, fmt.Sprint("the error of ", name, " in ", dtype), wrong, 0.06)
		}
	}
}

func TestAStepFollowsTheGradientOfTheCrossEntropy(t *testing.T) {
	stack := kit.Stack(6, 3).As(tensor.Float64)
	s := finetune.Settings{Epochs: train.Zero, Batch: bars.Len(), Optimizer: finetune.SGD, Rate: 1}
	start := kit.Must(finetune.Classifier(t.Context(), stack, bars, s))
	s.Epochs = 1
	step := parameters(kit.Must(finetune.Classifier(t.Context(), stack, bars, s))...)
	floats.Sub(step, parameters(start...))

	var want []float64
	for _, layer := range start {
		for _, values := range [][]float64{layer.Weights.Float64s(), layer.Bias.Float64s()} {
			for i, was := range values {
				lossAt := func(nudge float64) float64 {
					values[i] = was + nudge
					loss, _ := score(kit.Must(start.Predict(bars)), bars.Labels)
					values[i] = was
					return loss
				}
				want = append(want, (lossAt(-0.005)-lossAt(0.005))/0.01)
			}
		}
	}
	kit.Close(t, "the step", step, want, 2e-5)
}

func TestARegressorAnswersInTheUnitsOfItsTargets(t *testing.T) {
	data, s := prices(), quick()
	s.Epochs = 60
	data.Labels = slices.Repeat([]int{datasets.Unlabelled}, data.Len()) // which a regressor ignores
	got := exact.Empirical(kit.Must(kit.Must(finetune.Regressor(t.Context(), kit.Stack(6, 8), data, s)).Predict(data)))
	want := exact.Empirical(data.Targets)
	for target := range 2 {
		squares := 0.0
		for row := range want.States {
			miss := got.States[row][target] - want.States[row][target]
			squares += want.P[row] * miss * miss
		}
		kit.Below(t, "the unexplained share of the variance", squares/want.Variance(target), 0.02)
	}
}

func TestAnAutoencoderLearnsToReconstruct(t *testing.T) {
	for _, visible := range []layers.Units{layers.Bernoulli(), layers.Gaussian(0.5)} {
		stack := layers.Stack{kit.RBM(visible.Of(6), kit.Binary(6), 1), kit.RBM(kit.Binary(6), layers.Linear().Of(3), 2)}
		net := kit.Must(finetune.Autoencoder(t.Context(), stack, bars, finetune.Settings{Epochs: 60, Batch: 20, Rate: 0.1}))
		squares := math.Pow(floats.Distance(predict(net, bars), kit.Flat(datasets.Collect(bars)), 2), 2)
		kit.Below(t, fmt.Sprint("the error a row of ", visible), squares/float64(bars.Len()), 0.45) // the bar alone leaves 0.54
	}
}

func TestAUsersHeadTrainsItsOwnParametersThroughStockOps(t *testing.T) {
	net, readout := kit.Must(finetune.Lift(kit.Stack(6, 4))), tensors.Zeros(tensor.Float32, 4, 2)
	before, histories, s := parameters(net...), map[string][]train.Figures{}, quick()
	s.Validation, s.Callbacks = datasets.Bars(30, 2), []train.Callback{train.Record(histories)}
	kit.OK(t, finetune.Backprop(t.Context(), net, finetune.Head{
		Targets: finetune.Labels(nil),
		Loss: func(b *graph.Builder, pass finetune.Pass) *graph.Node {
			scores := b.Check(gorgonia.Tanh(b.Check(gorgonia.Mul(pass.Forward(pass.Inputs), pass.Parameter("readout", readout)))))
			return b.RowSums(b.Check(gorgonia.Square(b.Sub(scores, pass.Targets))))
		},
	}, bars, s))
	history := histories["backprop"]
	kit.Below(t, "the loss, which starts at 1", history[len(history)-1]["loss"], 0.1)
	kit.Below(t, "the net's change", 0.5, floats.Distance(parameters(net...), before, 2))
}

func TestFrozenLayersAndLayerRatesScaleEachLayersStep(t *testing.T) {
	start := classifier(t, bars, finetune.Settings{Epochs: train.Zero})
	steps := func(s finetune.Settings) (sizes []float64) {
		s.Epochs, s.Batch, s.Optimizer, s.Rate = 1, bars.Len(), finetune.SGD, 1
		for i, layer := range classifier(t, bars, s) {
			sizes = append(sizes, floats.Distance(parameters(layer), parameters(start[i]), 2))
		}
		return sizes
	}
	plain := steps(finetune.Settings{})
	kit.Below(t, "the smallest step", 0.01, slices.Min(plain))
	kit.Close(t, "frozen", steps(finetune.Settings{Frozen: 2}), []float64{0, 0, plain[2]}, 0)
	kit.Close(t, "rates", steps(finetune.Settings{LayerRates: []float64{0.5, 0, 2}}), []float64{plain[0] / 2, 0, 2 * plain[2]}, 1e-5)
}

func TestClassWeightsShiftTheOdds(t *testing.T) {
	alike, s := &datasets.Set{Rows: kit.Repeated(100, 1, 0, 1, 0, 1, 0), Labels: bars.Labels, Classes: bars.Classes}, quick()
	s.ClassWeights = []float64{1, 3}
	kit.Close(t, "probabilities", predict(classifier(t, alike, s), alike)[:2], []float64{0.25, 0.75}, 0.02)
}

func TestDropoutActsInTrainingOnly(t *testing.T) {
	// With weights that stay put, the loss of the same rows differs only by dropout.
	gap := func(s finetune.Settings) float64 {
		histories := map[string][]train.Figures{}
		s.Epochs, s.Rate, s.Validation, s.Callbacks = 1, 1e-9, bars, []train.Callback{train.Record(histories)}
		loss, _ := score(kit.Must(classifier(t, bars, s).Predict(bars)), bars.Labels)
		kit.Near(t, "validation loss", histories["backprop"][0]["validation_loss"], loss, 1e-5)
		return math.Abs(histories["backprop"][0]["loss"] - loss)
	}
	kit.Near(t, "no dropout", gap(finetune.Settings{InputDropout: train.Zero, Dropout: train.Zero}), 0, 1e-5)
	kit.Below(t, "input dropout", 1e-4, gap(finetune.Settings{InputDropout: 0.8, Dropout: train.Zero}))
	kit.Below(t, "hidden dropout", 1e-2, gap(finetune.Settings{InputDropout: train.Zero, Dropout: 0.8}))
}

func TestUnlabelledRowsAreLeftOut(t *testing.T) {
	s := finetune.Settings{Epochs: 2}
	for _, c := range []struct {
		tune func(context.Context, layers.Stack, *datasets.Set, finetune.Settings) (layers.Net, error)
		data *datasets.Set
	}{{finetune.Classifier, bars}, {finetune.Regressor, prices()}} {
		few := kit.Must(c.data.KeepLabels(13, 1))
		on := func(data *datasets.Set) []float64 {
			return parameters(kit.Must(c.tune(t.Context(), kit.Stack(6, 3), data, s))...)
		}
		kit.Close(t, "parameters", on(few), on(few.Labelled()), 0)
	}
}

// contrary has the labels exchanged, so that training makes its loss rise.
func contrary(rows int) *datasets.Set {
	set := datasets.Bars(rows, 2)
	for i, label := range set.Labels {
		set.Labels[i] = 1 - label
	}
	return set
}

func TestEarlyStoppingReturnsTheNetOfTheBestEpoch(t *testing.T) {
	histories, s := map[string][]train.Figures{}, quick()
	s.Validation, s.Patience, s.Dropout, s.Callbacks = contrary(21), 3, 0.2, []train.Callback{train.Record(histories)}
	loss, wrong := score(kit.Must(classifier(t, bars, s).Predict(s.Validation)), s.Validation.Labels)
	history := histories["backprop"]
	best := train.BestEpoch(history, "validation_loss")
	kit.Near(t, "epochs after the best", float64(len(history)-1-best), 3, 0)
	kit.Near(t, "validation loss", history[best]["validation_loss"], loss, 1e-5)
	kit.Near(t, "validation error", history[best]["validation_error"], wrong, 1e-9)
}

func backprop(stack layers.Stack, data *datasets.Set, s finetune.Settings) kit.Training {
	return func(ctx context.Context, callback train.Callback) ([]float64, error) {
		s.Callbacks = []train.Callback{callback}
		net, err := finetune.Classifier(ctx, stack, data, s)
		return parameters(net...), err
	}
}

func TestAdamWithEarlyStoppingResumes(t *testing.T) {
	s := finetune.Settings{Epochs: 8, Batch: 10, Rate: 0.2, Dropout: 0.1, Validation: contrary(6), Patience: 2}
	kit.Resumes(t, backprop(kit.Stack(6, 4), datasets.Bars(13, 1), s))
}

func TestFineTuningIsTheSameOnAnyThreads(t *testing.T) {
	kit.SameOnAnyThreads(t, backprop(kit.Stack(150, 150), kit.Wide(128), finetune.Settings{Epochs: 1, Batch: 64, Dropout: 0.2}))
	kit.SameOnAnyThreads(t, upDown(kit.Labelled(2, 150, 150, 4), kit.Wide(64), finetune.UpDownSettings{Epochs: 1, Batch: 64}))
}

func TestAWarmStepAllocatesNoTensor(t *testing.T) {
	run := backprop(kit.Stack(150, 64), kit.Wide(12*64), finetune.Settings{Epochs: 1, Batch: 64, Dropout: 0.2})
	kit.Below(t, "bytes a step against the hidden activations", kit.BytesPerStep(t, run), 4*64*64)
}
