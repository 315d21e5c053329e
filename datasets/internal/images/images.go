// Package images reads PNG and JPEG files as rows, with a subfolder for each class.
package images

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg" // registers the format
	_ "image/png"  // registers the format
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/dbn/dbn/datasets/internal/grid"
	"github.com/dbn/dbn/datasets/internal/input"
)

// IsImage reports whether a file has the name of a PNG or JPEG image.
func IsImage(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg"}, strings.ToLower(path.Ext(name)))
}

// Reader is a grid.Reader of images of one size, in the order of their names.
type Reader struct {
	ctx     context.Context
	folder  fs.FS
	files   []string // still to be read
	shape   []int
	skipped []string
}

// NewReader reads root, an image or a folder of them. shape is the height, width and channels to
// expect; if it is nil the first image sets the size, and any colour image makes all colour.
func NewReader(ctx context.Context, folder fs.FS, root string, shape []int) (*Reader, error) {
	r := &Reader{ctx: ctx, folder: folder, shape: shape}
	if err := r.list(root); err != nil {
		return nil, err
	}
	if len(r.files) == 0 {
		return nil, errors.New("there are no PNG or JPEG images here, and no IDX files: name a data file instead")
	}
	if shape != nil {
		return r, nil
	}
	for _, name := range r.files {
		config, err := r.config(name)
		if err != nil {
			return nil, err
		}
		if r.shape == nil {
			r.shape = []int{config.Height, config.Width, 1}
		}
		if !isGrey(config.ColorModel) {
			r.shape[2] = 3
			break
		}
	}
	if _, _, err := input.CheckShape(append([]int{len(r.files)}, r.shape...)); err != nil {
		return nil, fmt.Errorf("%w: make the images smaller", err)
	}
	return r, nil
}

func (r *Reader) list(root string) error {
	return fs.WalkDir(r.folder, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX")
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
		case IsImage(name):
			r.files = append(r.files, name)
		default:
			r.skipped = append(r.skipped, name)
		}
		return nil
	})
}

func isGrey(model color.Model) bool {
	if palette, ok := model.(color.Palette); ok {
		return !slices.ContainsFunc(palette, func(c color.Color) bool {
			r, g, b, _ := c.RGBA()
			return r != g || g != b
		})
	}
	return model == color.GrayModel || model == color.Gray16Model
}

// Shape is the height, width and channels of the images.
func (r *Reader) Shape() []int { return r.shape }

// Notes tells of files that are not images.
func (r *Reader) Notes() []string {
	if len(r.skipped) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("files that are not PNG or JPEG are skipped: %d, such as %s", len(r.skipped), r.skipped[0])}
}

// Next reads at most the given number of images. One that is in no subfolder has no label.
func (r *Reader) Next(rows int) (*grid.Grid, error) {
	files := r.files[:min(rows, len(r.files))]
	r.files = r.files[len(files):]
	body := grid.Bytes{Columns: r.shape[0] * r.shape[1] * r.shape[2]}
	side := grid.NewBuilder([]grid.Column{{Name: "label"}, {Name: "file"}})
	for _, name := range files {
		picture, err := r.decode(name)
		if err == nil {
			err = side.AddRow()
		}
		if err != nil {
			return nil, err
		}
		body.Values = appendPixels(body.Values, picture, r.shape[2])
		side.SetNumber(0, math.NaN())
		if class, _, ok := strings.Cut(name, "/"); ok {
			side.SetWord(0, []byte(strings.ToValidUTF8(class, "\ufffd")), side.Len())
		}
		side.SetWord(1, []byte(name), side.Len())
	}
	g := &grid.Grid{Columns: grid.Unnamed(1, body.Columns), Body: body, Image: r.shape, Classes: true}
	g.Labels = g.Attach(side.Grid())[:1]
	return g, nil
}

// decode checks an image's size before it takes memory for it.
func (r *Reader) decode(name string) (picture image.Image, err error) {
	config, err := r.config(name)
	if err != nil {
		return nil, err
	}
	if config.Height != r.shape[0] || config.Width != r.shape[1] {
		return nil, fmt.Errorf("%s is %d × %d pixels, not %d × %d: resize the images to one size", name, config.Width, config.Height, r.shape[1], r.shape[0])
	}
	err = r.read(name, func(file io.Reader) error {
		picture, _, err = image.Decode(file)
		return err
	})
	return picture, err
}

func (r *Reader) config(name string) (config image.Config, err error) {
	err = r.read(name, func(file io.Reader) error {
		config, _, err = image.DecodeConfig(file)
		return err
	})
	return config, err
}

func (r *Reader) read(name string, use func(io.Reader) error) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	file, err := r.folder.Open(name)
	if err != nil {
		return err
	}
	if err := errors.Join(use(file), file.Close()); err != nil {
		return fmt.Errorf("%s is not a sound PNG or JPEG image: %w", name, err)
	}
	return nil
}

// appendPixels lays a picture over white, and appends its grey or RGB values row by row.
func appendPixels(values []byte, picture image.Image, channels int) []byte {
	canvas := image.NewRGBA(picture.Bounds())
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(canvas, canvas.Rect, picture, canvas.Rect.Min, draw.Over)
	for p := range slices.Chunk(canvas.Pix, 4) {
		if channels == 3 {
			values = append(values, p[:3]...)
		} else {
			values = append(values, color.GrayModel.Convert(color.RGBA{p[0], p[1], p[2], 255}).(color.Gray).Y)
		}
	}
	return values
}
