package experiment

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/moby/sys/atomicwriter"

	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/train"
)

// RecipeFile is the name, in a run's folder, of its recipe with every setting resolved.
const RecipeFile = "recipe.toml"

const (
	resultFile       = "result.json" // written last
	logFile          = "log.txt"
	pageFile         = "index.html"
	lockFile         = ".lock"
	checkpointFolder = "checkpoints"
	identityFile     = checkpointFolder + "/run.json" // marks an unfinished run, beside which any result is an older run's
	checkpointFiles  = checkpointFolder + "/*" + train.CheckpointSuffix
)

// workingFiles are written as a run starts. They wait among its checkpoints if an older run's result is in the way.
var workingFiles = []string{RecipeFile, logFile}

// runFiles matches all that a run writes.
var runFiles = slices.Concat(
	[]string{resultFile, checkpointFiles, identityFile, model.FileName, pageFile, waiting(RecipeFile), waiting(logFile)},
	workingFiles, pictureFiles)

func waiting(name string) string { return checkpointFolder + "/" + name }

// SavedRecipe returns the recipe of the latest run to start in a folder, or nil if there is none.
func SavedRecipe(dir string) (Recipe, error) {
	f := &folder{dir: dir}
	if !f.holdsRun() {
		return nil, nil
	}
	if names := f.find(waiting(RecipeFile), RecipeFile); len(names) > 0 {
		return ReadRecipe(f.path(names[0]))
	}
	return nil, nil
}

// folder is a run's folder, locked. The system frees the lock of a process that is killed.
type folder struct {
	dir  string
	lock *flock.Flock
	log  *os.File
}

func lockFolder(dir string) (*folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	f := &folder{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	case !locked:
		return nil, fmt.Errorf("another run is using %s; wait for it, or give another --out", dir)
	}
	return f, nil
}

// awaitLock makes a folder, and waits until no other run has it.
func awaitLock(ctx context.Context, dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	_, err := lock.TryLockContext(ctx, 50*time.Millisecond)
	return lock, err
}

// release has no error worth telling: the lock ends with the process at the latest.
func release(lock *flock.Flock) { _ = lock.Unlock() }

func (f *folder) close() {
	if f.log != nil {
		_ = f.log.Close() // it is not buffered, and each write was checked
	}
	release(f.lock)
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) find(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(f.dir), pattern) // fails only on a bad pattern
		names = append(names, matches...)
	}
	return names
}

func (f *folder) holds(patterns ...string) bool { return len(f.find(patterns...)) > 0 }

func (f *folder) remove(patterns ...string) error {
	for _, name := range f.find(patterns...) {
		if err := os.Remove(f.path(name)); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) write(name, text string) error {
	if err := atomicwriter.WriteFile(f.path(name), []byte(text), 0o644); err != nil {
		return fmt.Errorf("writing %s: %w", f.path(name), err)
	}
	return nil
}

func (f *folder) readJSON(name string, value any) error {
	text, err := os.ReadFile(f.path(name))
	if err == nil {
		err = json.Unmarshal(text, value)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w; --force starts again", f.path(name), err)
	}
	return nil
}

func (f *folder) writeJSON(name string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return f.write(name, string(text)+"\n")
}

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
