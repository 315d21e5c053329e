package experiment

import (
	"cmp"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
)

// This file recognises the kinds of data that want different defaults.

// probedRows is enough to judge rows by.
const probedRows = 256

// holdsImages says that the rows are images, with enough pixels to need wide layers.
func (j *job) holdsImages() bool { return j.schema.Image != nil && j.schema.Width() >= 256 }

// predictsFromRealImages says that backprop is to learn from standardised images. Their rectified layers do
// best few, and trained slowly.
func (j *job) predictsFromRealImages() bool {
	return j.holdsImages() && j.schema.Kind == datasets.KindReal && j.recipe.method() == backprop
}

// modelsMeasurements says that the result is to be a generative model of a table of real values.
func (j *job) modelsMeasurements() bool {
	return j.recipe.generative() && j.schema.Kind == datasets.KindReal && j.schema.Scaling == datasets.ScaleStandard && !j.holdsImages()
}

// holdsMeasurements says that rows lie within 0 to 1 only by their units. Bernoulli units would see little but
// noise in them. Columns with no names may be probabilities, and count only if they are to be predicted from.
func (r Recipe) holdsMeasurements(schema *datasets.Schema, rows datasets.Rows) bool {
	predicts := schema.Task() != "" && cmp.Or(r.method(), backprop) == backprop
	if !predicts && !schema.Named || r.method() == autoencoder ||
		schema.Scaling != datasets.ScaleNone || schema.Image != nil || cmp.Or(r.text("binarize"), "no") != "no" {
		return false
	}
	return shareOf(rows, func(x float32) bool { return x > 0 && x < 1 }) > 0.25
}

// wantsStandardising picks out measurements in named columns. Arrays within 0 to 1 stay as they are.
func (j *job) wantsStandardising(schema *datasets.Schema, table *datasets.Table) bool {
	if !schema.Named || schema.Scaling != datasets.ScaleNone || j.recipe.has("scaling") || j.recipe.has("visible") {
		return false
	}
	set, _, err := schema.Encode(table)
	return err == nil && j.recipe.holdsMeasurements(schema, set)
}

// holdsSparseRows says that nearly all values are zero, as in counts of words.
func (j *job) holdsSparseRows() bool {
	return shareOf(j.train, func(x float32) bool { return x != 0 }) < 0.02
}

// holdsLargeValues says that some column is typically too far from zero for any units.
func (j *job) holdsLargeValues() bool {
	const largest = 20
	return slices.ContainsFunc(datasets.Means(batch.Sample(j.train, probedRows)), func(mean float32) bool { return max(mean, -mean) > largest })
}

// shareOf is the share of the values that pass a test, in a sample of the rows.
func shareOf(rows datasets.Rows, test func(x float32) bool) float64 {
	sample, row, passed := batch.Sample(rows, probedRows), make([]float32, rows.Width()), 0
	for i := range sample.Len() {
		sample.Read(row, i)
		for _, x := range row {
			if test(x) {
				passed++
			}
		}
	}
	return float64(passed) / float64(sample.Len()*len(row))
}
