package finetune_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/train"
)

// slopes is the gradient of a row's cross-entropy by its values, from central differences.
func slopes(net layers.Net, row []float32, label int) (gradient []float64) {
	for i := range row {
		lossAt := func(nudge float32) float64 {
			moved := datasets.Matrix{Values: slices.Clone(row), Columns: len(row)}
			moved.Values[i] += nudge
			return -math.Log(predict(net, moved)[label])
		}
		gradient = append(gradient, (lossAt(0.02)-lossAt(-0.02))/0.04)
	}
	return gradient
}

func TestAnAdversarialStepIsAPlainOneOnMovedRows(t *testing.T) {
	const distance = 0.7
	data, s := datasets.Bars(8, 1), finetune.Settings{Epochs: train.Zero, Optimizer: finetune.SGD, Rate: 1}
	start, rows := classifier(t, data, s), datasets.Collect(data)
	for i, label := range data.Labels {
		gradient := slopes(start, rows.Row(i), label)
		for j, slope := range gradient {
			rows.Row(i)[j] += float32(distance * slope / floats.Norm(gradient, 2))
		}
	}
	s.Epochs = 1
	want := classifier(t, &datasets.Set{Rows: rows, Labels: data.Labels, Classes: data.Classes}, s)
	s.Adversarial = distance
	kit.Close(t, "the parameters", parameters(classifier(t, data, s)...), parameters(want...), 1e-4)
}

func TestUnlabelledCostsDoWhatTheyAreFor(t *testing.T) {
	data, rows := kit.Must(bars.KeepLabels(2, 1)), datasets.Collect(bars)
	trained := func(consistency, confidence float64) layers.Net {
		// Without either, an epoch has only the two labelled rows.
		return classifier(t, data, finetune.Settings{Epochs: 150, Rate: 0.02, InputDropout: 0.1, Consistency: consistency, Confidence: confidence})
	}
	entropy := func(net layers.Net) float64 { return stat.Entropy(predict(net, bars)) }
	swing := func(net layers.Net) (total float64) { // as each bit is flipped in turn
		for bit := range rows.Columns {
			flipped := datasets.Collect(rows)
			for i := range flipped.Len() {
				flipped.Row(i)[bit] = 1 - rows.Row(i)[bit]
			}
			total += floats.Distance(predict(net, flipped), predict(net, rows), 2)
		}
		return total
	}
	plain := trained(0, 0)
	kit.Below(t, "the entropy with Confidence", entropy(trained(0, 1)), 0.7*entropy(plain))
	kit.Below(t, "the change of the answers with Consistency", swing(trained(2, 0)), 0.7*swing(plain))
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
		kit.Says("for a Classifier", kit.ErrorOf(finetune.Regressor(ctx, stack, prices(), finetune.Settings{Confidence: 1}))),
	)
}
