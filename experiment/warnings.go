package experiment

import (
	"fmt"
	"slices"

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

// warnOfBaselines speaks up when a constant answer would do as well as the net.
func (r *Result) warnOfBaselines() {
	const advice = "check the label and the columns in use, or try more finetune.epochs, another finetune.rate, or other layers"
	c, kind := r.Classification, r.Model.Kind()
	switch rebuilt, mean := r.Figures["reconstruction_error"], r.Figures["baseline_reconstruction_error"]; {
	case c != nil && (c.Error < barelyBetter*c.BaselineError || c.BaselineError == 0 || c.BalancedAccuracy >= usefulScore):
	case c != nil && c.Ranking != nil && c.Ranking.ROCAUC >= usefulScore:
		r.warn("the net ranks the rows usefully (ROC-AUC %.3f), but errs no less than always naming the commonest class; "+
			"set your own threshold on its probabilities, or move it with finetune.class_weights", c.Ranking.ROCAUC)
	case c != nil:
		r.warn("the net does no better than always naming the commonest class (%.1f%% error against %.1f%%); %s", 100*c.Error, 100*c.BaselineError, advice)
	case r.Regression != nil && r.Regression.Overall.R2 <= 1-barelyBetter*barelyBetter:
		r.warn("the net does no better than always giving the mean (R² %.3f); %s", r.Regression.Overall.R2, advice)
	case (kind == model.Features || kind == model.Autoencoder) && mean > 0 && rebuilt >= barelyBetter*mean:
		r.warn("the net reconstructs no better than always giving the mean row (%.4g against %.4g); "+
			"try more pretrain.epochs, or another pretrain.rate or scaling", rebuilt, mean)
	}
}

// warnOfIdleUnits names the lowest layer whose units are dead or saturated.
func (r *Result) warnOfIdleUnits(train datasets.Rows) error {
	rows := batch.Sample(train, probedRows)
	for layer := 1; layer <= len(r.Model.Stack); layer++ {
		activity, err := r.Model.Transform(rows, layer)
		if err != nil {
			return err
		}
		if idle := idleUnits(activity); float64(idle) > mostIdle*float64(activity.Width()) {
			r.warn("%d of the %d units of layer %d are dead, saturated or untrained: they hardly change from row to row; "+
				"try a lower pretrain.rate or finetune.rate, more pretrain.epochs, or scaling=standard", idle, activity.Width(), layer)
			return nil
		}
	}
	return nil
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
