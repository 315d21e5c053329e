package datasets

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dbn/dbn/datasets/internal/array"
	"github.com/dbn/dbn/datasets/internal/delimited"
	"github.com/dbn/dbn/datasets/internal/grid"
	"github.com/dbn/dbn/datasets/internal/images"
	"github.com/dbn/dbn/datasets/internal/input"
	"github.com/dbn/dbn/datasets/internal/libsvm"
)

// source is data whose format has been recognised, and whose rows are still to be read.
type source struct {
	ctx      context.Context
	name     string
	settings OpenSettings
	reading

	train, test grid.Reader // test may be nil
	files       []io.Closer
}

// reading is what a stream needs, so that its output can stand beside its input.
type reading struct {
	typed     bool // keep the exact text of cells
	keepEmpty bool // keep rows whose cells are all empty
}

func openSource(ctx context.Context, name string, settings OpenSettings, how reading) (*source, error) {
	if err := settings.normalize(); err != nil {
		return nil, err
	}
	s := &source{ctx: ctx, name: name, settings: settings, reading: how}
	if err := s.open(); err != nil {
		s.close()
		return nil, inSource(s.name, err)
	}
	return s, nil
}

func (s *source) close() {
	for _, file := range s.files {
		closeInput(file)
	}
	s.files = nil
}

func (s *source) open() error {
	switch s.name {
	case "mnist-sample":
		folder, err := fs.Sub(sampleFiles, "sample")
		if err != nil {
			return err
		}
		return s.openFolder(folder)
	case "mnist", "fashion-mnist":
		folder, err := s.settings.Cache.Fetch(s.ctx, s.name)
		if err != nil {
			return err
		}
		return s.openFolder(os.DirFS(folder))
	case "bars":
		s.train = &barsReader{bars: Bars(400, 0)}
		return s.ctx.Err()
	case "-":
		s.name = "standard input"
		if s.settings.Stdin == nil {
			return s.openStream(os.Stdin, nil)
		}
		return s.openStream(s.settings.Stdin, nil)
	}
	return s.openPath()
}

func (s *source) openPath() error {
	info, err := os.Stat(s.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w (the built-in sets are %s)", fs.ErrNotExist, strings.Join(BuiltIn(), ", "))
	case err != nil:
		return err
	case info.IsDir():
		return s.openFolder(os.DirFS(s.name))
	case images.IsImage(s.name):
		s.train, err = s.openImages(os.DirFS(filepath.Dir(s.name)), filepath.Base(s.name))
		return err
	}
	file, err := os.Open(s.name)
	if err != nil {
		return err
	}
	s.files = append(s.files, file)
	if !info.Mode().IsRegular() {
		return s.openStream(file, nil)
	}
	return s.openStream(file, io.NewSectionReader(file, 0, info.Size()))
}

// openStream recognises a format by its content. whole is the same bytes, if they are a file's.
func (s *source) openStream(r io.Reader, whole *io.SectionReader) error {
	content, gzipped, err := input.Decompress(cancellable{s.ctx, r})
	if err != nil {
		return err
	}
	size := int64(-1)
	if whole != nil && !gzipped {
		size = whole.Size()
	}
	switch {
	case input.HasPrefix(content, array.NPYMagic):
		return s.openArray(array.NPY(content, size))
	case input.HasPrefix(content, array.IDXMagic):
		return s.openArray(array.IDX(content, size))
	case input.HasPrefix(content, array.NPZMagic) && size >= 0:
		return s.openNPZ(whole, size)
	case input.HasPrefix(content, array.NPZMagic):
		archive, err := io.ReadAll(content) // a zip file cannot be read in one pass
		if err != nil {
			return err
		}
		return s.openNPZ(bytes.NewReader(archive), int64(len(archive)))
	}
	return s.openText(content)
}

func (s *source) openArray(rows *array.Array, err error) error {
	if err != nil {
		return err
	}
	reader, err := array.NewReader(rows, nil)
	if err != nil {
		return err
	}
	reader.Typed, s.train = s.typed, reader
	return nil
}

