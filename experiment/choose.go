package experiment

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
)

// This file fills in what a recipe leaves open. docs/recipes.md states these rules, and docs/tables.md
// what they reach.

const (
	fewRows    = 5000 // below this, batches are small, so that an epoch still has enough steps
	smallBatch = 32
	usualBatch = 100
)

// resolve gives every key that bears on the run a value, and drops the others.
func (j *job) resolve() error {
	j.chooseMethod()
	j.dropUnused()
	if j.from == nil {
		j.chooseShape()
		if err := j.checkShape(); err != nil {
			return err
		}
		j.choosePretraining()
		if err := j.checkPretraining(); err != nil {
			return err
		}
	}
	switch j.recipe.method() {
	case backprop, autoencoder:
		j.chooseBackprop()
	case upDown:
		j.chooseUpDown()
	}
	j.tellChoices()
	j.recipe.fill(Recipe{"likelihood": false})
	return cmp.Or(j.checkFinetuning(), j.checkLikelihood())
}

// choose sets a key that the recipe leaves open, to a value that depends on the data. The user is told.
func (j *job) choose(key string, value any) {
	if !j.recipe.has(key) {
		j.recipe[key], j.chosen = value, append(j.chosen, key)
	}
}

func (j *job) tellChoices() {
	lines := map[string][]string{}
	for _, key := range j.chosen {
		table, _, dotted := strings.Cut(key, ".")
		if !dotted {
			table = ""
		}
		lines[table] = append(lines[table], key+"="+strings.NewReplacer(" ", "", "'", `"`).Replace(strings.Trim(spell(j.recipe[key]), "'")))
	}
	for _, table := range []string{"", "pretrain", "finetune"} {
		if len(lines[table]) > 0 {
			j.note("chosen (--set overrides): %s", strings.Join(lines[table], " "))
		}
	}
}

func (j *job) chooseMethod() {
	j.choose("finetune.method", either(j.schema.Task() == "", noTuning, backprop))
	if j.from == nil {
		j.recipe.fill(Recipe{"pretrain.join_labels": j.recipe.method() == upDown && j.schema.Task() == datasets.Classify})
	}
	if j.recipe.generative() && j.schema.Task() != "" && !j.joinsLabels() {
		j.note("the model will not predict the labels: that takes finetune.method=backprop, or a stack trained with pretrain.join_labels=true")
	}
}

// dropUnused lets one recipe serve with another method or fewer layers.
func (j *job) dropUnused() {
	r := j.recipe
	used := func(key string) bool {
		table, name, _ := strings.Cut(key, ".")
		switch {
		case layerTable.MatchString(key) && r.has("layers"):
			var layer int
			_, err := fmt.Sscanf(name, "layer.%d", &layer)
			return err == nil && layer <= r.depth()
		case key == "pretrain.gibbs_steps":
			return j.runsChains()
		case table != "finetune" || name == "method":
			return true
		case r.method() == upDown:
			return slices.Contains([]string{"epochs", "batch", "rate", "schedule", "momentum", "decay", "gibbs_steps"}, name) ||
				name == "discrimination" && j.joinsLabels()
		case name == "adversarial":
			return r.method() == backprop
		case name == "class_weights", name == "consistency", name == "confidence":
			return r.method() == backprop && j.schema.Task() == datasets.Classify
		case name == "momentum":
			return r.method() != noTuning && r.text("finetune.optimizer") == "sgd"
		}
		return r.method() != noTuning && name != "gibbs_steps" && name != "discrimination"
	}
	if unused := slices.DeleteFunc(r.keys(), used); len(unused) > 0 {
		j.note("not used with this method and these layers: %s", strings.Join(unused, ", "))
		j.recipe = r.without(unused...)
	}
}

// runsChains is false if every layer follows the exact gradient.
func (j *job) runsChains() bool {
	for layer := 1; layer <= j.recipe.depth(); layer++ {
		if !j.recipe.forLayer(layer).flag("pretrain.exact") {
			return true
		}
	}
	return j.recipe.depth() == 0 // until the layers are chosen
}

func (j *job) joinsLabels() bool {
	return j.recipe.flag("pretrain.join_labels") || j.from != nil && j.from.Stack.Top().Labelled
}

// generative says that the stack itself is the result, and not the start of a feed-forward net.
func (r Recipe) generative() bool { return r.method() == noTuning || r.method() == upDown }

