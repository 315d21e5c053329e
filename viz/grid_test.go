package viz

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/dbn/dbn/datasets"
)

var black, grey = rgb(0x000000), rgb(0x808080)

func noise(rows, columns int) datasets.Matrix {
	m, random := datasets.NewMatrix(rows, columns), rand.New(rand.NewPCG(3, 4))
	for i := range m.Values {
		m.Values[i] = float32(random.NormFloat64())
	}
	return m
}

// colours returns the colour of each pixel, as a page of text is read.
func colours(grid image.Image) (found []color.RGBA) {
	for y := range grid.Bounds().Dy() {
		for x := range grid.Bounds().Dx() {
			found = append(found, color.RGBAModel.Convert(grid.At(x, y)).(color.RGBA))
		}
	}
	return found
}

// values returns the colour of each value, likewise, in a grid of tiles that are two values wide.
func values(grid image.Image, tileHeight int) (found []color.RGBA) {
	const zoom = tileSide / 2
	const gutter = zoom / 3
	centre := func(value, side int) int { return (value/side+1)*gutter + value*zoom + zoom/2 }
	for y := 0; centre(y, tileHeight) < grid.Bounds().Dy(); y++ {
		for x := 0; centre(x, 2) < grid.Bounds().Dx(); x++ {
			found = append(found, color.RGBAModel.Convert(grid.At(centre(x, 2), centre(y, tileHeight))).(color.RGBA))
		}
	}
	return found
}

func TestGridsPutEachValueInItsPlaceAndColour(t *testing.T) {
	blue, red, pair := blueToRed[0], blueToRed[4], Tile{Width: 2, Height: 1}
	for name, c := range map[string]struct {
		picture Picture
		height  int
		want    []color.RGBA
	}{
		"lines run from the top": {
			must(Images("", matrix(4, 0, 1, 0.5, nan), Tile{})), 2,
			[]color.RGBA{black, white, grey, missingColour},
		},
		"a row that is no square leaves a gap": {
			must(Images("", matrix(3, 0, 0, 0), Tile{})), 2,
			[]color.RGBA{black, black, black, gutterColour},
		},
		"the scale widens": {
			must(Images("", matrix(2, -3, 5, 1, 1), pair)), 1,
			[]color.RGBA{black, white, grey, grey},
		},
		"channels come last": {
			must(Images("", matrix(6, 1, 0, 0, 0, 0.5, 1), Tile{2, 1, 3})), 1,
			[]color.RGBA{rgb(0xff0000), rgb(0x0080ff)},
		},
		"each filter is symmetric about zero": {
			must(Filters("", matrix(2, -9, 9, 0, 0.1, 0, 0, nan, -2), pair)), 1,
			[]color.RGBA{blue, red, white, red, white, white, missingColour, blue},
		},
		"versions lie below, on the same scale": {
			must(Compare("", pair, matrix(2, 0, 1), matrix(2, nan, 2))), 1,
			[]color.RGBA{black, grey, missingColour, white},
		},
	} {
		if got := values(decoded(t, c.picture), c.height); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestDrawingLeavesTheRowsAlone(t *testing.T) {
	weights := noise(3, 4)
	must(Filters("", weights, Tile{}))
	must(Codes("", weights, nil, nil))
	if !slices.Equal(weights.Values, noise(3, 4).Values) {
		t.Error("the rows changed")
	}
}

func TestAnimationKeepsItsFramesExactly(t *testing.T) {
	frames := []Picture{must(Filters("", noise(1, 900), Tile{})), must(Images("", noise(1, 900), Tile{}))}
	got := must(gif.DecodeAll(bytes.NewReader(saved(t, must(Animate("", frames, time.Second/2)), "a.gif"))))
	if !slices.Equal(got.Delay, []int{50, 50}) || got.LoopCount != 0 {
		t.Fatalf("delays are %v and the loop count %d", got.Delay, got.LoopCount)
	}
	for i, frame := range frames {
		if !slices.Equal(colours(got.Image[i]), colours(frame.pixels)) {
			t.Errorf("frame %d changed", i)
		}
	}
}

func TestManyColoursSurviveAsPNGAndFitAGIF(t *testing.T) {
	grid := must(Images("", noise(1, 2700), Tile{30, 30, 3}))
	if !slices.Equal(colours(decoded(t, grid)), colours(grid.pixels)) {
		t.Error("the PNG lost colours")
	}
	got := must(gif.Decode(bytes.NewReader(saved(t, must(Animate("", []Picture{grid}, 0)), "a.gif"))))
	if got.Bounds() != grid.pixels.Rect {
		t.Errorf("the GIF covers %v, want %v", got.Bounds(), grid.pixels.Rect)
	}
}

func BenchmarkFiltersAndCurves(b *testing.B) {
	weights, dir := noise(500, 784), b.TempDir()
	loss := Series{Name: "loss", Y: []float64{9, 5, 3, 2, 1.5, 1.2, 1.1, 1}}
	for b.Loop() {
		for _, p := range []Picture{must(Filters("", weights, Tile{})), must(Curves("Loss", "epoch", "nats", loss))} {
			if err := p.Save(filepath.Join(dir, "picture.png")); err != nil {
				b.Fatal(err)
			}
		}
	}
}
