package finetune

import (
	"context"
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/train"
)

const (
	validationLoss  = "validation_loss"
	validationError = "validation_error"
)

// validation returns what measures the held-out rows: their mean loss and, for a classifier, their error.
func (t *tuner) validation(training []datasets.Rows) (func() (train.Figures, error), error) {
	set, sources, err := t.sources(t.Validation)
	if err != nil {
		return nil, err
	}
	if last := len(sources) - 1; sources[last].Width() != training[last].Width() {
		return nil, fmt.Errorf("there are %d targets or classes, but the training rows have %d", sources[last].Width(), training[last].Width())
	}
	top := t.net.Top().To
	classifies := len(top) == 1 && top[0].Units.OneHot && top.Width() == len(set.Classes) && len(set.Labels) == set.Len() && t.head.Targets != nil
	lossAndScores := &batch.Function{Dtype: t.net.Dtype(), Build: func(b *graph.Builder, inputs gorgonia.Nodes) *graph.Node {
		pass := t.pass(b, inputs, false)
		if !classifies {
			return t.loss(b, pass)
		}
		return b.Join(t.loss(b, pass), pass.Logits(pass.Inputs))
	}}
	return measure(lossAndScores, sources, set.Labels), nil
}

// measure averages a function whose first column is a loss, and whose others, if any, score each class.
func measure(lossAndScores *batch.Function, sources []datasets.Rows, labels []int) func() (train.Figures, error) {
	return func() (train.Figures, error) {
		figures := train.Figures{}
		err := lossAndScores.Each(context.Background(), func(first int, chunk datasets.Matrix) {
			for i := range chunk.Len() {
				loss, scores := chunk.Row(i)[0], chunk.Row(i)[1:]
				figures[validationLoss] += float64(loss)
				if len(scores) > 0 {
					wrong := 0.0
					if slices.Index(scores, slices.Max(scores)) != labels[first+i] {
						wrong = 1
					}
					figures[validationError] += wrong
				}
			}
		}, sources...)
		for name := range figures {
			figures[name] /= float64(sources[0].Len())
		}
		return figures, err
	}
}
