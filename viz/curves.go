package viz

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// maxDotted is the longest stretch of a curve whose points are marked.
const maxDotted = 30

// Series is one named curve.
type Series struct {
	Name string
	// X says where each value lies. Nil means 1, 2, 3 and so on, as epochs are counted.
	X []float64
	// Y holds the values. A NaN or an infinity leaves a gap.
	Y []float64
}

// Curves plots series, such as the training and validation loss, on shared axes.
func Curves(title, xLabel, yLabel string, series ...Series) (Picture, error) {
	c := newChart(title, xLabel, yLabel)
	c.addGrid()
	xs, ys, wholeX := emptySpan(), emptySpan(), true
	var endings []string
	for i, s := range series {
		if s.X != nil && len(s.X) != len(s.Y) {
			return refuse(title, "series %q has %d values of X but %d of Y", s.Name, len(s.X), len(s.Y))
		}
		style := draw.LineStyle{Color: categoryColour(i), Width: 1.5}
		c.addLegend(s.Name, &plotter.Line{LineStyle: style})
		ending := "has no finite values"
		for _, points := range s.stretches() {
			c.Add(&plotter.Line{XYs: points, LineStyle: style})
			if len(points) <= maxDotted {
				c.Add(dots(points, style.Color, 2.2))
			}
			for _, p := range points {
				xs.include(p.X)
				ys.include(p.Y)
				wholeX = wholeX && p.X == math.Trunc(p.X)
			}
			ending = fmt.Sprintf("ends at %.4g", points[len(points)-1].Y)
		}
		endings = append(endings, c.legend[i].name+" "+ending)
	}
	if ys.empty() {
		return refuse(title, "no series has a finite value")
	}
	if wholeX {
		c.X.Tick.Marker = roundTicks{minStep: 1}
	}
	return c.finish(xs.padded(), ys.padded(), strings.Join(endings, ", ")), nil
}

// stretches splits the series at its gaps.
func (s Series) stretches() []plotter.XYs {
	var stretches []plotter.XYs
	inGap := true
	for i, y := range s.Y {
		x := float64(i + 1)
		if s.X != nil {
			x = s.X[i]
		}
		if !finite(x) || !finite(y) {
			inGap = true
			continue
		}
		if inGap {
			stretches, inGap = append(stretches, nil), false
		}
		last := &stretches[len(stretches)-1]
		*last = append(*last, plotter.XY{X: x, Y: y})
	}
	return stretches
}
