package experiment

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/dbn/dbn/datasets"
)

// data is the rows of a run, encoded.
type data struct {
	schema           *datasets.Schema
	train            *datasets.Set
	validation, test *datasets.Set // nil if there are no such rows
	part             string        // what the test rows are to the model
	split            split
}

// anchorPaths makes the recipe's paths absolute, so that it runs from any folder.
func (r Recipe) anchorPaths() (err error) {
	for _, key := range []string{"data", "test", "from"} {
		if name := r.text(key); name != "" && name != "-" && (key == "from" || !slices.Contains(datasets.BuiltIn(), name)) {
			if r[key], err = filepath.Abs(name); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return nil
}

// load reads, splits and encodes the data. The schema is fitted after the split, on training rows alone.
func (j *job) load(ctx context.Context) error {
	r, open := j.recipe, j.recipe.openSettings(j.Cache)
	if j.from != nil && j.from.Schema.Task() != "" {
		open.Schema = j.from.Schema
	}
	table, test, err := datasets.Open(ctx, r.text("data"), open)
	if err != nil {
		return err
	}
	j.note("%v", table)

	table, heldOut := j.holdOutTest(table, test != nil || r.has("test"))
	table, validation := j.holdOutValidation(table)
	if err := j.fit(table); err != nil {
		return err
	}
	if heldOut != nil {
		test = heldOut
	} else if r.has("test") {
		if test, err = openTest(ctx, r.text("test"), j.schema, open); err != nil {
			return err
		}
	}

	if j.train, _, err = j.schema.Encode(table); err != nil {
		return err
	}
	if j.validation, err = j.encodeHeld("validation", validation); err != nil {
		return err
	}
	if j.test, err = j.encodeHeld("test", test); err != nil {
		return err
	}
	return j.keepLabels()
}

// openTest prefers a source's test part. Its columns are found by the schema, so those to ignore may be absent.
func openTest(ctx context.Context, source string, schema *datasets.Schema, open datasets.OpenSettings) (*datasets.Table, error) {
	open.Schema, open.Ignore = schema, nil
	whole, test, err := datasets.Open(ctx, source, open)
	return either(test == nil, whole, test), err
}

func (j *job) holdOutTest(table *datasets.Table, hasTest bool) (rest, held *datasets.Table) {
	r := j.recipe
	j.split.Seed, j.split.SourceRows = uint64(r.whole("split_seed")), table.Len()
	if hasTest {
		if r.number("test_share") > 0 {
			j.note("test_share is not used, since there is test data")
		}
		r["test_share"] = 0.0
	}
	r.fill(Recipe{"test_share": 0.2})
	j.split.TestShare = r.number("test_share")
	if rest, held = j.split.apply(table, j.split.TestShare); held != nil {
		j.note("%d rows are held out for the test, the same share of any classes (--test, or --set test_share=%v, split_seed=%d)",
			held.Len(), j.split.TestShare, j.split.Seed)
	}
	return rest, held
}

func (j *job) holdOutValidation(table *datasets.Table) (rest, held *datasets.Table) {
	r, rows := j.recipe, table.Len()
	if r.has("labels") {
		rows = min(rows, r.whole("labels"))
	}
	j.choose("validation", validationFor(rows))
	if j.split.ValidationShare == 0 { // otherwise it is that of the stack to start from
		j.split.ValidationShare = r.number("validation") * (float64(rows) / float64(table.Len()))
	}
	return j.split.apply(table, j.split.ValidationShare)
}

func (j *job) fit(table *datasets.Table) (err error) {
	if j.from != nil {
		j.schema, err = inheritedSchema(j.from.Schema, table, j.recipe)
		return err
	}
	schema, notes, err := datasets.Fit(table, j.recipe.fitSettings())
	if err == nil && j.wantsStandardising(schema, table) {
		j.choose("scaling", string(datasets.ScaleStandard))
		schema, notes, err = datasets.Fit(table, j.recipe.fitSettings())
	}
	if err != nil {
		return err
	}
	for _, text := range notes {
		j.note("%s", text)
	}
	j.schema = schema
	j.recipe.fill(Recipe{"scaling": string(schema.Scaling), "binarize": "no"})
	if schema.Task() != "" {
		j.recipe.fill(Recipe{"task": string(schema.Task())})
	}
	return nil
}

func (j *job) encodeHeld(name string, table *datasets.Table) (*datasets.Set, error) {
	if table == nil {
		return nil, nil
	}
	set, notes, err := j.schema.Encode(table)
	if err != nil {
		return nil, err
	}
	for _, text := range notes {
		if !slices.Contains(j.notes, text) { // how the file was read has been said
			j.note("%s rows: %s", name, text)
		}
	}
	if j.schema.Task() != "" && set.Labelled().Len() == 0 {
		j.note("no %s row has a label that can be judged", name)
		return either(name == "test", set, nil), nil
	}
	return set, nil
}

// keepLabels spends the budget of labels: validation's share first, and the rest evenly by class.
func (j *job) keepLabels() (err error) {
	budget := j.recipe.whole("labels")
	if budget == 0 {
		return nil
	}
	if j.schema.Task() == "" {
		return errors.New("labels limits the labels in use, but there are none; name their column with --label")
	}
	spent := 0
	if j.validation != nil {
		wanted := math.Round(j.recipe.number("validation") * float64(budget))
		if j.validation = j.validation.Labelled(); wanted < float64(j.validation.Len()) {
			_, j.validation = j.validation.Split(wanted/float64(j.validation.Len()), j.split.Seed)
		}
		if spent = j.validation.Len(); spent == 0 {
			j.validation = nil
		}
	}
	if j.train, err = j.train.KeepLabels(budget-spent, j.split.Seed); err != nil {
		return fmt.Errorf("labels is %d, of which %d are for validation: %w", budget, spent, err)
	}
	return nil
}

func rowCount(set *datasets.Set) int {
	if set == nil {
		return 0
	}
	return set.Len()
}

func hashOf(set *datasets.Set) string {
	if set == nil {
		return ""
	}
	return set.Hash()
}

// learnedFrom is the training and validation rows together.
type learnedFrom struct{ train, validation *datasets.Set }

func (l learnedFrom) Len() int   { return l.train.Len() + rowCount(l.validation) }
func (l learnedFrom) Width() int { return l.train.Width() }

func (l learnedFrom) Read(dst []float32, row int) {
	if row < l.train.Len() {
		l.train.Read(dst, row)
	} else {
		l.validation.Read(dst, row-l.train.Len())
	}
}
