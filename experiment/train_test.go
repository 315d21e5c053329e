package experiment

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dbn/dbn/model"
)

var kindsOfRun = []struct {
	name   string
	change Recipe
	kind   model.Kind
	figure string
}{
	{"classifier", Recipe{"pretrain.centered": true}, model.Classifier, "test_error"},
	{"regressor", Recipe{"label": []string{"price", "age"}, "finetune.optimizer": "sgd"}, model.Regressor, "test_rmse"},
	{"semi-supervised", Recipe{"labels": 20, "finetune.consistency": 1, "finetune.confidence": 0.1, "finetune.adversarial": 0.1}, model.Classifier, "test_error"},
	{"density", Recipe{"label": nil, "layers": 3, "pretrain.exact": true, "likelihood": true}, model.Features, "validation_log_likelihood"},
	{"autoencoder", Recipe{"finetune.method": "autoencoder"}, model.Autoencoder, "reconstruction_error"},
	{"up-down", Recipe{"finetune.method": "up-down", "finetune.gibbs_steps": []int{1, 2}}, model.Classifier, "test_error"},
	{"joined", Recipe{"finetune.method": "none", "pretrain.join_labels": true}, model.Classifier, "test_error"},
	{"unlabelled", Recipe{"label": nil}, model.Features, "reconstruction_error"},
}

func TestResolvedRecipeGivesTheSameModel(t *testing.T) {
	for _, run := range kindsOfRun {
		t.Run(run.name, func(t *testing.T) {
			j, err := prepare(t.Context(), pets(t, run.change), Options{})
			if err != nil {
				t.Fatal(err)
			}
			resolved, err := parseRecipe(j.recipe.String())
			if err != nil {
				t.Fatal(err)
			}
			first, second := mustTrain(t, pets(t, run.change), Options{}), mustTrain(t, resolved, Options{})
			if _, ok := first.Figures[run.figure]; !ok || first.Model.Kind() != run.kind {
				t.Errorf("want a %s with %s, got %v with\n%v", run.kind, run.figure, first.Model, first)
			}
			if modelBytes(t, first) != modelBytes(t, second) {
				t.Errorf("the models differ:\n%s\n%s", first.Recipe, second.Recipe)
			}
		})
	}
}

func TestThreadsDoNotChangeTheModel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	r, models := pets(t, Recipe{"layers": []int{200, 200}, "pretrain.epochs": 1, "finetune.epochs": 1, "finetune.batch": 64}), map[string]bool{}
	for _, threads := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(threads)
		models[modelBytes(t, mustTrain(t, r, Options{}))] = true
	}
	if len(models) != 1 {
		t.Errorf("there are %d different models", len(models))
	}
}

// A 0 must not be taken for the default, and no key may be lost on its way to the trainers.
func TestEachKeyChangesTheWeights(t *testing.T) {
	weights := func(r Recipe) string {
		m := mustTrain(t, r, Options{}).Model
		hash := weightsHash(m.Generative())
		for _, layer := range m.Net {
			hash = digest(hash, string(layer.Weights.Raw))
		}
		return hash
	}
	for base, changes := range map[string]string{
		"finetune.method=none scaling=unit layers=[4,6] pretrain.warm_epochs=1 pretrain.sparsity=0.1 pretrain.persistent=false": `
			seed=2 split_seed=1 binarize=sample binarize=threshold visible=gaussian sigma=0.5 hidden=stepped
			pretrain.epochs=0 pretrain.batch=7 pretrain.rate=0.01 pretrain.schedule=cosine pretrain.decay=0 pretrain.momentum=0
			pretrain.warm_momentum=0 pretrain.warm_epochs=0 pretrain.gibbs_steps=2 pretrain.persistent=true pretrain.centered=true
			pretrain.sample_visible=false pretrain.sparsity=0 pretrain.sparsity_cost=2 pretrain.pass_draws=true pretrain.layer.2.epochs=1`,
		"finetune.method=none ignore=coat scaling=unit layers=[5,4]": "pretrain.turn_over=true",
		"finetune.optimizer=sgd labels=31": `
			labels=40 finetune.epochs=0 finetune.batch=7 finetune.optimizer=adam finetune.rate=0.02 finetune.schedule=constant
			finetune.momentum=0 finetune.decay=0.1 finetune.input_dropout=0.3 finetune.dropout=0 finetune.frozen=1
			finetune.layer_rates=[1,2,1] finetune.class_weights=[1,3] finetune.class_weights=balanced`,
		"finetune.method=up-down": `
			finetune.epochs=0 finetune.batch=7 finetune.rate=0.002 finetune.schedule=constant finetune.momentum=0 finetune.decay=0.1
			finetune.gibbs_steps=[1,2] finetune.discrimination=2`,
	} {
		seen := map[string]string{}
		for _, change := range append(strings.Fields(changes), "") {
			r := pets(t)
			for _, assignment := range strings.Fields(base + " " + change) {
				if err := r.Set(assignment); err != nil {
					t.Fatal(err)
				}
			}
			hash := weights(r)
			if other, ok := seen[hash]; ok {
				t.Errorf("with %s, %q gives the same weights as %q", base, change, other)
			}
			seen[hash] = change
		}
	}
}

