package experiment

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// Plan is a run that has been checked against its data, but not trained.
type Plan struct {
	// Recipe is as it was given, but with absolute paths, so that it runs from any folder.
	Recipe Recipe
	// ID is a hash of the resolved settings and the data. The run's Result has the same.
	ID string
	// Stack names the run's folder within Options.Stacks. It is "" if there is nothing to pre-train.
	Stack string
}

// PlanAll checks recipes as Train would, and returns their plans by the same names. Recipes that differ only
// in the net, its training or the seed share one reading of the data, and one set is in memory at a time.
func PlanAll(ctx context.Context, recipes map[string]Recipe, options Options) (map[string]Plan, error) {
	plans, byData := map[string]Plan{}, map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(recipes)) {
		recipe, err := recipes[name].checked()
		if err == nil {
			err = recipe.anchorPaths()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		key := recipe.dataKey()
		plans[name], byData[key] = Plan{Recipe: recipe}, append(byData[key], name)
	}

	for _, key := range slices.Sorted(maps.Keys(byData)) {
		var j *job
		for _, name := range byData[key] {
			var err error
			plan := plans[name]
			if j == nil {
				j, err = prepare(ctx, plan.Recipe, options)
			} else {
				err = j.changeNet(ctx, plan.Recipe)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if plan.ID = j.identity().hash(); j.pretrains() {
				plan.Stack = j.stackID()
			}
			plans[name] = plan
		}
	}
	return plans, nil
}

// netKeys are the keys that take effect after the data is read.
func (r Recipe) netKeys() []string {
	if r.has("from") {
		return []string{"seed", "likelihood", "finetune."}
	}
	return []string{"seed", "likelihood", "finetune.", "pretrain.", "layers", "visible", "sigma", "hidden"}
}

// dataKey is the same for recipes that read, split and scale alike. The usual scaling looks at two net keys.
func (r Recipe) dataKey() string {
	return digest(r.without(r.netKeys()...).String(), r.method(), r.text("visible"))
}

// changeNet turns a job into that of another recipe with the same dataKey.
func (j *job) changeNet(ctx context.Context, recipe Recipe) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	keys := recipe.netKeys()
	j.recipe, j.chosen, j.notes = j.recipe.without(keys...), nil, nil
	j.recipe.fill(recipe.without(recipe.without(keys...).keys()...))
	j.recipe.fill(Recipe{"seed": 1})
	return j.resolve()
}

func (j *job) pretrains() bool {
	for layer := 1; layer <= j.recipe.depth(); layer++ {
		if j.recipe.forLayer(layer).whole("pretrain.epochs") > 0 {
			return true
		}
	}
	return false
}

// TrainStack does only a recipe's pre-training, and leaves it in options.Stacks for Train to find.
func TrainStack(ctx context.Context, recipe Recipe, options Options) error {
	j, err := prepare(ctx, recipe, options)
	if err != nil {
		return err
	}
	_, err = j.pretrain(ctx)
	return blameRate(err, "pretrain.rate")
}

// ReadResult returns the result in a run's folder, without its Model.
func ReadResult(dir string) (*Result, error) {
	result := &Result{}
	if err := (&folder{dir: dir}).readJSON(resultFile, result); err != nil {
		return nil, err
	}
	return result, nil
}

// ID is a hash of the resolved settings and the data of the run that gave the result.
func (r *Result) ID() string { return identity{Recipe: r.Recipe, DataHash: r.DataHash}.hash() }

func (old identity) hash() string { return digest(old.Recipe, old.DataHash) }
