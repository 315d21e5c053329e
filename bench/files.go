package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dbn/dbn/datasets"
)

func saveNPY(path string, rows datasets.Rows) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	array := datasets.NewNPYWriter(file, rows.Width())
	return errors.Join(array.Write(nil, rows), array.Finish(), file.Close())
}

func saveCSV(folder string, data source) (path string, err error) {
	set, err := data.load(folder)
	if err != nil {
		return "", err
	}
	header, labels := []string{"class"}, [][]string(nil)
	for column := range set.Width() {
		header = append(header, fmt.Sprint("x", column+1))
	}
	for _, label := range set.Labels {
		labels = append(labels, []string{set.Classes[label]})
	}
	file, err := os.Create(filepath.Join(folder, data.name+".csv"))
	if err != nil {
		return "", err
	}
	table := datasets.NewCSVWriter(file, header)
	return file.Name(), errors.Join(table.Write(labels, set), table.Finish(), file.Close())
}

// asLIBSVM passes data through a file of that format, which is how a user gets sparse rows.
func asLIBSVM(s source) source {
	return source{s.name, func(folder string) (*datasets.Set, error) {
		set, err := s.load(folder)
		if err != nil {
			return nil, err
		}
		var text []byte
		values, path := make([]float32, set.Width()), filepath.Join(folder, s.name+".libsvm")
		for row, label := range set.Labels {
			set.Read(values, row)
			text = fmt.Append(text, label)
			for column, x := range values {
				if x != 0 {
					text = fmt.Appendf(text, " %d:%g", column+1, x)
				}
			}
			text = append(text, '\n')
		}
		if err := os.WriteFile(path, text, 0o666); err != nil {
			return nil, err
		}
		table, _, err := datasets.Open(context.Background(), path, datasets.OpenSettings{})
		if err != nil {
			return nil, err
		}
		schema, _, err := datasets.Fit(table, datasets.FitSettings{})
		if err == nil {
			set, _, err = schema.Encode(table)
		}
		return set, err
	}}
}
