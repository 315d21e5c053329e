package main

import (
	"context"
	"errors"
	"iter"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/pretrain"
	"github.com/dbn/dbn/train"
)

// forever is more epochs than any benchmark takes.
const forever = 1_000_000

// ours yields after each step of a workload. Training goes through the calls that the command makes, so a
// step includes shuffling, gathering its batch and its share of each epoch's checks.
func ours(w workload, data *datasets.Set) iter.Seq[error] {
	return func(yield func(error) bool) {
		stopped := errors.New("stopped")
		pause := func() error {
			if !yield(nil) {
				return stopped
			}
			return nil
		}
		if err := w.run(context.Background(), data, pause); !errors.Is(err, stopped) {
			yield(err)
		}
	}
}

func (w workload) run(ctx context.Context, data *datasets.Set, pause func() error) error {
	pre := pretrain.Settings{
		Epochs: w.Epochs, Batch: w.Batch, Rate: 0.05, Schedule: train.Constant, WarmEpochs: train.Zero,
		GibbsSteps: w.GibbsSteps, Persistent: w.Persistent, Reconstruction: pretrain.Sampled,
	}
	if w.MeanField {
		pre.Reconstruction = pretrain.MeanField
	}
	tune := finetune.Settings{Epochs: w.Epochs, Batch: w.Batch, Optimizer: finetune.SGD, Rate: 0.05, Schedule: train.Constant}
	if w.Adam {
		tune.Optimizer, tune.Rate = finetune.Adam, 0.001
	}
	if w.Dropout {
		tune.InputDropout, tune.Dropout = 0.2, 0.5
	}
	eachStep := []train.Callback{func(*train.Progress) error { return pause() }}
	switch w.Kind {
	case "rbm":
		pre.Epochs, pre.Callbacks = forever, eachStep
	case "mlp":
		pre.Epochs, tune.Epochs, tune.Callbacks = train.Zero, forever, eachStep
	case "predict":
		pre.Epochs, tune.Epochs = train.Zero, train.Zero
	}

	for {
		stack, err := pretrain.Greedy(ctx, data, w.Widths, pre)
		if err != nil {
			return err
		}
		net, err := finetune.Classifier(ctx, stack, data, tune)
		if err != nil {
			return err
		}
		if w.Kind == "predict" {
			return w.predict(&model.Model{Stack: stack, Net: net}, datasets.Collect(data), pause)
		}
		if err := pause(); err != nil {
			return err
		}
	}
}

func (w workload) predict(m *model.Model, data datasets.Matrix, pause func() error) error {
	for step := 0; ; step++ {
		first := step * w.Batch % (data.Len() - w.Batch + 1)
		rows := datasets.Matrix{Values: data.Values[first*data.Columns:][:w.Batch*data.Columns], Columns: data.Columns}
		if _, err := m.Predict(rows); err != nil {
			return err
		}
		if err := pause(); err != nil {
			return err
		}
	}
}
