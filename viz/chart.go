package viz

import (
	"fmt"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lengths of a chart, in points.
const (
	chartWidth  vg.Length = 420
	chartHeight vg.Length = 290
	margin      vg.Length = 12
	legendLine  vg.Length = 15
	legendIcon  vg.Length = 16
	titleSize   vg.Length = 13
	labelSize   vg.Length = 11
	smallSize   vg.Length = 9.5
)

// chart is a gonum plot in our style, with its legend beside it, where it can hide no data.
type chart struct {
	*plot.Plot
	title         string
	width, height vg.Length // without the legend
	legend        []legendEntry
}

type legendEntry struct {
	name string
	icon plot.Thumbnailer // nil for a heading
}

func newChart(title, xLabel, yLabel string) *chart {
	c := &chart{Plot: plot.New(), title: title, width: chartWidth, height: chartHeight}
	c.BackgroundColor = nil
	c.Title.Text, c.Title.Padding = oneLine(title, maxTitle), 8
	restyle(&c.Title.TextStyle, titleSize)
	styleAxis(&c.X, xLabel)
	styleAxis(&c.Y, yLabel)
	return c
}

func styleAxis(axis *plot.Axis, label string) {
	axis.Label.Text, axis.Label.Padding = oneLine(label, maxTitle/2), 5
	restyle(&axis.Label.TextStyle, labelSize)
	restyle(&axis.Tick.Label, smallSize)
	axis.Color, axis.Tick.Color = muted, muted
	axis.Padding, axis.Tick.Length = 0, 4
	axis.Tick.Marker = roundTicks{}
}

func (c *chart) addGrid() {
	line := draw.LineStyle{Color: faint, Width: 0.6}
	c.Add(&plotter.Grid{Vertical: line, Horizontal: line})
}

// addLegend calls an entry that has no name by its number.
func (c *chart) addLegend(name string, icon plot.Thumbnailer) {
	if name == "" {
		name = fmt.Sprintf("(%d)", len(c.legend)+1)
	}
	c.legend = append(c.legend, legendEntry{oneLine(name, maxName), icon})
}

// finish fixes the ranges of the axes and makes room for the title and the legend.
func (c *chart) finish(x, y span, summary string) Picture {
	c.X.Min, c.X.Max, c.Y.Min, c.Y.Max = x.low, x.high, y.low, y.high
	c.width = max(c.width, textWidth(c.Title.TextStyle, c.Title.Text)+2*margin)
	if room := int((c.height - 4*margin) / legendLine); len(c.legend) > room {
		rest := legendEntry{name: fmt.Sprintf("and %d more", len(c.legend)-room+1)}
		c.legend = append(c.legend[:room-1], rest)
	}
	var legendWidth vg.Length
	for _, entry := range c.legend {
		legendWidth = max(legendWidth, legendIcon+textWidth(sans(smallSize, ink), entry.name)+1.5*margin)
	}
	return vector{c.width + legendWidth, c.height, func(canvas draw.Canvas) {
		c.Draw(draw.Crop(canvas, margin, -margin-legendWidth, margin, -margin))
		c.paintLegend(canvas, vg.Point{X: c.width, Y: c.height - 3.5*margin})
	}}.picture(c.title, summary)
}

func (c *chart) paintLegend(canvas draw.Canvas, at vg.Point) {
	style := sans(smallSize, ink)
	style.YAlign = draw.YCenter
	for _, entry := range c.legend {
		textAt := at.Add(vg.Point{Y: 1.5})
		if entry.icon != nil {
			box := vg.Rectangle{Min: vg.Point{Y: -5}, Max: vg.Point{X: legendIcon, Y: 5}}
			entry.icon.Thumbnail(&draw.Canvas{Canvas: canvas, Rectangle: box.Add(at)})
			textAt.X += legendIcon + margin/2
		}
		canvas.FillText(style, textAt, entry.name)
		at.Y -= legendLine
	}
}

// swatch is a legend's icon for a filled area.
type swatch struct{ color.Color }

// Thumbnail implements plot.Thumbnailer.
func (s swatch) Thumbnail(canvas *draw.Canvas) {
	canvas.SetColor(s.Color)
	canvas.Fill(canvas.Path())
}

func dots(points plotter.XYs, colour color.Color, radius vg.Length) *plotter.Scatter {
	style := draw.GlyphStyle{Color: colour, Radius: radius, Shape: draw.CircleGlyph{}}
	return &plotter.Scatter{XYs: points, GlyphStyle: style}
}

// roundTicks marks an axis at multiples of 1, 2 or 5 times a power of ten. gonum's default gives
// as few as two labels, and fractions of an epoch.
type roundTicks struct {
	minStep float64
}

// Ticks implements plot.Ticker.
func (r roundTicks) Ticks(low, high float64) []plot.Tick {
	const maxTicks = 8
	rough := max((high-low)/maxTicks, r.minStep)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < rough {
			step *= factor
		}
	}
	var ticks []plot.Tick
	for i := int64(math.Ceil(low / step)); float64(i)*step <= high; i++ {
		value := float64(i) * step
		ticks = append(ticks, plot.Tick{Value: value, Label: tickLabel(value, step)})
	}
	return ticks
}

func tickLabel(value, step float64) string {
	if step < 1e-5 || step > 1e10 {
		return strconv.FormatFloat(value, 'g', 11, 64)
	}
	decimals := max(0, int(math.Ceil(-math.Log10(step)-1e-9)))
	return strconv.FormatFloat(value, 'f', decimals, 64)
}
