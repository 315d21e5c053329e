package experiment

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/model"
)

// job is a run that is ready to start: its data is read, and every setting is resolved and checked.
type job struct {
	Options
	data
	recipe Recipe
	model  *model.Model // the one to be trained
	from   *model.Model // the model to start from, or nil

	trainingHash string   // of all that the weights depend on, beside the recipe
	chosen       []string // the keys that were set by looking at the data
	notes        []string
}

func prepare(ctx context.Context, recipe Recipe, options Options) (j *job, err error) {
	j = &job{Options: options}
	if j.recipe, err = recipe.checked(); err != nil {
		return nil, err
	}
	if err := j.recipe.anchorPaths(); err != nil {
		return nil, err
	}
	if j.recipe.has("from") {
		if err := j.inherit(); err != nil {
			return nil, fmt.Errorf("from: %w", err)
		}
	}
	j.recipe.fill(Recipe{"data": "mnist-sample", "seed": 1, "split_seed": 0, "checkpoint_seconds": 30.0})
	if err := j.load(ctx); err != nil {
		return nil, err
	}
	j.model = &model.Model{Schema: j.schema}
	j.screenTest()
	j.note("training on %v; %d rows for validation, %d for the test", j.train, rowCount(j.validation), rowCount(j.test))
	if err := j.resolve(); err != nil {
		return nil, err
	}

	j.split.Blind = j.split.Blind || j.schema.Task() == ""
	// Scaling can hide a change to the data, such as other units, so the schema counts too.
	j.trainingHash = digest(j.train.Hash(), hashOf(j.validation), fmt.Sprint(*j.schema))
	if j.from != nil {
		j.trainingHash = digest(j.trainingHash, weightsHash(j.from.Stack))
	}
	return j, nil
}

func (j *job) note(format string, values ...any) {
	text := fmt.Sprintf(format, values...)
	if j.notes = append(j.notes, text); j.Note != nil {
		j.Note(text)
	}
}

// depth is the number of RBMs.
func (j *job) depth() int {
	if j.from != nil {
		return len(j.from.Stack)
	}
	return j.recipe.depth()
}

// sides returns the visible and hidden layers of one RBM, without labels.
func (j *job) sides(layer int) (visible, hidden layers.Layer) {
	if j.from != nil {
		return j.from.Stack[layer-1].Inputs(), j.from.Stack[layer-1].Hidden
	}
	r, widths := j.recipe, j.recipe.wholes("layers")
	if visible = r.visibleLayer(j.schema); layer > 1 {
		visible = r.hiddenUnits(layer - 1).Of(widths[layer-2])
	}
	return visible, r.hiddenUnits(layer).Of(widths[layer-1])
}

// identity is what two runs must share to be the same run.
func (j *job) identity() identity {
	return identity{Recipe: j.recipe.portable().String(), DataHash: digest(j.trainingHash, hashOf(j.test))}
}

// stackID is the same for runs that differ only in fine-tuning.
func (j *job) stackID() string {
	return digest(j.trainingHash, j.recipe.portable().without("finetune.", "likelihood").String())
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part) // a hash never fails
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}
