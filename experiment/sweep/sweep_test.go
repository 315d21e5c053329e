package sweep

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/dbn/dbn/experiment"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// table writes rows whose class follows their first column.
func table(t *testing.T, path string, rows int) {
	t.Helper()
	lines := []string{"0.1,0.7,no\n", "0.9,0.3,yes\n", "0.2,0.4,no\n", "0.7,0.8,yes\n"}
	must(t, os.WriteFile(path, []byte("a,b,class\n"+strings.Repeat(strings.Join(lines, ""), rows/len(lines))), 0o644))
}

func tiny(t *testing.T, grid map[string][]any, seeds ...int) Sweep {
	t.Helper()
	data := filepath.Join(t.TempDir(), "rows.csv")
	table(t, data, 40)
	return Sweep{Grid: grid, Seeds: seeds, Recipe: experiment.Recipe{
		"data": data, "label": "class", "layers": 3, "validation": 0.2, "pretrain.epochs": 2, "finetune.epochs": 2,
	}}
}

func check(t *testing.T, s Sweep) *Plan {
	t.Helper()
	plan, err := s.Check(t.Context(), Options{})
	must(t, err)
	return plan
}

func TestFileGivesTrialsInOrder(t *testing.T) {
	s, err := parse(`
		data = "bars"
		seeds = [4, 2]
		[recipe]
		pretrain = { epochs = 7, rate = 0.5 }
		[grid]
		pretrain.epochs = [0, "auto"]
		"layers" = [[8, 4]]`)
	must(t, err)
	trials, err := s.trials()
	must(t, err)
	var names []string
	for _, trial := range trials {
		names = append(names, trial.String())
	}
	want := []string{
		"layers=[8,4] pretrain.epochs=0, seed 4", "layers=[8,4] pretrain.epochs=0, seed 2",
		"layers=[8,4] pretrain.epochs=auto, seed 4", "layers=[8,4] pretrain.epochs=auto, seed 2",
	}
	if !reflect.DeepEqual(names, want) {
		t.Fatalf("got %q", names)
	}
	if last := (experiment.Recipe{"data": "bars", "layers": []int{8, 4}, "pretrain.rate": 0.5, "seed": 2}); !reflect.DeepEqual(trials[3].recipe, last) {
		t.Errorf("the last recipe is %v", trials[3].recipe)
	}
}

func TestTablesInTheGridMoveKeysTogether(t *testing.T) {
	s, err := parse(`recipe = "backprop-2006"
		finetune.epochs = 3
		grid.finetune = [{ optimizer = "sgd", rate = 0.1 }, { optimizer = "adam", rate = 0.001 }]`)
	must(t, err)
	trials, err := s.trials()
	must(t, err)
	r := trials[1].recipe
	if len(trials) != 2 || r["finetune.optimizer"] != "adam" || r["finetune.rate"] != 0.001 || r["finetune.epochs"] != 3 || r["layers"] == nil {
		t.Errorf("%d trials, the second with %v", len(trials), r)
	}
}

func TestNamedTablesHoldAnyKeys(t *testing.T) {
	s, err := parse(`recipe.layers = [3]
		grid.net = [{ name = "plain" }, { name = "modern", hidden = "relu", pretrain.epochs = 0, layers = "auto" }]`)
	must(t, err)
	trials, err := s.trials()
	must(t, err)
	want := experiment.Recipe{"hidden": []string{"relu"}, "pretrain.epochs": 0, "seed": 1}
	if got := trials[1]; got.String() != "net=modern, seed 1" || !reflect.DeepEqual(got.recipe, want) || trials[0].recipe["layers"] == nil {
		t.Errorf("the second of %v has %v", trials, got.recipe)
	}
}

func TestBadSweepsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"\nseeds = [1":                   "line 2",
		"seeds = 3":                      "list of whole numbers",
		"seeds = [1, 1.5]":               "list of whole numbers",
		"seeds = [1, 1]":                 "1 twice",
		"seeds = [-1]":                   "seed is -1",
		"seed = 1\nseeds = [2]":          "keep only seeds",
		"recipe = 3":                     "name of a recipe",
		"recipe.layer = [3]":             "did you mean layers",
		"grid = 3":                       "table of lists",
		"grid.seed = [1, 2]":             "seeds = [1, 2, 3]",
		"grid.labels = 5":                "such as [5]",
		"grid.labels = []":               "no values",
		"grid.layers = [9, 9]":           "[[9, 9]]",
		"grid.finetune.rat = [1]":        "did you mean finetune.rate",
		"grid.finetune.rate = [1, -1]":   "finetune.rate is -1",
		"data = '-'":                     "standard input",
		"[grid]\n'a.b' = [1]\na.b = [2]": "a.b is there twice",

		"data = 'bars'\ngrid.finetune.frozen = [0, 9]": "finetune.frozen=9, seed 1: finetune.frozen is 9",

		"[grid]\nfinetune = [{rate = 0.1}]\n'finetune.rate' = [0.2]": "finetune.rate is set by the lists of both finetune and finetune.rate",
		"[grid]\nnet = [{name = 'a', layers = 3}]\nlayers = [4]":     "layers is set by the lists of both layers and net",
		"grid.net = [{name = 'a'}, {layers = 3}]":                    "give each one",
		"grid.net = [{name = 'a'}, {name = 'a'}]":                    "rename one",
		"grid.recipe = ['best']":                                     "a sweep has one recipe",
		"grid.net = [{name = 'a', seed = 3}]":                        "seed is not a setting",
		"grid.net = [{name = 'a', layer = 3}]":                       "did you mean layers",
	} {
		s, err := parse(text)
		if err == nil {
			_, err = s.Check(t.Context(), Options{})
		}
		wantError(t, err, want)
	}
}

func TestTrialsCheckedTogetherAreAsIfAlone(t *testing.T) {
	s := tiny(t, map[string][]any{
		"layers": {3, "auto"}, "visible": {"auto", "gaussian"}, "validation": {0, 0.2},
		"finetune.method": {"auto", "autoencoder", "up-down"}, "pretrain.epochs": {0, "auto"},
	}, 1, 2)
	readings := 0
	recipes := map[string]experiment.Recipe{}
	trials := check(t, s).trials
	for _, trial := range trials {
		recipes[trial.String()] = trial.recipe
		alone, err := experiment.PlanAll(t.Context(), map[string]experiment.Recipe{"": maps.Clone(trial.recipe)}, experiment.Options{})
		must(t, err)
		if alone[""].ID != trial.ID || alone[""].Stack != trial.Stack {
			t.Errorf("%v is another run when checked alone", trial)
		}
	}
	_, err := experiment.PlanAll(t.Context(), recipes, experiment.Options{Note: func(text string) {
		if strings.HasPrefix(text, "training on") {
			readings++
		}
	}})
	if err != nil || readings != 12 {
		t.Errorf("%d trials read the data %d times, want 12 (%v)", len(trials), readings, err)
	}
}

func TestSettingsThatResolveAlikeAreOneTrial(t *testing.T) {
	plan := check(t, tiny(t, map[string][]any{"finetune.momentum": {0.5, 0.9}, "finetune.optimizer": {"adam", "sgd"}}))
	if len(plan.trials) != 4 || plan.String() != "trials: 3; stacks to pre-train: 1" {
		t.Errorf("%d settings give %v", len(plan.trials), plan)
	}
}

func TestLabelsKeepTheirText(t *testing.T) {
	labels, err := labelsOf("ignore", []any{[]any{"a, b", "c"}, []any{"a,b", "c"}, []any{"it's, d", "e"}})
	must(t, err)
	if want := []string{"['a, b','c']", "['a,b','c']", `["it's, d",'e']`}; !reflect.DeepEqual(labels, want) {
		t.Errorf("got %q", labels)
	}
}
