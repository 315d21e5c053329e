package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/model"
)

// tableOutput is a table of results on its way to standard output, or to a file that appears only once whole.
type tableOutput struct {
	file   *os.File
	npy    bool
	writer datasets.Writer // made with the first rows, which bring the header
}

// writeTable has fill write a table to path, or to standard output if there is none.
func writeTable(path string, fill func(*tableOutput) error) error {
	if path == "" {
		return (&tableOutput{file: os.Stdout}).run(fill)
	}
	// atomicwriter can neither seek, which a .npy header needs, nor abandon a file after bad input.
	file, err := os.CreateTemp(filepath.Dir(path), ".tmp-"+filepath.Base(path))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	err = (&tableOutput{file: file, npy: extension(path) == ".npy"}).run(fill)
	if err = cmp.Or(err, file.Chmod(0o644), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error says more
	}
	return err
}

func (o *tableOutput) run(fill func(*tableOutput) error) error {
	if err := fill(o); err != nil {
		return err
	}
	return o.writer.Finish()
}

// write adds rows, each made of its text and then its values. Either may be nil.
func (o *tableOutput) write(header []string, text [][]string, values datasets.Rows) error {
	switch {
	case o.writer != nil:
	case o.npy:
		o.writer = datasets.NewNPYWriter(o.file, len(header))
	default:
		o.writer = datasets.NewCSVWriter(o.file, header)
	}
	return o.writer.Write(text, values)
}

// writeDecoded writes encoded rows in the user's units, as records in CSV. An array cannot hold words, so there a category is its one-hot group.
func writeDecoded(out *tableOutput, schema *datasets.Schema, rows datasets.Rows) error {
	if out.npy {
		values, err := schema.Unscale(rows)
		if err != nil {
			return err
		}
		return out.write(make([]string, values.Columns), nil, values)
	}
	records, err := schema.Decode(rows)
	if err != nil {
		return err
	}
	return out.write(schema.Names(datasets.RoleNumber, datasets.RoleCategory), records, nil)
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func checkExtension(path string, allowed ...string) error {
	if path != "" && !slices.Contains(allowed, extension(path)) {
		return fmt.Errorf("cannot tell what to write to %s: end its name with %s", path, strings.Join(allowed, " or "))
	}
	return nil
}

// checkDestination refuses a path that is one of the inputs by any name, or that is not a plain file.
func checkDestination(path string, inputs ...string) error {
	existing, err := os.Stat(path)
	if err != nil {
		return nil // nothing is there to lose, and writing reports any other fault
	}
	for _, input := range inputs {
		for _, candidate := range []string{input, filepath.Join(input, model.FileName)} {
			info, err := os.Stat(candidate)
			if input == "-" {
				info, err = os.Stdin.Stat()
			}
			if err == nil && os.SameFile(existing, info) {
				return fmt.Errorf("%s is an input, and will not be written over: choose another name", path)
			}
		}
	}
	if !existing.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file: choose another name", path)
	}
	return nil
}
