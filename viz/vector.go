package viz

import (
	"bytes"
	"image"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	rasterDPI       = 120
	maxRasterPixels = 32e6 // a larger drawing gets a lower resolution
)

// vector is a drawing that can be written as SVG or as PNG.
type vector struct {
	width, height vg.Length
	paint         func(draw.Canvas)
}

func (v vector) picture(title, summary string) Picture {
	formats := []format{{".svg", svgType, v.svg}, {".png", pngType, v.png}}
	return Picture{title: title, summary: summary, formats: formats}
}

func (v vector) svg() ([]byte, error) {
	canvas := vgsvg.New(v.width, v.height)
	whole := draw.New(canvas)
	whole.SetColor(white)
	whole.Fill(whole.Path())
	v.paint(whole)

	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	// Few machines have our font, but Arial has the same metrics.
	const family = `style="font-family:Liberation Sans`
	return bytes.ReplaceAll(out.Bytes(), []byte(family), []byte(family+",Arial,sans-serif")), err
}

func (v vector) png() ([]byte, error) {
	squareInches := float64(v.width / vg.Inch * v.height / vg.Inch)
	dpi := min(rasterDPI, math.Ceil(math.Sqrt(maxRasterPixels/squareInches)))
	canvas := vgimg.NewWith(vgimg.UseWH(v.width, v.height), vgimg.UseDPI(int(dpi)))
	v.paint(draw.New(canvas))
	return encodePNG(canvas.Image().(*image.RGBA))
}