func (s *source) openNPZ(r io.ReaderAt, size int64) error {
	var label string
	if len(s.settings.Labels) == 1 {
		label = s.settings.Labels[0]
	}
	train, test, labelIsArray, err := array.NPZ(r, size, label)
	if err != nil {
		return err
	}
	if labelIsArray {
		s.settings.Labels = nil
	}
	train.Typed, s.train = s.typed, train
	if test != nil {
		test.Typed, s.test = s.typed, test
	}
	return nil
}

func (s *source) openText(content *bufio.Reader) error {
	lines, err := input.NewLines(content, s.settings.Encoding)
	if err != nil {
		return err
	}
	sample, err := lines.Sample()
	if err != nil {
		return err
	}
	if libsvm.Detect(sample) {
		s.train = libsvm.NewReader(lines)
		return nil
	}
	expected := slices.Concat(s.settings.Labels, s.settings.Ignore)
	if schema := s.settings.Schema; schema != nil {
		for _, column := range schema.Columns {
			expected = append(expected, column.Name)
		}
	}
	s.train, err = delimited.NewReader(lines, delimited.Settings{
		Header:    s.settings.Header,
		Decimal:   s.settings.Decimal,
		Expected:  expected,
		Typed:     s.typed,
		KeepEmpty: s.keepEmpty,
		Labels:    s.likelyLabels,
	})
	return err
}

// likelyLabels finds the labels early, so that their spelling is kept. A wrong name is
// reported later, by assignColumns.
func (s *source) likelyLabels(columns []grid.Column) (places []int) {
	names := s.settings.Labels
	if len(names) == 0 && s.settings.Schema != nil {
		for _, label := range s.settings.Schema.labels() {
			names = append(names, label.Name)
		}
	}
	index := indexColumns(columns)
	for _, name := range names {
		if place, ok := index.lookUp(name); ok {
			places = append(places, place)
		}
	}
	return places
}

func (s *source) openFolder(folder fs.FS) error {
	files, err := array.IDXFiles(folder)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return s.openImageFolder(folder)
	}
	open := func(name string) (io.Reader, error) {
		file, err := folder.Open(name)
		if err == nil {
			s.files = append(s.files, file)
		}
		return cancellable{s.ctx, file}, err
	}
	if s.train, err = array.IDXPart(files, "train", open); err != nil {
		return err
	}
	s.test, err = array.IDXPart(files, "test", open)
	return err
}

// openImageFolder takes subfolders called train and test for the two parts, not for classes.
func (s *source) openImageFolder(folder fs.FS) (err error) {
	trainFolder := subfolder(folder, "train", "training")
	if trainFolder == nil {
		s.train, err = s.openImages(folder, ".")
		return err
	}
	if s.train, err = s.openImages(trainFolder, "."); err != nil {
		return err
	}
	if testFolder := subfolder(folder, "test", "testing", "val", "valid", "validation"); testFolder != nil {
		s.test, err = s.openImages(testFolder, ".")
	}
	return err
}

// subfolder returns the first of the named folders that has folders in it, or nil. A class may
// be called "train", but then it holds only images.
func subfolder(folder fs.FS, names ...string) fs.FS {
	for _, name := range names {
		entries, _ := fs.ReadDir(folder, name) // one that cannot be read has none
		if sub, err := fs.Sub(folder, name); err == nil && slices.ContainsFunc(entries, fs.DirEntry.IsDir) {
			return sub
		}
	}
	return nil
}

// openImages reads images in the shape of the model, or else of the training part.
func (s *source) openImages(folder fs.FS, root string) (*images.Reader, error) {
	var shape []int
	if train, ok := s.train.(*images.Reader); ok {
		shape = train.Shape()
	} else if s.settings.Schema != nil {
		shape = s.settings.Schema.Image
	}
	return images.NewReader(s.ctx, folder, root, shape)
}

// cancellable stops reading when its context ends.
type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
