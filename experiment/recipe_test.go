package experiment

import (
	"os"
	"reflect"
	"strings"
	"testing"
)

func TestSetAndRoundTrip(t *testing.T) {
	r := Recipe{"pretrain.rate": 0.3}
	for _, assignment := range []string{
		"layers=[500, 30]", "finetune.method=up-down", "label=3", "data=2024", "hidden=relu", "pretrain.momentum=0",
		"pretrain.layer.2.rate=1e-3", "pretrain.rate=auto", `use=["it's", "a,b"]`, "finetune.class_weights=[1, 2.5]",
	} {
		if err := r.Set(assignment); err != nil {
			t.Fatal(err)
		}
	}
	want := Recipe{
		"layers": []int{500, 30}, "finetune.method": "up-down", "label": []string{"3"}, "data": "2024", "hidden": []string{"relu"},
		"pretrain.momentum": 0.0, "pretrain.layer.2.rate": 0.001, "use": []string{"it's", "a,b"}, "finetune.class_weights": []float64{1, 2.5},
	}
	if !reflect.DeepEqual(r, want) {
		t.Errorf("got\n%v\nwant\n%v", r, want)
	}
	if again, err := ReadRecipe(writeFile(t, r.String())); err != nil || !reflect.DeepEqual(again, want) {
		t.Errorf("read back as %v, %v", again, err)
	}
}

func TestBadKeysAndValues(t *testing.T) {
	for assignment, words := range map[string]string{
		"layer=[5]":                         "did you mean layers?",
		"epochs=3":                          "finetune.epochs or pretrain.epochs",
		"pretrain.dropout=0.5":              "did you mean finetune.dropout?",
		"pretrain.layer.2.rat=1":            "did you mean pretrain.layer.2.rate?",
		"pretrain.layer.1.join_labels=true": "cannot be set for one layer",
		"pretrain.epochs=-1":                "pretrain.epochs is -1",
		"pretrain.epochs=2.5":               "whole number",
		"pretrain.rate=nan":                 "above 0",
		"finetune.dropout=1":                "below 1",
		"finetune.optimizer=lbfgs":          `"adam" or "sgd"`,
		"layers=[]":                         "layers is []",
		"layers=[5,0]":                      "layers is [5, 0]",
		"hidden=softmax":                    `"relu"`,
		"layers":                            "KEY=VALUE",
	} {
		wantError(t, Recipe{}.Set(assignment), words)
	}
	_, err := ReadRecipe(writeFile(t, "seed = 1", "a,b,c"))
	wantError(t, err, "line 2")
}

func TestSettingsThatDoNotFit(t *testing.T) {
	for words, change := range map[string]Recipe{
		"hidden has 3 names":                 {"hidden": []string{"relu", "relu", "relu"}},
		"scaling=unit":                       {"visible": "bernoulli"},
		"scaling=standard":                   {"scaling": "none"},
		"binarize is":                        {"binarize": "sample"},
		"sigma is for":                       {"sigma": 2, "visible": "learned-gaussian"},
		"pretrain.sample_visible is false":   {"visible": "learned-gaussian", "pretrain.sample_visible": false},
		"pretrain.turn_over needs":           {"pretrain.turn_over": true},
		"pretrain.join_labels needs":         {"pretrain.join_labels": true, "label": "price"},
		"needs labels":                       {"finetune.method": "backprop", "label": nil},
		"finetune.frozen is 3":               {"finetune.frozen": 3},
		"finetune.layer_rates leaves":        {"finetune.layer_rates": []int{1, 0, 0}, "finetune.frozen": 1},
		"finetune.class_weights has 3":       {"finetune.class_weights": []int{1, 2, 3}},
		"finetune.consistency starts":        {"finetune.consistency": 1, "finetune.dropout": 0, "finetune.input_dropout": 0},
		"pretrain.exact, layer 1":            {"pretrain.exact": true},
		"likelihood is true, but":            {"likelihood": true},
		"labels is 1000":                     {"labels": 1000},
		"weights; the most":                  {"layers": []int{1 << 20, 1 << 20}},
		"pretrain.batch is 0; it must be a ": {"pretrain.batch": 0},
	} {
		_, err := prepare(t.Context(), pets(t, change), Options{})
		wantError(t, err, words)
	}
}

func TestBuiltInRecipesResolve(t *testing.T) {
	for _, name := range BuiltInRecipes() {
		r, err := ReadRecipe(name)
		if err == nil {
			_, err = prepare(t.Context(), changed(r, Recipe{"data": "mnist-sample"}), Options{})
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/recipes.md")
	if err != nil {
		t.Fatal(err)
	}
	for key := range kinds {
		if !strings.Contains(string(page), "`"+key+"`") {
			t.Errorf("docs/recipes.md lacks %s", key)
		}
	}
}

func TestEpochsShrinkAsRowsGrow(t *testing.T) {
	few, many, most := epochsFor(1000, 50), epochsFor(60_000, 50), epochsFor(5_000_000, 50)
	if few <= many || many <= most || most < 1 {
		t.Errorf("epochs are %d, %d and %d", few, many, most)
	}
}
