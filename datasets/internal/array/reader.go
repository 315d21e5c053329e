package array

import (
	"fmt"
	"strconv"

	"github.com/dbn/dbn/datasets/internal/grid"
)

// Reader is a grid.Reader of an array of rows, and perhaps one of labels.
type Reader struct {
	// Typed keeps the exact value of every cell, as text.
	Typed bool

	features, labels *Array
	classes          bool
	columns          []grid.Column
	notes            []string
}

// NewReader pairs rows with their labels, which may be nil.
func NewReader(features, labels *Array) (*Reader, error) {
	if labels != nil && labels.rows != features.rows {
		return nil, fmt.Errorf("%s has %d rows, but %s has %d", features.name, features.rows, labels.name, labels.rows)
	}
	return &Reader{features: features, labels: labels, columns: grid.Unnamed(1, features.width)}, nil
}

// Notes says which arrays of an archive were taken.
func (r *Reader) Notes() []string { return r.notes }

// Next reads at most the given number of rows.
func (r *Reader) Next(rows int) (*grid.Grid, error) {
	g, err := r.features.next(r.columns, rows, r.Typed)
	if err != nil {
		return nil, err
	}
	g.Image = r.features.image()
	if r.labels == nil {
		return g, nil
	}
	names := []grid.Column{{Name: "label"}}
	if r.labels.width > 1 {
		names = make([]grid.Column, r.labels.width)
		for i := range names {
			names[i].Name = "label" + strconv.Itoa(i+1)
		}
	}
	labels, err := r.labels.next(names, rows, false)
	if err != nil {
		return nil, err
	}
	g.Labels, g.Classes = g.Attach(labels), r.classes
	return g, nil
}
