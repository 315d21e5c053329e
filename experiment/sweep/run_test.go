package sweep

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/dbn/dbn/experiment"
	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/train"
)

// wantEpochs runs a plan, and checks how many epochs of each phase that took.
func wantEpochs(t *testing.T, plan *Plan, dir string, pretraining, finetuning int) {
	t.Helper()
	var turn sync.Mutex
	epochs := map[string]int{}
	must(t, plan.Run(t.Context(), dir, Options{Jobs: 2, Callbacks: []train.Callback{func(p *train.Progress) error {
		turn.Lock()
		defer turn.Unlock()
		if p.Event == train.EpochEnded {
			epochs[p.Name]++
		}
		return nil
	}}}))
	if epochs["layer 1"] != pretraining || epochs["backprop"] != finetuning {
		t.Errorf("trained for %v epochs, want %d and %d", epochs, pretraining, finetuning)
	}
}

func outcomes(t *testing.T, dir string) []Outcome {
	t.Helper()
	all, err := Outcomes(dir)
	must(t, err)
	return all
}

// wantUnsharedModels compares each trial's model with that of a run on its own.
func wantUnsharedModels(t *testing.T, plan *Plan, dir string) {
	t.Helper()
	for _, trial := range plan.trials {
		alone, err := experiment.Train(t.Context(), trial.recipe, experiment.Options{})
		must(t, err)
		path := filepath.Join(t.TempDir(), model.FileName)
		must(t, alone.Model.Save(path))
		want, err := os.ReadFile(path)
		must(t, err)
		got, err := os.ReadFile(filepath.Join(dir, trial.task().folder, model.FileName))
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%v differs from a run on its own (%v)", trial, err)
		}
	}
}

func TestOnlyWhatIsMissingIsTrained(t *testing.T) {
	s, dir := tiny(t, map[string][]any{"finetune.rate": {0.01, 0.02}}), t.TempDir()
	plan := check(t, s)
	wantEpochs(t, plan, dir, 2, 4)
	wantUnsharedModels(t, plan, dir)
	wantEpochs(t, plan, dir, 0, 0)

	s.Grid["finetune.rate"] = []any{0.03, 0.02}
	wantEpochs(t, check(t, s), dir, 0, 2)
	now := outcomes(t, dir)
	if len(now) != 2 || !strings.Contains(now[0].Result.Recipe, "rate = 0.03") {
		t.Errorf("the edited sweep has the outcomes %v", now)
	}

	must(t, os.WriteFile(filepath.Join(dir, now[0].Folder, "result.json"), []byte("{"), 0o644))
	wantEpochs(t, check(t, s), dir, 0, 2)

	table(t, s.Recipe["data"].(string), 44)
	wantEpochs(t, check(t, s), dir, 2, 4)
}

func TestDataThatChangesAfterTheCheckNeverCounts(t *testing.T) {
	s, dir := tiny(t, nil), t.TempDir()
	plan := check(t, s)
	table(t, s.Recipe["data"].(string), 44)
	wantError(t, plan.Run(t.Context(), dir, Options{}), "has changed since")
	if outcomes(t, dir)[0].Result != nil {
		t.Error("the result of other data counts")
	}
}

func TestDivergenceIsRecordedOnce(t *testing.T) {
	plan, dir := check(t, tiny(t, map[string][]any{"finetune.rate": {0.01, 1e9}, "pretrain.rate": {0.001, 1e9}})), t.TempDir()
	must(t, plan.Run(t.Context(), dir, Options{}))
	for i, blamed := range []string{"", "pretrain.rate", "finetune.rate", "pretrain.rate"} {
		if o := outcomes(t, dir)[i]; (o.Result != nil) != (blamed == "") || !strings.Contains(o.Failure, blamed) {
			t.Errorf("%v: result %v, failure %q", o.Trial, o.Result != nil, o.Failure)
		}
	}
	if left := plan.missing(dir); left != nil {
		t.Errorf("%v would run again", left)
	}
}

func TestOtherFaultsLeaveATrialMissing(t *testing.T) {
	plan, dir := check(t, tiny(t, nil, 1, 2)), t.TempDir()
	must(t, write(filepath.Join(dir, plan.trials[0].task().folder, "checkpoints"), "a file in the way"))
	wantError(t, plan.Run(t.Context(), dir, Options{}), "the recipe, seed 1: ")
	if o := outcomes(t, dir); o[0].Result != nil || o[0].Failure != "" || o[1].Result == nil {
		t.Errorf("got %+v and %+v", o[0].Failure, o[1].Result)
	}
}

func TestInterruptedSweepGoesOn(t *testing.T) {
	plan, dir := check(t, tiny(t, nil)), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := plan.Run(ctx, dir, Options{Callbacks: []train.Callback{func(p *train.Progress) error {
		if p.Name == "backprop" && p.Event == train.EpochEnded {
			cancel()
		}
		return nil
	}}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	wantEpochs(t, plan, dir, 0, 1)
	wantUnsharedModels(t, plan, dir)
}

func TestIndexesRunSideBySide(t *testing.T) {
	plan, dir := check(t, tiny(t, map[string][]any{"finetune.rate": {0.01, 0.02}})), t.TempDir()
	var runners sync.WaitGroup
	for index := range plan.Count() {
		runners.Go(func() {
			if err := plan.RunIndex(t.Context(), dir, index, Options{}); err != nil {
				t.Error(err)
			}
		})
	}
	runners.Wait()
	wantUnsharedModels(t, plan, dir)
	wantError(t, plan.RunIndex(t.Context(), dir, 2, Options{}), "from 0 to 1")
}

func TestSweepFromASavedStack(t *testing.T) {
	s, stack := tiny(t, map[string][]any{"finetune.rate": {0.01, 0.02}}), t.TempDir()
	_, err := experiment.Train(t.Context(), s.Recipe, experiment.Options{Dir: stack})
	must(t, err)
	s.Recipe["from"] = stack
	plan, dir := check(t, s), t.TempDir()
	wantEpochs(t, plan, dir, 0, 4)
	wantUnsharedModels(t, plan, dir)
}

func TestDivergenceOnChangedDataIsNotRecorded(t *testing.T) {
	for _, key := range []string{"pretrain.rate", "finetune.rate"} {
		s, dir := tiny(t, map[string][]any{key: {1e9}}), t.TempDir()
		plan := check(t, s)
		table(t, s.Recipe["data"].(string), 44)
		wantError(t, plan.Run(t.Context(), dir, Options{}), "has changed since")
		if failure := outcomes(t, dir)[0].Failure; failure != "" {
			t.Errorf("%s: other data gave the failure %q", key, failure)
		}

		table(t, s.Recipe["data"].(string), 40)
		must(t, plan.Run(t.Context(), dir, Options{}))
		if outcomes(t, dir)[0].Failure == "" {
			t.Errorf("%s: the data that was checked gave no failure", key)
		}
	}
}