func (j *job) chooseShape() {
	if r := j.recipe; j.schema.Kind == datasets.KindUnit && !r.has("visible") && r.holdsMeasurements(j.schema, j.train) {
		j.choose("sigma", 0.25)
	}
	j.choose("layers", j.usualWidths())
	j.dropUnused()
	r := j.recipe
	j.choose("visible", either(j.schema.Kind == datasets.KindReal || r.has("sigma"), "gaussian", "bernoulli"))
	if r.text("visible") == "gaussian" {
		if j.modelsMeasurements() {
			j.choose("sigma", sigmaFor(j.schema.Width()))
		}
		r.fill(Recipe{"sigma": 1.0})
	}

	binary := r.generative() || r.flag("pretrain.join_labels") || j.holdsImages() && r.text("visible") == "bernoulli"
	j.choose("hidden", []string{either(binary, "bernoulli", "relu")})
	if hidden := r.texts("hidden"); r.method() == autoencoder && len(hidden) == 1 && (r.depth() > 1 || slices.Contains(j.chosen, "hidden")) {
		r["hidden"] = append(slices.Repeat(hidden, r.depth()-1), "linear")
	}
}

// sigmaFor leaves most of a standardised column's variance for the hidden units to explain. Many columns
// with a small σ would saturate them, and freeze the chains.
func sigmaFor(features int) float64 {
	return min(max(math.Round(10*math.Sqrt(float64(features)/50))/10, 0.4), 1)
}

func (j *job) usualWidths() []int {
	r, features := j.recipe, j.schema.Width()
	switch images := j.holdsImages(); {
	case r.method() == autoencoder && images:
		return []int{500, 250, 30}
	case r.method() == autoencoder:
		return []int{128, max(min(features/2, 30), 1)}
	case j.predictsFromRealImages():
		return []int{500}
	case j.modelsMeasurements(), r.method() == noTuning && !r.flag("pretrain.join_labels"): // one RBM completes exactly
		return []int{either(images, 500, 128)}
	case images && j.train.Len() >= fewRows:
		return []int{500, 500, 1000}
	case images:
		return []int{500, 500}
	}
	return []int{128, 128}
}

// epochsFor shrinks slowly as rows grow, so that more data still means more steps.
func epochsFor(rows int, atThousandRows float64) int {
	return max(int(math.Round(atThousandRows/math.Cbrt(float64(max(rows, 30))/1000))), 1)
}

func validationFor(rows int) float64 {
	switch {
	case rows < 200: // a handful of rows stops training at random, and is better spent on learning
		return 0
	case rows < 1000:
		return 0.15
	}
	return 0.1
}

func batchFor(rows int) int { return either(rows < fewRows, smallBatch, usualBatch) }

// epochsForSteps gives a small table as many steps as its chains need to find the correlations.
func epochsForSteps(rows int) int {
	const steps, mostEpochs = 6000, 1000
	return min(steps*batchFor(rows)/rows, mostEpochs)
}

func (j *job) choosePretraining() {
	r, rows, measurements := j.recipe, j.train.Len(), j.modelsMeasurements()
	epochs := epochsFor(rows, either(r.generative(), 80, either(j.predictsFromRealImages(), 38.0, 20)))
	if measurements {
		epochs = max(epochs, epochsForSteps(rows))
	}
	if j.runsChains() {
		if measurements {
			j.choose("pretrain.gibbs_steps", 3)
		}
		r.fill(Recipe{"pretrain.gibbs_steps": 1})
	}
	j.choose("pretrain.epochs", epochs)
	j.choose("pretrain.batch", batchFor(rows))
	// CD-1 gives good features but a poor density, which shows in samples and completions. Sparse rows
	// have no gaps to complete, and persistent chains leave their features nearly alike.
	j.choose("pretrain.persistent", measurements || r.generative() && !r.flag("pretrain.join_labels") && !j.holdsSparseRows())
	r.fill(Recipe{
		"pretrain.warm_momentum": 0.5, "pretrain.warm_epochs": 5,
		"pretrain.centered": false, "pretrain.sparsity": 0.0, "pretrain.sparsity_cost": 1.0,
		"pretrain.exact": false, "pretrain.turn_over": false, "pretrain.pass_draws": false,
	})

	if top := r.depth(); r.method() == autoencoder && r.hiddenUnits(top).Name == "linear" && r.number("pretrain.rate") > layers.Linear().Rate {
		j.choose(layerPrefix(top)+"rate", layers.Linear().Rate) // a rate meant for binary units would blow up the code layer
	}
	j.chooseByLayer("rate", usualRate)
	j.chooseByLayer("schedule", func(usual pretrain.Settings, _, _ layers.Layer) any {
		return either(usual.Persistent, "linear", "constant")
	})
	j.chooseByLayer("sample_visible", func(usual pretrain.Settings, _, _ layers.Layer) any {
		return usual.Reconstruction != pretrain.MeanField
	})
	j.chooseByLayer("momentum", func(usual pretrain.Settings, _, _ layers.Layer) any { return usual.Momentum })
	j.chooseByLayer("decay", func(usual pretrain.Settings, _, _ layers.Layer) any { return usual.Decay })
}

