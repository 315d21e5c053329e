package experiment

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dbn/dbn/model"
)

// This file decides when a folder's run is returned, resumed or replaced.

// start makes the folder ready for a job, or returns its result if it is there already.
func (f *folder) start(j *job) (finished *Result, err error) {
	if err := f.checkInputsAreSafe(j.recipe); err != nil {
		return nil, err
	}
	switch taken := f.find(runFiles...); {
	case len(taken) == 0:
	case !f.holdsRun():
		err = fmt.Errorf("%s holds no run, but a run would overwrite its %s; move that away, or give another --out", f.dir, strings.Join(taken, ", "))
	case j.Force:
		err = f.remove(checkpointFiles, f.working(logFile))
	case !j.Resume:
		err = fmt.Errorf("%s already holds a run; --resume continues it, and --force replaces it", f.dir)
	case !f.holds(identityFile):
		return f.finishedResult(j)
	case f.holds(checkpointFiles):
		err = f.checkSameRun(identityFile, j)
	}
	if err != nil {
		return nil, err
	}
	return nil, f.begin(j)
}

// holdsRun tells a run's files from a user's own of the same names.
func (f *folder) holdsRun() bool {
	return slices.ContainsFunc([]string{identityFile, resultFile}, func(name string) bool {
		var run identity
		return f.readJSON(name, &run) == nil && run.Recipe != "" && run.DataHash != ""
	})
}

// working says where one of the workingFiles is written.
func (f *folder) working(name string) string { return either(f.holds(resultFile), waiting(name), name) }

// checkInputsAreSafe refuses a run that would write over what it reads.
func (f *folder) checkInputsAreSafe(r Recipe) error {
	for _, key := range []string{"data", "test", "from"} {
		input, err := os.Stat(r.text(key))
		if key == "from" && err == nil && input.IsDir() {
			input, err = os.Stat(filepath.Join(r.text(key), model.FileName))
		}
		if err == nil && slices.ContainsFunc(f.find(runFiles...), func(name string) bool {
			output, err := os.Stat(f.path(name))
			return err == nil && os.SameFile(input, output)
		}) {
			return fmt.Errorf("%s is %s, which a run in %s would replace; give another --out", key, r.text(key), f.dir)
		}
	}
	return nil
}

func (f *folder) checkSameRun(name string, j *job) error {
	var old identity
	if err := f.readJSON(name, &old); err != nil {
		return err
	}
	changes, err := old.changesTo(j.identity())
	if changes != "" {
		return fmt.Errorf("cannot resume %s: %s (undo that, or start again with --force)", f.dir, changes)
	}
	return err
}

func (f *folder) finishedResult(j *job) (result *Result, err error) {
	if err := f.checkSameRun(resultFile, j); err != nil {
		return nil, err
	}
	if err := f.readJSON(resultFile, &result); err != nil {
		return nil, err
	}
	if result.Model, err = model.Load(f.path(model.FileName)); err != nil {
		return nil, err
	}
	j.note("the run in %s has finished already", f.dir)
	return result, f.removeCheckpoints()
}

func (f *folder) begin(j *job) (err error) {
	for _, pattern := range runFiles { // what a killed run was in the middle of writing
		dir, name := filepath.Split(pattern)
		if err := f.remove(dir + ".tmp-" + name + "*"); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(f.path(checkpointFolder), 0o755); err != nil {
		return err
	}
	if err := f.writeJSON(identityFile, j.identity()); err != nil {
		return err
	}
	if err := f.write(f.working(RecipeFile), j.recipe.String()); err != nil {
		return err
	}
	if f.log, err = os.OpenFile(f.path(f.working(logFile)), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644); err != nil {
		return err
	}
	_, err = fmt.Fprintln(f.log, strings.Join(j.notes, "\n"))
	return err
}

func (f *folder) finish(ctx context.Context, j *job, result *Result) error {
	if err := result.Model.Save(f.path(model.FileName)); err != nil {
		return err
	}
	if err := f.retireOlderRun(); err != nil {
		return err
	}
	page := j.page(result)
	for _, drawn := range j.pictures(ctx, result) {
		if err := drawn.Save(f.path(drawn.file)); err != nil {
			return err
		}
		page.Pictures = append(page.Pictures, drawn.Picture)
	}
	_, err := fmt.Fprintln(f.log, result)
	if err := errors.Join(err, context.Cause(ctx), page.Save(f.path(pageFile))); err != nil {
		return err
	}
	if err := f.writeJSON(resultFile, result); err != nil {
		return err
	}
	return f.removeCheckpoints()
}

// retireOlderRun clears what describes the model that has just been replaced.
func (f *folder) retireOlderRun() error {
	if err := f.remove(append([]string{resultFile, pageFile}, pictureFiles...)...); err != nil {
		return err
	}
	for _, name := range workingFiles {
		if err := os.Rename(f.path(waiting(name)), f.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (f *folder) removeCheckpoints() error {
	if err := f.remove(identityFile, checkpointFiles); err != nil || f.holds(checkpointFolder+"/*") {
		return err // files that are not ours stay
	}
	return f.remove(checkpointFolder)
}
