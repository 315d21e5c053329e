package main

import (
	"cmp"
	"context"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/evaluate"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/generate"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
	"github.com/dbn/dbn/train"
)

// forever is more epochs than any benchmark takes.
const forever = 1_000_000

// run is our side of a job, and is endless. Training goes through the calls that the command makes, so a step
// includes shuffling and gathering its batch, and the last of an epoch includes the epoch's checks.
func (j job) run(pause func() error) error {
	switch j.Kind {
	case rbm, mlp, autoencoder, upDown:
		return j.train(func(*train.Progress) error { return pause() })
	case ownGraphOnTape, ownGraphCompiled:
		return j.runOwnGraph(pause)
	}
	var data datasets.Matrix
	if j.Kind == predict || j.Kind == freeEnergy || j.Kind == complete {
		data = datasets.Collect(j.set)
	}
	for first := 0; ; first = (first + j.Batch) % (j.set.Len() - j.Batch + 1) {
		rows := datasets.Matrix{Values: data.Values[first*data.Columns:][:j.Batch*data.Columns], Columns: data.Columns}
		if err := j.call(rows); err != nil {
			return err
		}
		if err := pause(); err != nil {
			return err
		}
	}
}

// train goes on until its callback fails.
func (j job) train(follow train.Callback) error {
	ctx, callbacks := context.Background(), []train.Callback{follow}
	switch j.Kind {
	case rbm:
		settings, err := j.pretraining()
		if err != nil {
			return err
		}
		settings.Epochs, settings.ForLayer = 1, func(layer int, s *pretrain.Settings) {
			if layer == len(j.Widths) {
				s.Epochs, s.Callbacks = forever, callbacks
			}
		}
		_, err = pretrain.Greedy(ctx, j.set, j.Widths, settings)
		return err
	case upDown:
		_, err := finetune.UpDown(ctx, j.model.Stack, j.set, finetune.UpDownSettings{
			Epochs: forever, Batch: j.Batch, Rate: j.Rate, Schedule: train.Constant, GibbsSteps: []int{j.GibbsSteps}, Callbacks: callbacks,
		})
		return err
	}

	stack, err := j.untrainedStack()
	if err != nil {
		return err
	}
	tune, settings := finetune.Classifier, j.backprop()
	if settings.Epochs, settings.Callbacks = forever, callbacks; j.Kind == autoencoder {
		tune = finetune.Autoencoder
	}
	_, err = tune(ctx, stack, j.set, settings)
	return err
}

// call does one step of a job in which that is a whole call.
func (j job) call(rows datasets.Matrix) (err error) {
	ctx := context.Background()
	switch j.Kind {
	case predict, freeEnergy:
		_, err = j.model.Predict(rows)
	case sample:
		_, err = generate.Samples(ctx, j.model.Stack, j.Batch, generate.Settings{Steps: j.GibbsSteps})
	case complete:
		_, err = generate.Complete(ctx, j.model.Stack[:1], rows, generate.CompleteSettings{Steps: j.GibbsSteps})
	case anneal:
		_, err = evaluate.AnnealedLogZ(ctx, j.model.Stack[0], evaluate.LikelihoodSettings{Runs: j.Batch, Steps: j.GibbsSteps})
	case wholeRun:
		var settings pretrain.Settings
		if settings, err = j.pretraining(); err == nil {
			err = pretrainAndTune(j.set, j.Widths, settings, j.backprop())
		}
	}
	return err
}

func pretrainAndTune(data *datasets.Set, widths []int, pre pretrain.Settings, tune finetune.Settings) error {
	stack, err := pretrain.Greedy(context.Background(), data, widths, pre)
	if err == nil {
		_, err = finetune.Classifier(context.Background(), stack, data, tune)
	}
	return err
}

func (j job) pretraining() (pretrain.Settings, error) {
	visible, visibleErr := layers.UnitsNamed(j.Visible)
	hidden, hiddenErr := layers.UnitsNamed(j.Hidden)
	s := pretrain.Settings{
		Epochs: j.Epochs, Batch: j.Batch, Rate: j.Rate, Schedule: train.Constant, Momentum: 0.9, WarmEpochs: train.Zero, Decay: 0.0002,
		GibbsSteps: j.GibbsSteps, Persistent: j.Persistent, Reconstruction: pretrain.Sampled,
		Visible: visible.Of(j.set.Width()), Hidden: hidden,
	}
	if j.MeanField {
		s.Reconstruction = pretrain.MeanField
	}
	return s, cmp.Or(visibleErr, hiddenErr)
}

func (j job) backprop() finetune.Settings {
	s := finetune.Settings{Epochs: j.Epochs, Batch: j.Batch, Optimizer: finetune.SGD, Rate: j.Rate, Schedule: train.Constant}
	if j.Adam {
		s.Optimizer, s.Rate = finetune.Adam, 0.001
	}
	if j.Dropout {
		s.InputDropout, s.Dropout = 0.2, 0.5
	}
	return s
}
