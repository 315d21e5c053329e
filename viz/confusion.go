package viz

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// maxLabelled is the most classes for which every cell has room for its count.
const maxLabelled = 50

// Confusion draws counts[actual][predicted], each cell shaded by its share of the actual class.
// Nil classes are numbered from 0. Beyond 50 classes the cells are shaded but carry no counts.
func Confusion(title string, counts [][]int, classes []string) (Picture, error) {
	n := len(counts)
	if n == 0 {
		return refuse(title, "there are no counts")
	}
	if classes == nil {
		classes = numbered(n)
	}
	if len(classes) != n {
		return refuse(title, "there are %d class names for %d rows of counts", len(classes), n)
	}
	cells := make(confusionCells, n)
	var right, all, largest int
	for actual, row := range counts {
		if len(row) != n || slices.Min(row) < 0 {
			return refuse(title, "the row of class %q must have %d counts, none negative", classes[actual], n)
		}
		cells[actual] = slices.Clone(row)
		right, all, largest = right+row[actual], all+sum(row), max(largest, slices.Max(row))
	}

	c := newChart(title, "predicted class", "actual class")
	c.Add(cells)
	cell := max(26, textWidth(sans(smallSize, ink), strconv.Itoa(largest))+4)
	c.labelClasses(classes, max(cell*vg.Length(min(n, maxLabelled)), 190))
	c.addLegend("share of class", nil)
	for _, percent := range []float64{100, 50, 25, 5, 1} {
		c.addLegend(fmt.Sprintf("%g%%", percent), swatch{shareColour(percent / 100)})
	}
	whole := span{0, float64(n)}
	return c.finish(whole, whole, fmt.Sprintf("%d of %d rows are on the diagonal", right, all)), nil
}

// labelClasses names the classes along both axes, and sizes the chart round a matrix of that side.
func (c *chart) labelClasses(classes []string, side vg.Length) {
	var across, down plot.ConstantTicks
	var widest vg.Length
	for i := 0; i < len(classes); i += ceilDiv(len(classes), maxLabelled) {
		name, middle := oneLine(classes[i], maxName), float64(i)+0.5
		across = append(across, plot.Tick{Value: middle, Label: name})
		down = append(down, plot.Tick{Value: float64(len(classes)) - middle, Label: name})
		widest = max(widest, textWidth(c.Y.Tick.Label, name))
	}
	c.X.Tick.Marker, c.Y.Tick.Marker = across, down
	c.width, c.height = side+widest+4*margin, side+7*margin
	if widest > side/vg.Length(len(across))-4 {
		c.X.Tick.Color = white // the ticks become a gap above the names
		label := &c.X.Tick.Label
		label.Rotation, label.XAlign, label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
		c.height += widest - smallSize
	}
}

// confusionCells draws a matrix in unit squares, with its first row on top.
type confusionCells [][]int

// Plot implements plot.Plotter.
func (cells confusionCells) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	at := func(column, row float64) vg.Point { return vg.Point{X: x(column), Y: y(float64(len(cells)) - row)} }
	for actual, row := range cells {
		total := sum(row)
		for predicted, n := range row {
			left, top := float64(predicted), float64(actual)
			textColour := gutterColour
			if n > 0 {
				share := float64(n) / float64(total)
				canvas.SetColor(shareColour(share))
				canvas.Fill(vg.Rectangle{Min: at(left, top+1), Max: at(left+1, top)}.Path())
				if textColour = ink; share > 0.4 {
					textColour = white
				}
			}
			if len(cells) <= maxLabelled {
				canvas.FillText(centred(sans(smallSize, textColour)), at(left+0.5, top+0.5), strconv.Itoa(n))
			}
		}
	}
}

// shareColour takes a root, so that the few errors of a good classifier still show.
func shareColour(share float64) color.Color { return blues.at(math.Sqrt(share)) }

func numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}