func TestUnitsFollowTheColumnsAndTheMethod(t *testing.T) {
	stack := mustTrain(t, pets(t, Recipe{"finetune.method": "autoencoder"}), Options{}).Model.Stack
	got := []string{stack[0].Visible[0].Units.Name, stack[0].Visible[1].Units.Name, stack[0].Hidden[0].Units.Name, stack[1].Hidden[0].Units.Name}
	if want := []string{"gaussian", "softmax", "relu", "linear"}; !slices.Equal(got, want) {
		t.Errorf("the units are %v, want %v", got, want)
	}
}

func TestValidationLabelsCountWithinTheBudget(t *testing.T) {
	f := mustTrain(t, pets(t, Recipe{"labels": 20}), Options{}).Figures
	if f["labelled_train_rows"] != 16 || f["validation_rows"] != 4 || f["train_rows"] != 76 {
		t.Errorf("got %v", f)
	}
}

func TestLearningAndItsWarnings(t *testing.T) {
	longer := Recipe{"finetune.epochs": 30, "finetune.rate": 0.02, "finetune.dropout": 0}
	if r := mustTrain(t, pets(t, longer), Options{}); r.Figures["test_error"] > 0 || r.Warnings != nil {
		t.Errorf("two tight clusters:\n%v", r)
	}
	if r := mustTrain(t, pets(t, longer, Recipe{"label": "price"}), Options{}); r.Figures["test_rmse"] > 400 || r.Figures["baseline_rmse"] < 1000 {
		t.Errorf("targets near 200,000:\n%v", r)
	}
	for words, change := range map[string]Recipe{
		"commonest class": {"data": writeFile(t, append([]string{"x,kind"}, slices.Repeat([]string{"5,a", "5,b"}, 20)...)...)},
		"giving the mean": {"label": "age"},
		"dead, saturated": {"label": nil, "hidden": "bernoulli", "pretrain.rate": 1e-9},
	} {
		if r := mustTrain(t, pets(t, change), Options{}); !strings.Contains(fmt.Sprint(r.Warnings), words) {
			t.Errorf("want a warning with %q, got\n%v", words, r)
		}
	}
	_, err := Train(t.Context(), pets(t, Recipe{"pretrain.rate": 100}), Options{})
	wantError(t, err, "--set pretrain.rate")
}

func TestFromKeepsTheStackAndItsSplit(t *testing.T) {
	dir, r := t.TempDir(), pets(t)
	first := mustTrain(t, changed(r, Recipe{"label": nil, "ignore": "kind", "split_seed": 5}), Options{Dir: dir})
	second := mustTrain(t, changed(r, Recipe{"from": dir, "labels": 20}), Options{})
	if weightsHash(second.Model.Stack) != weightsHash(first.Model.Stack) || second.Model.Kind() != model.Classifier {
		t.Errorf("got %v, on another stack", second.Model)
	}
	if a, b := first.Figures, second.Figures; a["reconstruction_error"] != b["reconstruction_error"] || b["validation_rows"] != 4 {
		t.Errorf("the held-out rows moved:\n%v\n%v", first, second)
	}
	again, err := Evaluate(t.Context(), second.Model, r.text("data"), EvaluateSettings{})
	if err != nil || again.Figures["test_log_loss"] != second.Figures["test_log_loss"] {
		t.Errorf("evaluated as %v, %v", again, err)
	}

	for words, change := range map[string]Recipe{"split_seed is 1": {"split_seed": 1}, "as an input": {"label": "coat"}} {
		_, err := Train(t.Context(), changed(r, Recipe{"from": dir}, change), Options{})
		wantError(t, err, words)
	}
}
