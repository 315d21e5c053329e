package finetune_test

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/train"
)

// moved takes a row along the gradient of its cross-entropy, found by central differences.
func moved(net layers.Net, row []float32, label int, distance float64) datasets.Matrix {
	x, gradient := tensors.Converted[float64](row), make([]float64, len(row))
	fd.Gradient(gradient, func(x []float64) float64 { return -math.Log(predict(net, kit.Matrix(x))[label]) },
		x, &fd.Settings{Formula: fd.Central, Step: 0.02})
	floats.AddScaled(x, distance/floats.Norm(gradient, 2), gradient)
	return kit.Matrix(x)
}

func TestAnAdversarialStepIsAPlainOneOnMovedRows(t *testing.T) {
	const distance = 0.7
	data, s := datasets.Bars(8, 1), finetune.Settings{Epochs: train.Zero, Optimizer: finetune.SGD, Rate: 1}
	start, rows := classifier(t, data, s), datasets.Collect(data)
	for i, label := range data.Labels {
		copy(rows.Row(i), moved(start, rows.Row(i), label, distance).Values)
	}
	s.Epochs = 1
	want := classifier(t, &datasets.Set{Rows: rows, Labels: data.Labels, Classes: data.Classes}, s)
	s.Adversarial = distance
	kit.Close(t, "the parameters", parameters(classifier(t, data, s)...), parameters(want...), 1e-4)
}

// With two classes the worst way is along the slope of either's loss, forwards or backwards.
func TestUnlabelledCostsAreThoseOfAllRows(t *testing.T) {
	const distance, weight = 2, 3
	stack, data, rows := kit.Stack(6, 300), kit.Must(bars.KeepLabels(2, 1)), datasets.Collect(bars)
	net := kit.Must(finetune.Classifier(t.Context(), stack, data, finetune.Settings{Epochs: train.Zero}))
	labelled, _ := score(kit.Must(net.Predict(data.Labelled())), data.Labelled().Labels)
	firstCost := func(s finetune.Settings) (cost float64) {
		s.Epochs, s.Callbacks = 1, []train.Callback{func(p *train.Progress) error { cost = p.FirstLoss; return nil }}
		kit.Must(finetune.Classifier(t.Context(), stack, data, s))
		return cost - labelled
	}

	var entropy, least, most float64
	for i := range rows.Len() {
		belief := predict(net, datasets.Matrix{Values: rows.Row(i), Columns: rows.Columns})
		doubt := func(distance float64) float64 {
			return stat.CrossEntropy(belief, predict(net, moved(net, rows.Row(i), 0, distance))) / float64(rows.Len())
		}
		entropy += doubt(0)
		least, most = least+min(doubt(distance), doubt(-distance)), most+max(doubt(distance), doubt(-distance))
	}
	kit.Near(t, "the cost of Confidence", firstCost(finetune.Settings{Confidence: weight}), weight*entropy, 1e-4)
	noise := (least - entropy) / 4 // of dropout; a move in a random direction would cost a sixth
	kit.Near(t, "the cost of Consistency", firstCost(finetune.Settings{Consistency: distance, Dropout: 0.01}), (least+most)/2, (most-least)/2+noise)
}

func TestSemiSupervisedRunsResume(t *testing.T) {
	data := kit.Must(datasets.Bars(20, 1).KeepLabels(4, 1))
	kit.Resumes(t, func(ctx context.Context, callback train.Callback) ([]float64, error) {
		net, err := finetune.Classifier(ctx, kit.Stack(6, 3), data, finetune.Settings{
			Epochs: 2, Batch: 8, Dropout: 0.2, Adversarial: 0.3, Consistency: 0.5, Confidence: 0.2,
			Validation: datasets.Bars(10, 2), Callbacks: []train.Callback{callback},
		})
		return parameters(net...), err
	})
}

func TestCostsThatCannotWorkAreRefused(t *testing.T) {
	ctx, stack := t.Context(), kit.Stack(6, 3)
	kit.Refused(t,
		kit.Says("set InputDropout", kit.ErrorOf(finetune.Classifier(ctx, stack, bars, finetune.Settings{Consistency: 1}))),
		kit.Says("Adversarial is -2", kit.ErrorOf(finetune.Classifier(ctx, stack, bars, finetune.Settings{Adversarial: -2}))),
		kit.Says("head with targets", kit.ErrorOf(finetune.Autoencoder(ctx, stack, bars, finetune.Settings{Adversarial: 1}))),
		kit.Says("for a Classifier", finetune.Backprop(ctx, kit.Must(finetune.Lift(stack)), finetune.Head{
			SemiSupervised: true, Loss: func(b *graph.Builder, pass finetune.Pass) *graph.Node { return b.RowSums(pass.Forward(pass.Inputs)) },
		}, bars, finetune.Settings{Confidence: 1})),
		kit.Says("for a Classifier", kit.ErrorOf(finetune.Regressor(ctx, stack, prices(), finetune.Settings{Confidence: 1}))),
	)
}
