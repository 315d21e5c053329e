package viz

import (
	"fmt"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// Sample is a named collection of values, such as the weights of one layer.
type Sample struct {
	Name   string
	Values []float32
}

// Histogram overlays the distributions of samples. They share their bins, and heights are
// percentages, so samples of different sizes compare. NaNs and infinities are left out and counted.
func Histogram(title, xLabel string, samples ...Sample) (Picture, error) {
	xs, largest := emptySpan(), 0
	for _, s := range samples {
		xs.includeAll(s.Values)
		largest = max(largest, len(s.Values))
	}
	if xs.empty() {
		return refuse(title, "no sample has a finite value")
	}
	xs = xs.opened()
	bins := min(max(ceilSqrt(largest), 9), 61)

	c := newChart(title, xLabel, "% of values")
	c.addGrid()
	var heights span
	var descriptions []string
	for i, s := range samples {
		percents, counted := percentsByBin(s.Values, xs, bins)
		for _, percent := range percents {
			heights.include(percent * 1.05)
		}
		colour := categoryColour(i)
		c.Add(&plotter.Line{
			XYs:       skyline(percents, xs),
			LineStyle: draw.LineStyle{Color: colour, Width: 1.2},
			FillColor: translucent(colour, 0x48),
		})
		name := s.Name
		if skipped := len(s.Values) - counted; skipped > 0 {
			name += fmt.Sprintf(" (%d not finite)", skipped)
		}
		c.addLegend(name, swatch{translucent(colour, 0xb0)})
		descriptions = append(descriptions, count(counted, "value")+" of "+c.legend[i].name)
	}
	return c.finish(xs.padded(), heights, strings.Join(descriptions, ", ")), nil
}

// percentsByBin divides the finite values among equal bins, and says how many there were.
func percentsByBin(values []float32, over span, bins int) (percents []float64, counted int) {
	percents = make([]float64, bins)
	for _, v := range values {
		if finite(float64(v)) {
			percents[min(int((float64(v)-over.low)/over.length()*float64(bins)), bins-1)]++
			counted++
		}
	}
	for i := range percents {
		percents[i] *= 100 / float64(max(counted, 1))
	}
	return percents, counted
}

// skyline traces the tops of bars that fill a span.
func skyline(heights []float64, over span) plotter.XYs {
	edge := func(i int) float64 { return over.low + over.length()*float64(i)/float64(len(heights)) }
	outline := plotter.XYs{{X: over.low}}
	for i, height := range heights {
		outline = append(outline, plotter.XY{X: edge(i), Y: height}, plotter.XY{X: edge(i + 1), Y: height})
	}
	return append(outline, plotter.XY{X: over.high})
}
