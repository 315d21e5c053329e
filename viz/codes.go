package viz

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/dbn/dbn/datasets"
)

const maxPoints = 2000

// Codes plots each row as a point, coloured by its label: an index into classes, or
// [datasets.Unlabelled]. Labels may be nil. Rows wider than two are projected onto their first two
// principal components. At most 2,000 rows are taken, evenly, and any with a NaN are left out.
func Codes(title string, codes datasets.Rows, labels []int, classes []string) (Picture, error) {
	if !hasValues(codes) {
		return refuse(title, "there are no rows")
	}
	if labels != nil && len(labels) != codes.Len() {
		return refuse(title, "there are %d labels for %d rows", len(labels), codes.Len())
	}
	for row, label := range labels {
		if label < datasets.Unlabelled || label >= len(classes) {
			return refuse(title, "row %d has label %d, but there are %d class names", row, label, len(classes))
		}
	}
	values, rows := finiteRows(codes)
	if len(rows) == 0 {
		return refuse(title, "every row has a NaN or an infinity")
	}
	flat, err := flatten(mat.NewDense(len(rows), codes.Width(), values), rows)
	if err != nil {
		return refuse(title, "%w", err)
	}

	byLabel := make(map[int]plotter.XYs)
	xs, ys := emptySpan(), emptySpan()
	for i, point := range flat.points {
		label := datasets.Unlabelled
		if labels != nil {
			label = labels[rows[i]]
		}
		byLabel[label] = append(byLabel[label], point)
		xs.include(point.X)
		ys.include(point.Y)
	}
	c := newChart(title, flat.xLabel, flat.yLabel)
	c.height = chartWidth * 0.9
	c.addGrid()
	radius := vg.Length(max(1.8, 3.2-float64(len(rows))/500))
	c.addClass("no label", byLabel[datasets.Unlabelled], muted, radius)
	for label, name := range classes {
		c.addClass(name, byLabel[label], categoryColour(label), radius)
	}
	summary := fmt.Sprintf("%d of %s, by %s and %s", len(rows), count(codes.Len(), "row"), flat.xLabel, flat.yLabel)
	return c.finish(xs.padded(), ys.padded(), summary), nil
}

func (c *chart) addClass(name string, points plotter.XYs, colour color.Color, radius vg.Length) {
	if len(points) > 0 {
		c.Add(dots(points, translucent(colour, 0xb8), radius))
		c.addLegend(name, dots(nil, colour, 3.5))
	}
}

// finiteRows reads evenly spaced rows, since a file may be sorted by class. It returns the values
// and the numbers of those that can be drawn.
func finiteRows(codes datasets.Rows) (values []float64, rows []int) {
	n := min(codes.Len(), maxPoints)
	code := make([]float32, codes.Width())
	values = make([]float64, 0, n*len(code))
	for i := range n {
		row := i * codes.Len() / n
		codes.Read(code, row)
		if slices.ContainsFunc(code, func(v float32) bool { return !finite(float64(v)) }) {
			continue
		}
		for _, v := range code {
			values = append(values, float64(v))
		}
		rows = append(rows, row)
	}
	return values, rows
}

// plane is codes in two dimensions, and the names of those.
type plane struct {
	points         plotter.XYs
	xLabel, yLabel string
}

func flatten(codes *mat.Dense, rows []int) (plane, error) {
	flat := plane{xLabel: "unit 1", yLabel: "unit 2"}
	_, width := codes.Dims()
	if width > 2 {
		scores, shares, err := principalPlane(codes)
		if err != nil {
			return flat, err
		}
		codes = scores
		flat.xLabel = fmt.Sprintf("component 1 (%.0f%% of variance)", 100*shares[0])
		flat.yLabel = fmt.Sprintf("component 2 (%.0f%% of variance)", 100*shares[1])
	}
	for i, row := range rows {
		point := plotter.XY{X: codes.At(i, 0), Y: float64(row)}
		if width > 1 {
			point.Y = codes.At(i, 1)
		}
		flat.points = append(flat.points, point)
	}
	if width == 1 {
		flat.yLabel = "row"
	}
	return flat, nil
}
