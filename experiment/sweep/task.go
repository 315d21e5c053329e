package sweep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/dbn/dbn/experiment"
	"github.com/dbn/dbn/train"
)

// task is the work that one process does: a trial, or the stack that several start from.
type task struct {
	name   string
	folder string // within the sweep's, with forward slashes; it ends in the ID
	recipe experiment.Recipe
}

func (t Trial) task() task {
	return task{t.String(), path.Join(trialsFolder, t.ID), t.recipe}
}

func (t Trial) stackTask() task {
	return task{"the stack of " + t.String(), path.Join(stacksFolder, t.Stack), t.recipe}
}

// path leads to the task's folder in a sweep's, or to a file there.
func (t task) path(dir string, file ...string) string {
	return filepath.Join(dir, t.folder, filepath.Join(file...))
}

func trialTasks(trials []Trial) (tasks []task) {
	for _, trial := range trials {
		tasks = append(tasks, trial.task())
	}
	return tasks
}

func stackTasks(trials []Trial) (tasks []task) {
	seen := map[string]bool{}
	for _, trial := range trials {
		if trial.Stack != "" && !seen[trial.Stack] {
			seen[trial.Stack], tasks = true, append(tasks, trial.stackTask())
		}
	}
	return tasks
}

// untrainedStacks returns the pre-training that some trials still wait for.
func untrainedStacks(dir string, trials []Trial) []task {
	return slices.DeleteFunc(stackTasks(trials), func(t task) bool {
		_, err := os.Stat(t.path(dir, trainedFile))
		return err == nil
	})
}

// save lets another process run the task, whatever becomes of the sweep file meanwhile.
func (t task) save(dir string) error {
	return write(t.path(dir, taskFile), t.recipe.String())
}

// RunTask trains the trial or stack whose folder Run or Submit has prepared. It is what their processes do,
// as "dbn sweep --task FOLDER".
func RunTask(ctx context.Context, folder string, options Options) error {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	recipe, err := experiment.ReadRecipe(filepath.Join(folder, taskFile))
	if err != nil {
		return err
	}
	parent := filepath.Dir(folder)
	t := task{name: folder, folder: path.Join(filepath.Base(parent), filepath.Base(folder)), recipe: recipe}
	return t.run(ctx, filepath.Dir(parent), options)
}

// run records divergence, which would only happen again. Any other error leaves the task to be tried again.
func (t task) run(ctx context.Context, dir string, options Options) (err error) {
	settings := experiment.Options{
		Stacks: filepath.Join(dir, stacksFolder), Cache: options.Cache, Note: options.Note, Callbacks: options.Callbacks,
	}
	if path.Dir(t.folder) == stacksFolder {
		err = t.trainStack(ctx, dir, settings)
	} else {
		err = t.trainTrial(ctx, dir, settings)
	}
	if errors.Is(err, train.ErrDiverged) {
		if err := t.checkUnchanged(ctx, dir, options); err != nil {
			return err
		}
		options.note("failed: " + err.Error())
		return write(t.path(dir, failureFile), err.Error()+"\n")
	}
	return err
}

// checkUnchanged keeps a divergence on other data from being held against the task for good.
func (t task) checkUnchanged(ctx context.Context, dir string, options Options) error {
	plans, err := experiment.PlanAll(ctx, map[string]experiment.Recipe{t.name: t.recipe}, experiment.Options{Cache: options.Cache})
	if err != nil {
		return err
	}
	if plan, id := plans[t.name], path.Base(t.folder); id != plan.ID && id != plan.Stack {
		return t.changed(dir)
	}
	return nil
}

func (t task) changed(dir string) error {
	return fmt.Errorf("the data or dbn has changed since the sweep was checked, so %s does not count; run the sweep again", t.path(dir))
}

func (t task) trainStack(ctx context.Context, dir string, settings experiment.Options) error {
	if err := experiment.TrainStack(ctx, t.recipe, settings); err != nil {
		return err
	}
	return write(t.path(dir, trainedFile), "")
}

func (t task) trainTrial(ctx context.Context, dir string, settings experiment.Options) error {
	id, folder := path.Base(t.folder), t.path(dir)
	old, err := experiment.ReadResult(folder)
	if err == nil && old.ID() == id {
		return nil
	}
	if _, unread := errors.AsType[*fs.PathError](err); !unread { // the result is damaged, or another run's
		if err := errors.Join(os.RemoveAll(folder), t.save(dir)); err != nil {
			return err
		}
	}

	settings.Dir, settings.Resume = folder, true
	result, err := experiment.Train(ctx, t.recipe, settings)
	if err == nil && result.ID() != id {
		return t.changed(dir)
	}
	return err
}
