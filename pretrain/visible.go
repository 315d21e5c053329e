package pretrain

import (
	"fmt"
	"math"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/layers"
)

// VisibleFor returns the default visible layer: Bernoulli units for data within 0 to 1, otherwise Gaussian.
func VisibleFor(data datasets.Rows) layers.Layer {
	if binary := layers.Bernoulli().Of(data.Width()); checkRange(binary, data) == nil {
		return binary
	}
	return layers.Gaussian(1).Of(data.Width())
}

// largestTypical is how far from zero a real-valued column may typically lie. Beyond it, hidden units
// saturate at once and learn nothing.
const largestTypical = 20

// checkRange refuses, from a sample of the rows, data that the units cannot model.
func checkRange(visible layers.Layer, data datasets.Rows) error {
	if data.Width() != visible.Width() {
		return fmt.Errorf("the data has %d columns, but there are %d visible units", data.Width(), visible.Width())
	}
	var units []*layers.Units
	for i, group := range visible {
		units = append(units, slices.Repeat([]*layers.Units{&visible[i].Units}, group.Width)...)
	}
	sample := batch.Sample(data, startingRows)
	row, sizes := make([]float32, data.Width()), make([]float64, data.Width())
	for i := range sample.Len() {
		sample.Read(row, i)
		for column, x := range row {
			if highest := float32(units[column].Levels - 1); highest > 0 && (x < 0 || x > highest) {
				return fmt.Errorf("column %d holds %v, but %v units take values from 0 to %v; scale the data, or use Gaussian units",
					column, x, units[column], highest)
			}
			sizes[column] += math.Abs(float64(x))
		}
	}
	for column, size := range sizes {
		if typical := size / float64(sample.Len()); typical > largestTypical {
			return fmt.Errorf("column %d is typically %.3g from zero, which would saturate the hidden units; standardise the data, as datasets.Fit does",
				column, typical)
		}
	}
	return nil
}
