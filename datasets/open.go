package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/dbn/dbn/datasets/internal/grid"
)

// OpenSettings says how to read a source. The zero value works.
//
// A column is given by its name, by its number from 1, or as "first" or "last".
type OpenSettings struct {
	// Labels is the column of classes, or the columns of targets. The default is the labels that
	// the format itself has, if any.
	Labels []string
	// Ignore is columns not to learn from.
	Ignore []string
	// Task is what the labels are for. The default is to judge by their values.
	Task Task
	// Schema says that the source is for a model that already exists. It then supplies the labels,
	// which may be absent, and the task.
	Schema *Schema

	// Encoding names the encoding of text with no byte-order mark. The default is UTF-8.
	Encoding string
	// Header says whether the first row names the columns. The default is to judge by the rows.
	Header *bool
	// Decimal is the decimal mark, "point" or "comma". The default, "auto", is to judge by the rows.
	Decimal string

	// Stdin is what the source "-" reads. The default is os.Stdin.
	Stdin io.Reader
	// Cache is where "mnist" and "fashion-mnist" are kept.
	Cache Cache
}

// normalize checks the settings, and spells each default as "".
func (s *OpenSettings) normalize() error {
	if s.Schema != nil {
		if err := s.Schema.Validate(); err != nil {
			return err
		}
	}
	return cmp.Or(
		checkChoice("task", &s.Task, Classify, Regress),
		checkChoice("decimal", &s.Decimal, "point", "comma"),
	)
}

// checkChoice turns "auto" into "", and refuses anything else that is not among the choices.
func checkChoice[T ~string](setting string, value *T, choices ...T) error {
	if *value == "auto" {
		*value = ""
	}
	if *value != "" && !slices.Contains(choices, *value) {
		return fmt.Errorf("%s is %q, but must be \"auto\" or one of %q", setting, *value, choices)
	}
	return nil
}

// Open reads a source into memory. test is nil unless the source has a test part of its own.
//
// A source is "mnist-sample", "mnist", "fashion-mnist" or "bars"; "-" for standard input; a CSV,
// TSV, LIBSVM, .npy, .npz or IDX file, which may be gzipped; a folder with the four IDX files of an
// MNIST-like set; or an image, or a folder of them with a subfolder for each class.
func Open(ctx context.Context, src string, settings OpenSettings) (train, test *Table, err error) {
	s, err := openSource(ctx, src, settings, reading{})
	if err != nil {
		return nil, nil, err
	}
	defer s.close()
	if train, err = s.readAll(s.train); err != nil {
		return nil, nil, err
	}
	if s.test != nil {
		if test, err = s.readAll(s.test); err != nil {
			return nil, nil, err
		}
	}
	return train, test, nil
}

func (s *source) readAll(part grid.Reader) (*Table, error) {
	t, err := s.next(part, math.MaxInt)
	if err != nil {
		return nil, err
	}
	if t.Len() == 0 {
		err = errors.New("there is a header but no rows")
	} else if s.settings.Schema != nil {
		t, err = t.withLabelsOf(s.settings.Schema)
	} else {
		err = t.chooseTask(s.settings.Task)
	}
	return t, inSource(s.name, err)
}

// next reads some rows, and finds the columns that the settings name.
func (s *source) next(part grid.Reader, rows int) (*Table, error) {
	g, err := part.Next(rows)
	if err != nil {
		return nil, inSource(s.name, err)
	}
	t := &Table{source: s.name, grid: g, notes: part.Notes()}
	return t, inSource(s.name, t.assignColumns(s.settings))
}

func inSource(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
