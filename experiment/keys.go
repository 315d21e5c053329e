package experiment

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/dbn/dbn/train"
)

// The values of finetune.method.
const (
	backprop    = "backprop"
	autoencoder = "autoencoder"
	upDown      = "up-down"
	noTuning    = "none"
)

var (
	schedules = map[string]train.Schedule{"constant": train.Constant, "linear": train.Linear, "cosine": train.Cosine}
	schedule  = oneOf(slices.Sorted(maps.Keys(schedules))...)
)

// kinds holds every key of a recipe.
var kinds = map[string]kind{
	"data":        anyText,
	"test":        anyText,
	"label":       columns,
	"ignore":      columns,
	"use":         columns,
	"categorical": columns,
	"encoding":    anyText,
	"header":      boolean,
	"decimal":     oneOf("point", "comma"),
	"task":        oneOf("classify", "regress"),
	"scaling":     oneOf("none", "pixels", "unit", "standard", "sparse"),
	"binarize":    oneOf("no", "threshold", "sample"),

	"split_seed": seed,
	"test_share": share,
	"validation": share,
	"labels":     size,

	"from":    anyText,
	"layers":  listOf[int](wholeWithin(1, 1<<20)).notEmpty(),
	"visible": unitType,
	"sigma":   positive,
	"hidden":  listOf[string](unitType).notEmpty(),

	"seed":               seed,
	"checkpoint_seconds": notNegative,
	"likelihood":         boolean,

	"pretrain.epochs":         count,
	"pretrain.batch":          size,
	"pretrain.rate":           positive,
	"pretrain.schedule":       schedule,
	"pretrain.decay":          notNegative,
	"pretrain.momentum":       share,
	"pretrain.warm_momentum":  share,
	"pretrain.warm_epochs":    count,
	"pretrain.gibbs_steps":    chainLength,
	"pretrain.persistent":     boolean,
	"pretrain.exact":          boolean,
	"pretrain.sample_visible": boolean,
	"pretrain.centered":       boolean,
	"pretrain.sparsity":       share,
	"pretrain.sparsity_cost":  notNegative,
	"pretrain.turn_over":      boolean,
	"pretrain.pass_draws":     boolean,
	"pretrain.join_labels":    boolean,

	"finetune.method":         oneOf(backprop, autoencoder, upDown, noTuning),
	"finetune.epochs":         count,
	"finetune.batch":          size,
	"finetune.optimizer":      oneOf("adam", "sgd"),
	"finetune.rate":           positive,
	"finetune.schedule":       schedule,
	"finetune.momentum":       share,
	"finetune.decay":          notNegative,
	"finetune.input_dropout":  share,
	"finetune.dropout":        share,
	"finetune.adversarial":    notNegative,
	"finetune.consistency":    notNegative,
	"finetune.confidence":     notNegative,
	"finetune.frozen":         count,
	"finetune.layer_rates":    listOf[float64](notNegative).notEmpty(),
	"finetune.class_weights":  oneOf("none", "balanced").or(listOf[float64](notNegative).notEmpty()),
	"finetune.patience":       size,
	"finetune.discrimination": notNegative,
	"finetune.gibbs_steps":    listOf[int](chainLength).notEmpty(),
}

// layerTable starts the keys that override those of "pretrain" for one layer.
var layerTable = regexp.MustCompile(`^pretrain\.layer\.[1-9]\d*\.`)

func layerPrefix(layer int) string { return fmt.Sprintf("pretrain.layer.%d.", layer) }

func kindOf(key string) (kind, error) {
	table := layerTable.FindString(key)
	general := layerTable.ReplaceAllString(key, "pretrain.")
	if table != "" && general == "pretrain.join_labels" {
		return kind{}, fmt.Errorf("%s cannot be set for one layer; set %s", key, general)
	}
	if found, ok := kinds[general]; ok {
		return found, nil
	}
	nearest := nearestKeys(general)
	if table != "" {
		nearest = strings.ReplaceAll(nearest, "pretrain.", table)
	}
	return kind{}, fmt.Errorf("unknown key %q; did you mean %s?", key, nearest)
}

// nearestKeys also finds a key that was put in the wrong table, or in none.
func nearestKeys(typed string) string {
	name := func(key string) string { return key[strings.LastIndex(key, ".")+1:] }
	byDistance := map[int][]string{}
	for _, key := range slices.Sorted(maps.Keys(kinds)) {
		distance := min(2*levenshtein.ComputeDistance(typed, key), 2*levenshtein.ComputeDistance(name(typed), name(key))+1)
		byDistance[distance] = append(byDistance[distance], key)
	}
	nearest := byDistance[slices.Min(slices.Collect(maps.Keys(byDistance)))]
	return strings.Join(nearest[:min(len(nearest), 3)], " or ")
}

// forLayer returns the recipe with one layer's overrides in place of the keys of "pretrain".
func (r Recipe) forLayer(layer int) Recipe {
	view := maps.Clone(r)
	for key, value := range r {
		if name, ok := strings.CutPrefix(key, layerPrefix(layer)); ok {
			view["pretrain."+name] = value
		}
	}
	return view
}
