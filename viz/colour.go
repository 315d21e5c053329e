package viz

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/palette"
)

var (
	white = rgb(0xffffff)
	ink   = rgb(0x222831)
	muted = rgb(0x79818c)
	faint = rgb(0xe6e8eb)

	gutterColour  = rgb(0xb9bec6)
	missingColour = rgb(0x00b894) // in neither ramp of the grids

	greys     = ramp{rgb(0x000000), white}
	blueToRed = ramp{rgb(0x053061), rgb(0x4393c3), white, rgb(0xd6604d), rgb(0x67001f)}
	blues     = ramp{white, rgb(0x9ecae1), rgb(0x3b8bc2), rgb(0x08306b)}

	categories = []uint32{
		0x1f77b4, 0xff7f0e, 0x2ca02c, 0xd62728, 0x9467bd,
		0x8c564b, 0xe377c2, 0x393b49, 0xbcbd22, 0x17becf,
	}
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

// categoryColour returns the colour of the i-th series or class.
func categoryColour(i int) color.Color {
	if i < len(categories) {
		return rgb(categories[i])
	}
	// Steps of the golden ratio keep any number of hues apart.
	return palette.HSVA{H: math.Mod(float64(i)*math.Phi, 1), S: 0.6, V: 0.85, A: 1}
}

func translucent(c color.Color, alpha uint8) color.Color {
	straight := color.NRGBAModel.Convert(c).(color.NRGBA)
	straight.A = alpha
	return straight
}

// ramp is a colour scale through evenly spaced stops.
type ramp []color.RGBA

// at returns the colour at a level from 0 to 1.
func (r ramp) at(level float64) color.RGBA {
	position := level * float64(len(r)-1)
	stop := min(int(position), len(r)-2)
	from, to, share := r[stop], r[stop+1], position-float64(stop)
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-share) + float64(b)*share + 0.5) }
	return color.RGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 0xff}
}

// shades is a ramp in steps. With the gutter and missing colours they fit the palette of a GIF,
// and their number is odd so that zero has a shade of its own.
type shades [253]color.RGBA

func (r ramp) shades() *shades {
	var s shades
	for i := range s {
		s[i] = r.at(float64(i) / float64(len(s)-1))
	}
	return &s
}

// of returns the colour of a pixel, given the level from 0 to 1 of each of its 1 or 3 channels.
func (s *shades) of(levels []float32) color.RGBA {
	for _, level := range levels {
		if !finite(float64(level)) {
			return missingColour
		}
	}
	if len(levels) == 1 {
		return s[int(levels[0]*float32(len(s)-1)+0.5)]
	}
	channel := func(i int) uint8 { return uint8(levels[i]*0xff + 0.5) }
	return color.RGBA{R: channel(0), G: channel(1), B: channel(2), A: 0xff}
}
