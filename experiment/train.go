// Package experiment trains a model from a recipe, as the dbn command does: it reads and splits the data,
// chooses what the recipe leaves open, pre-trains, fine-tunes and measures. Given a folder, it also keeps
// checkpoints there, and leaves the model, its figures and pictures.
package experiment

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/pretrain"
	"github.com/dbn/dbn/train"
)

// Options says where a run keeps its files, and who hears of its progress. None changes the model.
// The zero value writes nothing.
type Options struct {
	// Dir receives the checkpoints, and then the model, recipe, result, log and pictures.
	Dir string
	// A Dir that holds a run needs one of these: Resume continues or returns that run, and Force replaces it
	// once the new one has finished.
	Resume, Force bool
	// Stacks is a folder in which runs that differ only in fine-tuning share their pre-training.
	// They may run at once: one trains the stack, and the others wait.
	Stacks string

	Cache datasets.Cache
	// Note hears of each automatic choice, and of anything unusual in the data.
	Note      func(text string)
	Callbacks []train.Callback
}

// Train runs a recipe. Every setting is checked before training starts. If the context ends, a run with a
// folder saves a checkpoint, and when resumed gives the same model as an unbroken run.
func Train(ctx context.Context, recipe Recipe, options Options) (*Result, error) {
	if options.Resume && options.Force {
		return nil, errors.New("--resume continues a run and --force replaces it; give only one")
	}
	j, err := prepare(ctx, recipe, options)
	if err != nil {
		return nil, err
	}
	if options.Dir == "" {
		return j.run(ctx)
	}

	f, err := lockFolder(options.Dir)
	if err != nil {
		return nil, err
	}
	defer f.close()
	if finished, err := f.start(j); finished != nil || err != nil {
		return finished, err
	}
	j.Callbacks = append(slices.Clip(j.Callbacks), train.Log(f.log))
	result, err := j.run(ctx)
	if err != nil {
		return nil, err
	}
	if err := f.finish(ctx, j, result); err != nil {
		return nil, err
	}
	return result, nil
}

func (j *job) run(ctx context.Context) (_ *Result, err error) {
	started, history := time.Now(), map[string][]train.Figures{}
	j.Callbacks = append(slices.Clip(j.Callbacks), train.Record(history))

	m := j.model
	if m.Stack, err = j.pretrain(ctx); err != nil {
		return nil, blameRate(err, "pretrain.rate")
	}
	if err := j.finetune(ctx, m); err != nil {
		return nil, blameRate(err, "finetune.rate")
	}
	if err := m.Calibrate(j.train); err != nil {
		return nil, err
	}

	result, err := j.measure(ctx, m)
	if err != nil {
		return nil, err
	}
	result.History, result.Seconds = history, time.Since(started).Seconds()
	m.Info = model.Info{Recipe: result.Recipe, Seed: result.Seed, Metrics: result.Figures}
	m.Info.Split, err = json.Marshal(j.split)
	return result, err
}

func blameRate(err error, key string) error {
	if errors.Is(err, train.ErrDiverged) {
		return fmt.Errorf("%w (--set %s=…)", err, key)
	}
	return err
}

func (j *job) pretrain(ctx context.Context) (layers.Stack, error) {
	if j.from != nil {
		return j.from.Stack, nil
	}
	dir := j.checkpointDir()
	if j.Stacks != "" {
		dir = filepath.Join(j.Stacks, j.stackID())
		lock, err := awaitLock(ctx, dir)
		if err != nil {
			return nil, err
		}
		defer release(lock)
	}
	return pretrain.Greedy(ctx, j.train, j.recipe.wholes("layers"), j.recipe.pretrainSettings(&j.data, j.checkpointed(dir)))
}

func (j *job) finetune(ctx context.Context, m *model.Model) (err error) {
	r, callbacks := j.recipe, j.checkpointed(j.checkpointDir())
	switch {
	case r.method() == noTuning:
	case r.method() == upDown:
		m.Tuned, err = finetune.UpDown(ctx, m.Stack, j.train, r.upDownSettings(&j.data, callbacks))
	case r.method() == autoencoder:
		m.Net, err = finetune.Autoencoder(ctx, m.Stack, j.train, r.backpropSettings(&j.data, callbacks))
	case j.schema.Task() == datasets.Regress:
		m.Net, err = finetune.Regressor(ctx, m.Stack, j.train, r.backpropSettings(&j.data, callbacks))
	default:
		m.Net, err = finetune.Classifier(ctx, m.Stack, j.train, r.backpropSettings(&j.data, callbacks))
	}
	return err
}

// checkpointDir is "" for a run with no folder.
func (j *job) checkpointDir() string {
	return either(j.Dir == "", "", filepath.Join(j.Dir, checkpointFolder))
}

// checkpointed returns the job's callbacks, with checkpoints kept in a folder unless it is "".
func (j *job) checkpointed(dir string) []train.Callback {
	if dir == "" {
		return j.Callbacks
	}
	noteRestored := func(p *train.Progress) error {
		if p.Event == train.Started && p.Step > 0 {
			j.note("%s: restored at step %d of %d", p.Name, p.Step, p.Steps())
		}
		return nil
	}
	const year = 365 * 24 * 3600 // keeps a Duration from overflowing
	every := time.Duration(min(j.recipe.number("checkpoint_seconds"), year) * float64(time.Second))
	return train.Checkpointed(dir, every, append([]train.Callback{noteRestored}, j.Callbacks...)...)
}
