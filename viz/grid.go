package viz

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/dbn/dbn/datasets"
)

const (
	maxTiles       = 625     // of a grid
	maxComparisons = 45      // rows that Compare shows
	bandColumns    = 15      // rows that Compare puts side by side
	maxValues      = 1 << 23 // read from one set of rows, which bounds a grid of large images
)

// Tile is the shape of the image that a row holds: lines from the top, channels last.
// The zero Tile folds a row into a grey square, or as near to one as its width allows.
type Tile struct {
	Width, Height int
	// Channels is 1 for grey, or 3 for red, green and blue. Zero means 1.
	Channels int
}

// Images draws the first 625 rows as a grid of images. Black is 0 and white is 1, unless values lie
// beyond those, which widens the scale. NaN is green.
func Images(title string, rows datasets.Rows, tile Tile) (Picture, error) {
	images, tile, err := readTiles(rows, tile, maxTiles)
	if err != nil {
		return refuse(title, "%w", err)
	}
	normalizeTogether(images)
	summary := firstOf(images.Len(), rows.Len(), "image") + " of " + tile.size()
	return gridPicture(title, summary, paintGrid(images, tile, greys)), nil
}

// Filters draws weights, one row for each of the first 625 hidden units. Each filter has its own
// symmetric scale: blue is negative, white zero and red positive. With three channels zero is grey.
func Filters(title string, weights datasets.Rows, tile Tile) (Picture, error) {
	filters, tile, err := readTiles(weights, tile, maxTiles)
	if err != nil {
		return refuse(title, "%w", err)
	}
	for i := range filters.Len() {
		var values span
		values.includeAll(filters.Row(i))
		span{-values.magnitude(), values.magnitude()}.opened().normalize(filters.Row(i))
	}
	summary := firstOf(filters.Len(), weights.Len(), "filter") + " of " + tile.size()
	if tile.Channels == 1 {
		summary += "; red is positive, blue negative"
	}
	return gridPicture(title, summary, paintGrid(filters, tile, blueToRed)), nil
}

// Compare draws the first 45 originals, each above its other versions, such as a reconstruction, or
// a masked row and its completion. All share one scale, as in [Images]. NaN, a hidden pixel, is green.
func Compare(title string, tile Tile, originals datasets.Rows, versions ...datasets.Rows) (Picture, error) {
	first, tile, err := readTiles(originals, tile, maxComparisons)
	if err != nil {
		return refuse(title, "%w", err)
	}
	if len(versions) == 0 {
		return refuse(title, "there is nothing to compare the originals with")
	}
	lines := []datasets.Matrix{first}
	for i, version := range versions {
		if !hasValues(version) || version.Len() != originals.Len() || version.Width() != originals.Width() {
			return refuse(title, "version %d must have %d rows of %d values, as the originals do",
				i+1, originals.Len(), originals.Width())
		}
		lines = append(lines, readFirst(version, first.Len()))
	}
	normalizeTogether(lines...)
	summary := fmt.Sprintf("%s of %s, each above %s",
		firstOf(first.Len(), originals.Len(), "original"), tile.size(), count(len(versions), "other version"))
	return gridPicture(title, summary, paintBands(lines, tile)), nil
}

func gridPicture(title, summary string, pixels *image.RGBA) Picture {
	asPNG := format{".png", pngType, func() ([]byte, error) { return encodePNG(pixels) }}
	return Picture{title: title, summary: summary, formats: []format{asPNG}, pixels: pixels}
}

// readTiles copies at most limit rows, and settles the shape of their tiles.
func readTiles(rows datasets.Rows, tile Tile, limit int) (datasets.Matrix, Tile, error) {
	if !hasValues(rows) {
		return datasets.Matrix{}, tile, errors.New("there are no rows")
	}
	tile, err := tile.holding(rows.Width())
	if err != nil {
		return datasets.Matrix{}, tile, err
	}
	return readFirst(rows, min(rows.Len(), limit, max(maxValues/rows.Width(), 1))), tile, nil
}

func hasValues(rows datasets.Rows) bool {
	if set, ok := rows.(*datasets.Set); ok && (set == nil || set.Rows == nil) { // from a failed load
		return false
	}
	return rows != nil && rows.Len() > 0 && rows.Width() > 0
}

func readFirst(rows datasets.Rows, n int) datasets.Matrix {
	first := datasets.NewMatrix(n, rows.Width())
	for i := range n {
		rows.Read(first.Row(i), i)
	}
	return first
}

// normalizeTogether puts images on one scale, which covers at least 0 to 1.
func normalizeTogether(images ...datasets.Matrix) {
	scale := span{0, 1}
	for _, m := range images {
		scale.includeAll(m.Values)
	}
	for _, m := range images {
		scale.normalize(m.Values)
	}
}

// holding fills in the tile's defaults and checks it against the width of a row.
func (t Tile) holding(values int) (Tile, error) {
	if t == (Tile{}) {
		width := ceilSqrt(values)
		return Tile{Width: width, Height: ceilDiv(values, width), Channels: 1}, nil
	}
	if t.Channels == 0 {
		t.Channels = 1
	}
	if t.Channels != 1 && t.Channels != 3 {
		return t, fmt.Errorf("a tile has 1 or 3 channels, not %d", t.Channels)
	}
	if min(t.Width, t.Height) < 1 || max(t.Width, t.Height) > values || t.Width*t.Height*t.Channels != values {
		return t, fmt.Errorf("a tile of %s×%d does not match rows of %d values", t.size(), t.Channels, values)
	}
	return t, nil
}

func (t Tile) size() string { return fmt.Sprintf("%d×%d", t.Width, t.Height) }

func ceilSqrt(n int) int   { return int(math.Ceil(math.Sqrt(float64(n)))) }
func ceilDiv(a, b int) int { return (a + b - 1) / b }
