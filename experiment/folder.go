package experiment

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
