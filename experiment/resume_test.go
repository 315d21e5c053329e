package experiment

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/train"
)

// interrupted resumes a run for some steps, and then cancels it. It returns nil unless the run finishes first.
func interrupted(t *testing.T, r Recipe, dir string, steps int) *Result {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := Train(ctx, r, Options{Dir: dir, Resume: true, Callbacks: []train.Callback{onStep(func(*train.Progress) {
		if steps--; steps == 0 {
			cancel()
		}
	})}})
	if err != nil && !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	return result
}

func onStep(do func(*train.Progress)) train.Callback {
	return func(p *train.Progress) error {
		if p.Event == train.Stepped || p.Event == train.EpochEnded {
			do(p)
		}
		return nil
	}
}

func TestResumeInEveryPhase(t *testing.T) {
	for _, run := range kindsOfRun {
		t.Run(run.name, func(t *testing.T) {
			r, dir := pets(t, run.change), t.TempDir()
			var resumed *Result
			for tries := 0; resumed == nil; tries++ {
				if resumed = interrupted(t, r, dir, 7); tries > 10 {
					t.Fatal("the run makes no progress")
				}
			}
			if modelBytes(t, resumed) != modelBytes(t, mustTrain(t, r, Options{})) {
				t.Error("the resumed model differs from that of an unbroken run")
			}
		})
	}
}

func TestResumeRefusesChanges(t *testing.T) {
	r, dir := pets(t), t.TempDir()
	interrupted(t, r, dir, 3)
	for words, change := range map[string]Recipe{
		"finetune.rate was 0.002, and is now 0.5": {"finetune.rate": 0.5},
		"seed was 1, and is now 2":                {"seed": 2},
		"the data":                                {"data": writeFile(t, petRows(100, 2)...)},
	} {
		_, err := Train(t.Context(), changed(r, change), Options{Dir: dir, Resume: true})
		wantError(t, err, words)
	}

	// Moving the data, or saving more often, is no change.
	moved := pets(t, Recipe{"checkpoint_seconds": 1})
	interrupted(t, moved, dir, 1)

	if err := os.Truncate(filepath.Join(dir, checkpointFolder, "layer-1"+train.CheckpointSuffix), 100); err != nil {
		t.Fatal(err)
	}
	_, err := Train(t.Context(), r, Options{Dir: dir, Resume: true})
	wantError(t, err, "to train this phase again")
}

func TestFolderIsLockedAndForceSparesOtherFiles(t *testing.T) {
	r, dir := pets(t), t.TempDir()
	mine := filepath.Join(dir, "notes.txt")
	if err := os.WriteFile(mine, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	var intruder error
	mustTrain(t, r, Options{Dir: dir, Force: true, Callbacks: []train.Callback{onStep(func(*train.Progress) {
		if intruder == nil {
			_, intruder = Train(t.Context(), r, Options{Dir: dir, Force: true})
		}
	})}})
	wantError(t, intruder, "another run is using")
	if _, err := os.Stat(mine); err != nil {
		t.Error(err)
	}
}

func TestSharedStackIsTrainedOnce(t *testing.T) {
	stacks, r := t.TempDir(), pets(t)
	pretrains := func(change Recipe) (pretrained bool) {
		shared := mustTrain(t, changed(r, change), Options{Stacks: stacks, Callbacks: []train.Callback{onStep(func(p *train.Progress) {
			pretrained = pretrained || p.Name != "backprop"
		})}})
		if modelBytes(t, shared) != modelBytes(t, mustTrain(t, changed(r, change), Options{})) {
			t.Errorf("with %v, sharing changes the model", change)
		}
		return pretrained
	}
	if !pretrains(nil) || pretrains(Recipe{"finetune.rate": 0.01}) || !pretrains(Recipe{"seed": 2}) {
		t.Error("a stack must be trained once for each seed, whatever the fine-tuning")
	}
}

func readFiles(t *testing.T, dir string, names ...string) (texts string) {
	t.Helper()
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		texts += string(text)
	}
	return texts
}

func TestFilesOfNoRunAreNeverOverwritten(t *testing.T) {
	for _, name := range []string{pageFile, RecipeFile, resultFile, model.FileName} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte("{}"), 0o644); err != nil {
			t.Fatal(err)
		}
		for _, options := range []Options{{Dir: dir}, {Dir: dir, Resume: true}, {Dir: dir, Force: true}} {
			_, err := Train(t.Context(), pets(t), options)
			wantError(t, err, "would overwrite its "+name)
		}
		if readFiles(t, dir, name) != "{}" {
			t.Errorf("%s has changed", name)
		}
	}
}

func TestForceKeepsTheOldRunUntilTheNewOneEnds(t *testing.T) {
	r, dir := pets(t), t.TempDir()
	results := []string{model.FileName, resultFile, RecipeFile, logFile, pageFile, confusionFile}
	mustTrain(t, r, Options{Dir: dir})
	before := readFiles(t, dir, results...)

	_, err := Train(t.Context(), changed(r, Recipe{"pretrain.rate": 100}), Options{Dir: dir, Force: true})
	wantError(t, err, "diverged")
	next := changed(r, Recipe{"label": "price"})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = Train(ctx, next, Options{Dir: dir, Force: true, Callbacks: []train.Callback{onStep(func(*train.Progress) { cancel() })}})
	if !errors.Is(err, context.Canceled) || readFiles(t, dir, results...) != before {
		t.Fatalf("the old run did not survive one that ended in %v", err)
	}

	saved, err := SavedRecipe(dir)
	if err != nil {
		t.Fatal(err)
	}
	mustTrain(t, saved, Options{Dir: dir, Resume: true})
	if readFiles(t, dir, model.FileName) != modelBytes(t, mustTrain(t, next, Options{})) || readFiles(t, dir, RecipeFile) != saved.String() {
		t.Error("resuming did not finish the new run")
	}
	if left := (&folder{dir: dir}).find(confusionFile, checkpointFolder); left != nil {
		t.Errorf("left behind: %v", left)
	}
}
