package experiment

import (
	"cmp"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
	"github.com/dbn/dbn/train"
)

// This file translates a resolved recipe into the settings of the packages that do the work.

// exactly keeps a recipe's 0 from being taken for "the default".
func exactly[T int | float64](value T) T { return cmp.Or(value, train.Zero) }

func (r Recipe) seed() uint64 { return uint64(r.whole("seed")) }

func (r Recipe) method() string { return r.text("finetune.method") }

func (r Recipe) depth() int { return len(r.wholes("layers")) }

func (r Recipe) openSettings(cache datasets.Cache) datasets.OpenSettings {
	settings := datasets.OpenSettings{
		Labels:   r.texts("label"),
		Ignore:   r.texts("ignore"),
		Task:     datasets.Task(r.text("task")),
		Encoding: r.text("encoding"),
		Decimal:  r.text("decimal"),
		Cache:    cache,
	}
	if r.has("header") {
		settings.Header = new(r.flag("header"))
	}
	return settings
}

func (r Recipe) fitSettings() datasets.FitSettings {
	return datasets.FitSettings{
		Scaling:     datasets.Scaling(r.text("scaling")),
		Threshold:   r.text("binarize") == "threshold",
		Use:         r.texts("use"),
		Categorical: r.texts("categorical"),
	}
}

// visibleLayer has a softmax group for each category column, beside the units of the numbers.
func (r Recipe) visibleLayer(schema *datasets.Schema) layers.Layer {
	numbers, _ := layers.UnitsNamed(r.text("visible")) // the name was checked with its key
	if r.has("sigma") {
		numbers = layers.Gaussian(r.number("sigma"))
	}
	return numbers.For(schema)
}

func (r Recipe) hiddenUnits(layer int) layers.Units {
	names := r.texts("hidden")
	units, _ := layers.UnitsNamed(names[min(layer, len(names))-1])
	return units
}

func (r Recipe) pretrainSettings(d *data, callbacks []train.Callback) pretrain.Settings {
	settings := pretrain.Settings{
		Visible:   r.visibleLayer(d.schema),
		Labels:    r.flag("pretrain.join_labels"),
		DrawData:  r.text("binarize") == "sample",
		Seed:      r.seed(),
		Callbacks: callbacks,
		ForLayer:  r.setLayer,
	}
	if d.validation != nil {
		settings.Validation = d.validation
	}
	return settings
}

func (r Recipe) setLayer(layer int, s *pretrain.Settings) {
	r = r.forLayer(layer)
	s.Hidden = r.hiddenUnits(layer)
	s.Epochs = exactly(r.whole("pretrain.epochs"))
	s.Batch = r.whole("pretrain.batch")
	s.Rate = r.number("pretrain.rate")
	s.Schedule = schedules[r.text("pretrain.schedule")]
	s.Decay = exactly(r.number("pretrain.decay"))
	s.Momentum = exactly(r.number("pretrain.momentum"))
	s.WarmMomentum = exactly(r.number("pretrain.warm_momentum"))
	s.WarmEpochs = exactly(r.whole("pretrain.warm_epochs"))
	s.GibbsSteps = r.whole("pretrain.gibbs_steps")
	s.Persistent = r.flag("pretrain.persistent")
	s.Exact = r.flag("pretrain.exact")
	s.Centered = r.flag("pretrain.centered")
	s.Sparsity = r.number("pretrain.sparsity")
	s.SparsityCost = exactly(r.number("pretrain.sparsity_cost"))
	s.TurnOver = r.flag("pretrain.turn_over")
	s.PassDraws = r.flag("pretrain.pass_draws")
	if s.Reconstruction = pretrain.MeanField; r.flag("pretrain.sample_visible") {
		s.Reconstruction = pretrain.Sampled
	}
}

func (r Recipe) backpropSettings(d *data, callbacks []train.Callback) finetune.Settings {
	settings := finetune.Settings{
		Epochs:       exactly(r.whole("finetune.epochs")),
		Batch:        r.whole("finetune.batch"),
		Rate:         r.number("finetune.rate"),
		Schedule:     schedules[r.text("finetune.schedule")],
		Momentum:     exactly(r.number("finetune.momentum")),
		Decay:        r.number("finetune.decay"),
		InputDropout: r.number("finetune.input_dropout"),
		Dropout:      r.number("finetune.dropout"),
		Adversarial:  r.number("finetune.adversarial"),
		Consistency:  r.number("finetune.consistency"),
		Confidence:   r.number("finetune.confidence"),
		Frozen:       r.whole("finetune.frozen"),
		LayerRates:   r.numbers("finetune.layer_rates"),
		ClassWeights: r.numbers("finetune.class_weights"),
		Patience:     r.whole("finetune.patience"),
		Validation:   d.validation,
		Seed:         r.seed(),
		Callbacks:    callbacks,
	}
	if r.text("finetune.optimizer") == "sgd" {
		settings.Optimizer = finetune.SGD
	}
	if r.text("finetune.class_weights") == "balanced" {
		settings.ClassWeights = balancedWeights(d.train)
	}
	return settings
}

func (r Recipe) upDownSettings(d *data, callbacks []train.Callback) finetune.UpDownSettings {
	return finetune.UpDownSettings{
		Epochs:         exactly(r.whole("finetune.epochs")),
		Batch:          r.whole("finetune.batch"),
		Rate:           r.number("finetune.rate"),
		Schedule:       schedules[r.text("finetune.schedule")],
		Momentum:       exactly(r.number("finetune.momentum")),
		Decay:          r.number("finetune.decay"),
		GibbsSteps:     r.wholes("finetune.gibbs_steps"),
		Discrimination: r.number("finetune.discrimination"),
		Validation:     d.validation,
		Seed:           r.seed(),
		Callbacks:      callbacks,
	}
}

// balancedWeights gives each class the same total weight, and the rows a mean weight of 1.
func balancedWeights(set *datasets.Set) []float64 {
	sizes, total := make([]float64, len(set.Classes)), 0.0
	for _, label := range set.Labels {
		if label != datasets.Unlabelled {
			sizes[label]++
			total++
		}
	}
	weights := slices.Clone(sizes)
	for class, size := range sizes {
		weights[class] = total / float64(len(sizes)) / max(size, 1)
	}
	return weights
}
