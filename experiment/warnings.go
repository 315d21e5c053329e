package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/model"
)

const (
	barelyBetter = 0.98 // than a baseline's error
	usefulScore  = 0.7  // of ROC-AUC or balanced accuracy
	leastSwing   = 0.01 // of a unit that tells rows apart
	mostIdle     = 0.9  // the share of a layer's units
)

func (r *Result) warn(format string, values ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, values...))
}

// lastPhase is the table of keys that had the last word on the weights.
func (r Recipe) lastPhase() string { return either(r.method() == noTuning, "pretrain", "finetune") }

// warnOfBaselines speaks up when a constant answer would do as well as the net.
func (r *Result) warnOfBaselines() {
	recipe, _ := parseRecipe(r.Recipe) // a damaged one only makes the advice vaguer
	advice := fmt.Sprintf("check the label and the columns in use, or try more %[1]s.epochs, another %[1]s.rate, or other layers", recipe.lastPhase())
	costs := recipe.costAdvice()
	advice += costs
	c, kind := r.Classification, r.Model.Kind()
	switch rebuilt, mean := r.Figures["reconstruction_error"], r.Figures["baseline_reconstruction_error"]; {
	case c != nil && (c.Error < barelyBetter*c.BaselineError || c.BaselineError == 0 || c.BalancedAccuracy >= usefulScore):
	case c != nil && c.Ranking != nil && c.Ranking.ROCAUC >= usefulScore:
		r.warn("the net ranks the rows usefully (ROC-AUC %.3f), but errs no less than always naming the commonest class; "+
			"set your own threshold on its probabilities%s%s",
			c.Ranking.ROCAUC, either(recipe.text("finetune.class_weights") == "none", ", or move it with finetune.class_weights", ""), costs)
	case c != nil:
		r.warn("the net does no better than always naming the commonest class (%.1f%% error against %.1f%%); %s", 100*c.Error, 100*c.BaselineError, advice)
	case r.Regression != nil && r.Regression.Overall.R2 <= 1-barelyBetter*barelyBetter:
		r.warn("the net does no better than always giving the mean (R² %.3f); %s", r.Regression.Overall.R2, advice)
	case (kind == model.Features || kind == model.Autoencoder) && mean > 0 && rebuilt >= barelyBetter*mean:
		r.warn("the net reconstructs no better than always giving the mean row (%.4g against %.4g); "+
			"the columns may be unrelated, or try more %[3]s.epochs or another %[3]s.rate", rebuilt, mean, recipe.lastPhase())
	}
}

// costAdvice names the costs in use that can erase a class.
func (r Recipe) costAdvice() (advice string) {
	for _, key := range []string{"finetune.adversarial", "finetune.consistency", "finetune.confidence"} {
		if r.number(key) > 0 {
			advice += fmt.Sprintf("; %s=%v may be too high for this data", key, r.number(key))
		}
	}
	return advice
}

// warnOfIdleUnits names the lowest layer whose units are dead or saturated.
func (r *Result) warnOfIdleUnits(train datasets.Rows, recipe Recipe) error {
	rows := batch.Sample(train, probedRows)
	for layer := 1; layer <= len(r.Model.Stack); layer++ {
		activity, err := r.Model.Transform(rows, layer)
		if err != nil {
			return err
		}
		if idle := idleUnits(activity); float64(idle) > mostIdle*float64(activity.Width()) {
			r.warn("%d of the %d units of layer %d are dead, saturated or untrained: they hardly change from row to row; try %s",
				idle, activity.Width(), layer, strings.Join(recipe.curesForIdleUnits(layer), ", or "))
			return nil
		}
	}
	return nil
}

func (r Recipe) curesForIdleUnits(layer int) (cures []string) {
	if !r.has("from") {
		cures = append(cures, "another pretrain.rate", "more pretrain.epochs")
	}
	if r.method() != noTuning {
		cures = append(cures, "a lower finetune.rate")
	}
	switch {
	case r.has("from"):
		cures = append(cures, "another stack")
	case layer > 1:
		cures = append(cures, "fewer layers")
	case r.text("scaling") != string(datasets.ScaleStandard):
		cures = append(cures, "scaling=standard")
	}
	return cures
}

func idleUnits(activity datasets.Matrix) (idle int) {
	least, most := slices.Clone(activity.Row(0)), slices.Clone(activity.Row(0))
	for row := range activity.Len() {
		for unit, x := range activity.Row(row) {
			least[unit], most[unit] = min(least[unit], x), max(most[unit], x)
		}
	}
	for unit := range least {
		if most[unit]-least[unit] < leastSwing {
			idle++
		}
	}
	return idle
}
