// Package viz draws what a net has learned: grids of images and filters, plots, expression graphs,
// and an HTML page that gathers them.
//
// Every drawing function returns a [Picture], which shows inline as the last value of a notebook
// cell and saves to a file. A picture keeps no reference to the data that it was drawn from.
package viz

import (
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"image"
	"path/filepath"
	"strings"

	"github.com/moby/sys/atomicwriter"
)

// Picture is a finished drawing.
type Picture struct {
	title   string
	summary string      // what it shows, in words
	formats []format    // notebooks and pages show the first
	pixels  *image.RGBA // of a grid, which can be a frame of an animation
}

// format is one way to write a picture down.
type format struct {
	extension string
	mediaType string
	encode    func() ([]byte, error)
}

const (
	pngType  = "image/png"
	gifType  = "image/gif"
	svgType  = "image/svg+xml"
	htmlType = "text/html"
	textType = "text/plain"
)

var errBlank = errors.New("viz: the picture is blank; check the error of the function that drew it")

// String returns the title and says what the picture shows.
func (p Picture) String() string {
	switch {
	case len(p.formats) == 0:
		return "blank picture"
	case p.title == "":
		return p.summary
	}
	return p.title + ": " + p.summary
}

// Save writes the picture, atomically, in the format that the extension of path names:
// .png for a grid, .gif for an animation, and .svg or .png for a plot or a graph.
func (p Picture) Save(path string) error {
	if len(p.formats) == 0 {
		return errBlank
	}
	return save(path, p.formats...)
}

// SimpleRender returns the picture and its plain text by media type. Notebooks call it.
func (p Picture) SimpleRender() map[string]any {
	mediaType, data, err := p.inline()
	if err != nil {
		return map[string]any{textType: err.Error()}
	}
	forms := map[string]any{textType: p.String()}
	switch mediaType {
	case svgType, gifType: // nbconvert strips a bare SVG, and not every front end shows a bare GIF
		forms[htmlType] = `<img src="` + dataURL(mediaType, data) + `" alt="` + html.EscapeString(p.String()) + `">`
	default:
		forms[mediaType] = data
	}
	return forms
}

// inline encodes the picture for a notebook or a page.
func (p Picture) inline() (mediaType string, data []byte, err error) {
	if len(p.formats) == 0 {
		return "", nil, errBlank
	}
	data, err = p.formats[0].encode()
	return p.formats[0].mediaType, data, err
}

func dataURL(mediaType string, data []byte) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
}

func save(path string, formats ...format) error {
	var extensions []string
	for _, f := range formats {
		if !strings.EqualFold(filepath.Ext(path), f.extension) {
			extensions = append(extensions, f.extension)
			continue
		}
		data, err := f.encode()
		if err == nil {
			err = atomicwriter.WriteFile(path, data, 0o644)
		}
		if err != nil {
			return fmt.Errorf("viz: saving %s: %w", path, err)
		}
		return nil
	}
	return fmt.Errorf("viz: saving %s: the name must end in %s", path, strings.Join(extensions, " or "))
}

// refuse is how a drawing function fails. The title tells the user which picture it was.
func refuse(title, reason string, args ...any) (Picture, error) {
	return Picture{}, fmt.Errorf("viz: drawing %q: %w", title, fmt.Errorf(reason, args...))
}
