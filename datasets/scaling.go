package datasets

import (
	"math"
	"slices"

	"github.com/dbn/dbn/datasets/internal/grid"
)

// Scaling is a rule for bringing numbers to a size that a net can learn from.
// In settings, "" and "auto" mean to judge by the data.
type Scaling string

// The scalings.
const (
	ScaleNone     Scaling = "none"     // as they are
	ScalePixels   Scaling = "pixels"   // divided by 255
	ScaleUnit     Scaling = "unit"     // each column's range brought to 0 to 1
	ScaleStandard Scaling = "standard" // each column brought to mean 0 and spread 1
	ScaleSparse   Scaling = "sparse"   // each column divided by its largest size, so zeros stay zero
)

var scalings = []Scaling{ScaleNone, ScalePixels, ScaleUnit, ScaleStandard, ScaleSparse}

const (
	outlierLimit = 10   // in spreads from the mean
	tailLimit    = 9    // where a long tail ends, which leaves room for new values
	leastSpread  = 0.05 // as a share of the range, of pixels and of data within 0 to 1
)

func (f *fitter) fitScaling() {
	s := f.schema
	var numbers []int
	var all profile
	for column := range s.Columns {
		if p := f.profile[column]; s.Columns[column].Role == RoleNumber {
			numbers = append(numbers, column)
			all.add(p.least)
			all.add(p.most)
			all.fractions = all.fractions || p.fractions
		}
	}
	// span is the range that all the columns are known to share, or 0.
	span := 0.0
	if all.least >= 0 && all.most <= 1 {
		span = 1
	} else if f.holdsPixels(all, len(numbers)) {
		span = 255
	}
	if len(numbers) == s.Width() {
		s.Image = f.imageShape(span)
	}

	s.Scaling, s.Threshold = f.settings.Scaling, f.settings.Threshold
	if s.Scaling == "" {
		var why string
		if s.Scaling, why = f.chooseScaling(span); len(numbers) > 0 {
			f.note("%s (--set scaling=none, unit or standard)", why)
		}
	}
	if s.Scaling == ScaleStandard {
		f.standardise(numbers, span)
	} else {
		f.rescale(numbers)
	}

	s.Kind = KindUnit
	for _, column := range numbers {
		c, p := &s.Columns[column], f.profile[column]
		if !s.Threshold && (s.Scaling == ScaleStandard || c.scale(p.least) < 0 || c.scale(p.most) > 1) {
			s.Kind = KindReal
		}
	}
}

// holdsPixels recognises whole numbers from 0 to 255 in the shape of an image.
func (f *fitter) holdsPixels(all profile, numbers int) bool {
	if all.fractions || all.least < 0 || all.most > 255 || numbers < f.schema.Width() {
		return false
	}
	return f.grid.Image != nil || f.density > 0.05 && all.most > 127 && squareImage(numbers) != nil
}

// imageShape is the shape that the format gives, or else a square if the values could be pixels.
func (f *fitter) imageShape(span float64) []int {
	switch width := f.schema.Width(); {
	case f.grid.Image != nil && isImageShape(f.grid.Image, width):
		return slices.Clone(f.grid.Image)
	case span > 0 && f.density > 0.05:
		return squareImage(width)
	}
	return nil
}

// squareImage returns the shape of a grey or colour square of at least 8 × 8 pixels, or nil.
func squareImage(values int) []int {
	for _, channels := range []int{1, 3} {
		if side := int(math.Sqrt(float64(values / channels))); side >= 8 && side*side*channels == values {
			return []int{side, side, channels}
		}
	}
	return nil
}

func (f *fitter) chooseScaling(span float64) (scaling Scaling, why string) {
	_, bytes := f.grid.Body.(grid.Bytes)
	switch {
	case span == 255, bytes && f.grid.Classes: // image files, however dark
		return ScalePixels, "the values are pixels, and are divided by 255"
	case span == 1:
		return ScaleNone, "the numbers lie within 0 to 1, and stay as they are"
	case f.density < 0.5:
		return ScaleSparse, "each column is divided by its largest value, so that zeros stay zero"
	case f.settings.Threshold:
		return ScaleUnit, "each column is brought within 0 to 1, to be cut at 0.5"
	}
	return ScaleStandard, "each column is standardised, and outliers are clipped"
}

// rescale applies the scalings that need only a column's range.
func (f *fitter) rescale(numbers []int) {
	_, bytes := f.grid.Body.(grid.Bytes)
	for _, column := range numbers {
		c, p := &f.schema.Columns[column], f.profile[column]
		if f.density >= 0.5 && !bytes { // otherwise 0, the background, is the fill
			c.Fill = f.typical(column, f.sample(column))
		}
		switch c.Scale = 1; f.schema.Scaling {
		case ScalePixels:
			c.Scale = 255
		case ScaleUnit:
			c.Offset, c.Scale = p.least, safeScale(p.least, p.most-p.least)
		case ScaleSparse:
			c.Scale = safeScale(0, max(-p.least, p.most))
		}
	}
}

// standardise uses the range that the columns share, if any, to bound the result: it puts a floor
// under the spread. Other data has its strays kept out of the moments, and clipped; its spread is
// widened until all other values fit.
func (f *fitter) standardise(numbers []int, span float64) {
	sums := make([]moments, len(numbers))
	for i, column := range numbers {
		sample := f.sample(column)
		sums[i] = newMoments(sample, span == 0)
		sums[i].typical = f.typical(column, sample)
	}
	for r := range f.Len() {
		row := f.row(r)
		for i, column := range numbers {
			sums[i].add(row.Number(column))
		}
	}
	for i, column := range numbers {
		mean, spread := sums[i].meanAndSpread()
		floor := leastSpread * span
		if span == 0 {
			floor = sums[i].farthestFrom(mean) / tailLimit
		}
		c := &f.schema.Columns[column]
		c.Offset, c.Scale, c.Fill = mean, safeScale(mean, max(spread, floor)), sums[i].typical
	}
	if span == 0 {
		f.schema.Limit = outlierLimit
		f.noteClipped(numbers)
	}
}

func (f *fitter) noteClipped(numbers []int) {
	var clipped tally
	for _, column := range numbers {
		c, p := &f.schema.Columns[column], f.profile[column]
		isClipped := func(v float64) bool { return math.Abs(c.scale(v)) > f.schema.Limit }
		if !isClipped(p.least) && !isClipped(p.most) {
			continue
		}
		for r := range f.Len() {
			if row := f.row(r); isClipped(row.Number(column)) {
				clipped.add(c.Name, 1)
			}
		}
	}
	if clipped.total > 0 {
		f.note("training cells far from the rest of their column are clipped: %s (--set scaling=unit clips none)", clipped)
	}
}

// typical is the median of a column's sample, or a value from the column if the sample met none.
func (f *fitter) typical(column int, sample []float64) float64 {
	if len(sample) == 0 {
		return f.profile[column].least
	}
	return median(sample)
}

func (c *Column) scale(v float64) float64   { return (v - c.Offset) / c.Scale }
func (c *Column) unscale(v float32) float64 { return float64(float64(v)*c.Scale) + c.Offset }
