package viz

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// role is what a node is to its graph, and how it looks.
type role struct {
	name       string
	fill, edge color.RGBA
	radius     vg.Length // of the corners
}

var (
	inputRole    = role{"input", rgb(0xdcecf9), rgb(0x3b8bc2), 12}
	constantRole = role{"constant", rgb(0xf1f2f4), gutterColour, 12}
	opRole       = role{"operation", white, muted, 3}
	resultRole   = role{"result", rgb(0xffedd3), rgb(0xd9822b), 3}
)

// Lengths of a diagram, in points.
const (
	headerHeight vg.Length = 60
	keyWidth     vg.Length = 290
	arrowLength  vg.Length = 5
)

var (
	headingStyle = centred(sans(10.5, ink))
	detailStyle  = centred(sans(8, rgb(0x59616c)))
)

// diagram paints a graph that has been laid out.
type diagram struct {
	title string
	layout
}

func (d diagram) paint(canvas draw.Canvas) {
	middle, top := canvas.Center().X, canvas.Max.Y
	canvas.FillText(centred(sans(titleSize, ink)), vg.Point{X: middle, Y: top - 1.5*margin}, d.title)
	paintKey(canvas, vg.Point{X: middle - keyWidth/2, Y: top - 3.3*margin})

	centre := func(b *box) vg.Point {
		return vg.Point{X: middle - d.width/2 + b.x, Y: top - headerHeight - boxHeight/2 - vg.Length(b.rank)*rankHeight}
	}
	for _, b := range slices.Concat(d.ranks...) {
		for i, operand := range b.operands {
			from, to := centre(operand), centre(b)
			paintEdge(canvas, from.Add(vg.Point{Y: -boxHeight / 2}), to.Add(vg.Point{X: b.port(i), Y: boxHeight / 2}), b)
		}
		if !b.isWaypoint() {
			paintFrame(canvas, centre(b), vg.Point{X: b.width, Y: boxHeight}, b.role)
			canvas.FillText(headingStyle, centre(b).Add(vg.Point{Y: 6}), b.heading)
			canvas.FillText(detailStyle, centre(b).Add(vg.Point{Y: -6}), b.detail)
		}
	}
}

func paintKey(canvas draw.Canvas, left vg.Point) {
	style := sans(smallSize, ink)
	style.YAlign = draw.YCenter
	for i, r := range []role{inputRole, constantRole, opRole, resultRole} {
		at := left.Add(vg.Point{X: legendIcon + vg.Length(i)*keyWidth/4})
		paintFrame(canvas, at, vg.Point{X: legendIcon, Y: 10}, r)
		canvas.FillText(style, at.Add(vg.Point{X: legendIcon * 0.75, Y: 1}), r.name)
	}
}

// paintEdge curves down to a reader. It runs on through a waypoint, and ends in an arrow at a box.
func paintEdge(canvas draw.Canvas, from, to vg.Point, reader *box) {
	end, bend := to.Add(vg.Point{Y: arrowLength}), (from.Y+to.Y+arrowLength)/2
	var path vg.Path
	path.Move(from)
	path.CubeTo(vg.Point{X: from.X, Y: bend}, vg.Point{X: to.X, Y: bend}, end)
	if reader.isWaypoint() {
		path.Line(to.Add(vg.Point{Y: -boxHeight}))
	} else {
		canvas.FillPolygon(muted, []vg.Point{to, end.Add(vg.Point{X: -2.3}), end.Add(vg.Point{X: 2.3})})
	}
	canvas.SetLineStyle(draw.LineStyle{Color: muted, Width: 0.8})
	canvas.Stroke(path)
}

// paintFrame draws a rectangle with round corners.
func paintFrame(canvas draw.Canvas, centre, size vg.Point, r role) {
	radius := r.radius * size.Y / boxHeight
	half := size.Scale(0.5)
	var path vg.Path
	path.Move(centre.Add(vg.Point{X: half.X}))
	for quarter, side := range []vg.Point{{X: 1, Y: 1}, {X: -1, Y: 1}, {X: -1, Y: -1}, {X: 1, Y: -1}} {
		pivot := centre.Add(vg.Point{X: side.X * (half.X - radius), Y: side.Y * (half.Y - radius)})
		path.Arc(pivot, radius, float64(quarter)*math.Pi/2, math.Pi/2)
	}
	path.Close()
	canvas.SetColor(r.fill)
	canvas.Fill(path)
	canvas.SetLineStyle(draw.LineStyle{Color: r.edge, Width: 0.9})
	canvas.Stroke(path)
}