// withDefaults fills settings in as package pretrain would.
func withDefaults(s pretrain.Settings, visible, hidden layers.Layer) pretrain.Settings {
	s, _ = s.Resolved(visible, hidden) // they were checked with their keys
	return s
}

func learnsNoise(u layers.Units) bool { return u.LearnOwn }

// usualRate is the units' safe rate, which suits large RBMs. A small one with continuous units
// on only one side takes a multiple of it, or it would hardly leave its start.
func usualRate(usual pretrain.Settings, visible, hidden layers.Layer) any {
	const largeWeights, mostFactor = 4096, 5
	rate := withDefaults(pretrain.Settings{}, visible, hidden).Rate
	if visible.Has(layers.Units.Continuous) != hidden.Has(layers.Units.Continuous) {
		rate *= float64(min(max(largeWeights/(visible.Width()*hidden.Width()), 1), mostFactor))
	}
	return max(rate, usual.Rate)
}

// chooseByLayer gives an open key of "pretrain" the first layer's value, and overrides it for layers that differ.
func (j *job) chooseByLayer(name string, rule func(usual pretrain.Settings, visible, hidden layers.Layer) any) {
	r, key := j.recipe, "pretrain."+name
	if r.has(key) {
		return
	}
	for layer := 1; layer <= r.depth(); layer++ {
		visible, hidden := j.sides(layer)
		own := r.forLayer(layer)
		given := pretrain.Settings{Persistent: own.flag("pretrain.persistent"), Momentum: own.number("pretrain.momentum")}
		value := rule(withDefaults(given, visible, hidden), visible, hidden)
		if j.choose(key, value); value != r[key] {
			j.choose(layerPrefix(layer)+name, value)
		}
	}
}

func (j *job) chooseBackprop() {
	r, rows := j.recipe, j.train.Len()
	if r.method() == backprop {
		r.fill(Recipe{"finetune.adversarial": 0.0})
		if r.number("finetune.consistency")+r.number("finetune.confidence") == 0 {
			rows = j.train.Labelled().Len()
		}
	}
	classifies := r.method() == backprop && j.schema.Task() == datasets.Classify
	r.fill(Recipe{"finetune.optimizer": "adam", "finetune.schedule": "cosine", "finetune.frozen": 0})
	sgd := r.text("finetune.optimizer") == "sgd"

	j.choose("finetune.epochs", epochsFor(rows, either(j.predictsFromRealImages(), 100.0, 50)))
	j.choose("finetune.batch", batchFor(rows))
	j.choose("finetune.rate", either(sgd, either(classifies && j.holdsImages(), 0.1, 0.01), either(j.predictsFromRealImages(), 0.001, 0.002)))
	inputDropout, dropout, decay := j.usualRestraint(rows)
	j.choose("finetune.input_dropout", inputDropout)
	j.choose("finetune.dropout", dropout)
	j.choose("finetune.decay", either(sgd, 0, decay)) // SGD's decay is on another scale than Adam's
	if j.validation != nil {
		j.choose("finetune.patience", max(10, r.whole("finetune.epochs")/2))
	}
	if sgd {
		r.fill(Recipe{"finetune.momentum": 0.9})
	}
	if classifies {
		r.fill(Recipe{"finetune.class_weights": "none", "finetune.consistency": 0.0, "finetune.confidence": 0.0})
	}
}

// usualRestraint keeps a net from learning its rows by heart. Decay stands for a prior, and so fades as rows grow.
func (j *job) usualRestraint(rows int) (inputDropout, dropout, decay float64) {
	fading := math.Floor(100*min(1000/float64(rows), 1)) / 100
	switch {
	case j.recipe.method() == autoencoder:
		return 0, 0, 0
	case j.schema.Task() == datasets.Regress:
		return 0, either(rows < fewRows, 0.1, 0), fading
	case j.holdsImages():
		return either(j.predictsFromRealImages(), 0.1, 0.2), 0.3, 0
	}
	return either(rows < fewRows && j.schema.Width() >= 8, 0.05, 0), 0.2, fading / 2
}

func (j *job) chooseUpDown() {
	r, rate, measurements := j.recipe, math.Inf(1), j.modelsMeasurements()
	r.fill(Recipe{"finetune.schedule": "linear", "finetune.momentum": 0.5, "finetune.decay": 0.0, "finetune.gibbs_steps": []int{3}})
	for layer := 1; layer <= j.depth(); layer++ {
		visible, hidden := j.sides(layer)
		rate = min(rate, withDefaults(pretrain.Settings{Persistent: measurements, Momentum: r.number("finetune.momentum")}, visible, hidden).Rate)
	}
	j.choose("finetune.epochs", epochsFor(j.train.Len(), 40))
	j.choose("finetune.batch", batchFor(j.train.Len()))
	j.choose("finetune.rate", rate)
	if j.joinsLabels() {
		j.choose("finetune.discrimination", either(measurements, 10.0, 0))
	}
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
