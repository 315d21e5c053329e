package viz

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"

	"github.com/dbn/dbn/datasets"
)

// Lengths on a sheet, in screen pixels.
const (
	sheetSide = 880 // tiles are enlarged until the sheet would pass this,
	tileSide  = 96  // or a tile would pass this
	minGutter = 2
	bandGap   = 10
)

// sheet is an image on which tiles are painted, each enlarged by a whole factor to stay crisp.
type sheet struct {
	*image.RGBA
	tile   Tile
	zoom   int
	gutter int
	shades *shades
}

// paintGrid lays out images, whose values are levels from 0 to 1, in reading order.
func paintGrid(images datasets.Matrix, tile Tile, colours ramp) *image.RGBA {
	columns := gridColumns(images.Len())
	s := newSheet(tile, colours, columns, ceilDiv(images.Len(), columns), 0)
	for i := range images.Len() {
		s.paint(images.Row(i), s.corner(i%columns, i/columns))
	}
	return s.RGBA
}

// gridColumns puts a few tiles on one line, and more in a near square, with no gap if it can.
func gridColumns(tiles int) int {
	if tiles <= 10 {
		return tiles
	}
	square := ceilSqrt(tiles)
	for columns := square; columns <= square*3/2; columns++ {
		if tiles%columns == 0 {
			return columns
		}
	}
	return square
}

// paintBands gives each matrix a line, and wraps the lines together into bands.
func paintBands(lines []datasets.Matrix, tile Tile) *image.RGBA {
	bands := ceilDiv(lines[0].Len(), bandColumns)
	columns := ceilDiv(lines[0].Len(), bands)
	s := newSheet(tile, greys, columns, bands*len(lines), (bands-1)*bandGap)
	for line, images := range lines {
		for i := range images.Len() {
			band := i / columns
			s.paint(images.Row(i), s.corner(i%columns, band*len(lines)+line).Add(image.Pt(0, band*bandGap)))
		}
	}
	return s.RGBA
}

func newSheet(tile Tile, colours ramp, columns, lines, extraHeight int) sheet {
	zoom := min(sheetSide/max(columns*tile.Width, lines*tile.Height), tileSide/max(tile.Width, tile.Height))
	s := sheet{tile: tile, zoom: max(zoom, 1), shades: colours.shades()}
	s.gutter = max(minGutter, s.zoom/3) // beside large pixels, a thin line would not part the tiles
	s.RGBA = image.NewRGBA(image.Rectangle{Max: s.corner(columns, lines).Add(image.Pt(0, extraHeight))})
	draw.Draw(s.RGBA, s.Rect, image.NewUniform(gutterColour), image.Point{}, draw.Src)
	return s
}

// corner returns the top left of a tile.
func (s sheet) corner(column, line int) image.Point {
	return image.Pt(s.gutter+column*(s.tile.Width*s.zoom+s.gutter), s.gutter+line*(s.tile.Height*s.zoom+s.gutter))
}

func (s sheet) paint(levels []float32, corner image.Point) {
	channels := s.tile.Channels
	for pixel := range len(levels) / channels {
		colour := s.shades.of(levels[pixel*channels:][:channels])
		at := image.Pt(pixel%s.tile.Width, pixel/s.tile.Width).Mul(s.zoom).Add(corner)
		for y := range s.zoom {
			for x := range s.zoom {
				s.SetRGBA(at.X+x, at.Y+y, colour)
			}
		}
	}
}

// encodePNG prefers a palette, which makes a grid both smaller and quicker to compress.
func encodePNG(pixels *image.RGBA) ([]byte, error) {
	var source image.Image = pixels
	if paletted, ok := exactPalette(pixels); ok {
		source = paletted
	}
	var out bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, source)
	return out.Bytes(), err
}

// exactPalette converts an opaque image without loss, if it has at most 256 colours.
func exactPalette(pixels *image.RGBA) (*image.Paletted, bool) {
	out := image.NewPaletted(pixels.Rect, nil)
	indexOf := make(map[color.RGBA]uint8, 256)
	var previous color.RGBA
	var index uint8
	for i := range out.Pix {
		channels := pixels.Pix[4*i:][:4]
		if colour := (color.RGBA{R: channels[0], G: channels[1], B: channels[2], A: 0xff}); colour != previous {
			var known bool
			if index, known = indexOf[colour]; !known {
				if len(out.Palette) == 256 {
					return nil, false
				}
				index = uint8(len(out.Palette))
				indexOf[colour], out.Palette = index, append(out.Palette, colour)
			}
			previous = colour
		}
		out.Pix[i] = index
	}
	return out, true
}
