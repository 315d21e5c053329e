package experiment

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/evaluate"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
)

// This file refuses keys that are each in range, but do not fit one another or the data.

// mostWeights is 8 GiB as float32, before the solver's copies.
const mostWeights = 1<<31 - 1

func (j *job) checkShape() error {
	r, unbounded := j.recipe, j.schema.Kind == datasets.KindReal
	weights, below := 0.0, j.schema.Width()
	for _, width := range r.wholes("layers") {
		weights, below = weights+float64(below)*float64(width), width
	}
	switch hidden := r.texts("hidden"); {
	case len(hidden) != 1 && len(hidden) != r.depth():
		return fmt.Errorf("hidden has %d names, but layers has %d widths; give one name, or one for each layer", len(hidden), r.depth())
	case weights > mostWeights:
		return fmt.Errorf("layers is %s, which makes %.3g weights; the most is %d", spell(r["layers"]), weights, mostWeights)
	case r.has("sigma") && r.text("visible") != "gaussian":
		return fmt.Errorf("sigma is for Gaussian units, but visible is %q; --set sigma=auto, or visible=gaussian", r.text("visible"))
	case unbounded && r.text("visible") == "bernoulli":
		return errors.New(`visible is "bernoulli", but the scaled data is not within 0 to 1; --set scaling=unit, or visible=gaussian`)
	case unbounded && r.text("scaling") == "none" && j.holdsLargeValues():
		return errors.New(`scaling is "none", but many values lie far from 0, which would saturate the hidden units; --set scaling=standard`)
	case unbounded && r.text("binarize") == "sample":
		return errors.New(`binarize is "sample", but the scaled data is not within 0 to 1; --set scaling=unit`)
	}
	return nil
}

func (j *job) checkPretraining() error {
	r, mirrored := j.recipe, false
	joined := r.flag("pretrain.join_labels")
	if joined && j.schema.Task() != datasets.Classify {
		return errors.New("pretrain.join_labels needs classes; name their column with --label")
	}
	for layer := 1; layer <= r.depth(); layer++ {
		visible, hidden := j.sides(layer)
		if visible.Has(learnsNoise) && !r.forLayer(layer).flag("pretrain.sample_visible") {
			return errors.New("pretrain.sample_visible is false, but a learned σ needs draws; set it to true")
		}
		if _, err := (pretrain.Settings{Exact: r.forLayer(layer).flag("pretrain.exact")}).Resolved(visible, hidden); err != nil {
			return fmt.Errorf("pretrain.exact, layer %d: %w", layer, err)
		}
		turns := false
		if layer > 1 && (layer < r.depth() || !joined) {
			twoBelow, _ := j.sides(layer - 1)
			turns = twoBelow.String() == hidden.String()
		}
		if key := layerPrefix(layer) + "turn_over"; r.flag(key) && !turns {
			return fmt.Errorf("%s needs the layer to be as wide as the one two below it, with the same units", key)
		}
		mirrored = mirrored || turns
	}
	if r.flag("pretrain.turn_over") && !mirrored {
		return errors.New("pretrain.turn_over needs one of layers to be as wide as the layer two below it, with the same units")
	}
	return nil
}

func (j *job) checkFinetuning() error {
	r := j.recipe
	netDepth := either(r.method() == autoencoder, 2*j.depth(), j.depth()+1)
	frozen, rates, weights := r.whole("finetune.frozen"), r.numbers("finetune.layer_rates"), r.numbers("finetune.class_weights")
	switch {
	case r.method() == backprop && j.schema.Task() == "":
		return errors.New(`finetune.method is "backprop", which needs labels; name their column with --label, or --set finetune.method=none`)
	case r.number("finetune.consistency") > 0 && r.number("finetune.input_dropout")+r.number("finetune.dropout") == 0:
		return errors.New("finetune.consistency starts its search from the noise of dropout; make finetune.input_dropout or finetune.dropout above 0")
	case frozen >= netDepth:
		return fmt.Errorf("finetune.frozen is %d, which leaves none of the net's %d layers to train", frozen, netDepth)
	case rates != nil && len(rates) != netDepth:
		return fmt.Errorf("finetune.layer_rates has %d numbers, but the net has %d layers, its output layer included", len(rates), netDepth)
	case rates != nil && slices.Max(rates[frozen:]) == 0:
		return errors.New("finetune.layer_rates leaves no layer to train; make one above 0")
	case weights != nil && len(weights) != len(j.schema.Classes):
		return fmt.Errorf("finetune.class_weights has %d numbers, but there are %d classes", len(weights), len(j.schema.Classes))
	case weights != nil && slices.Max(weights) == 0:
		return errors.New("finetune.class_weights are all 0; make one above 0")
	}
	return nil
}

// checkLikelihood asks of a blank stack what measuring will ask of the trained one.
func (j *job) checkLikelihood() (err error) {
	if !j.recipe.flag("likelihood") {
		return nil
	}
	blank := make(layers.Stack, j.depth())
	for i := range blank {
		visible, hidden := j.sides(i + 1)
		if blank[i], err = layers.NewRBM(visible, hidden, 0, 0); err != nil {
			return err
		}
	}
	if err := evaluate.HasLikelihood(blank); err != nil {
		return fmt.Errorf("likelihood is true, but %w", err)
	}
	return nil
}
