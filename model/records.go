package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dbn/dbn/datasets"
)

// Prediction is the answer for one record: a class with the probability of each, or targets by name.
type Prediction struct {
	Class         string             `json:"class,omitempty"`
	Probabilities map[string]float32 `json:"probabilities,omitempty"`
	Targets       map[string]float32 `json:"targets,omitempty"`
}

// String gives the class and its probability, or the targets.
func (p Prediction) String() string {
	if p.Probabilities == nil {
		return strings.TrimPrefix(fmt.Sprint(p.Targets), "map")
	}
	return fmt.Sprintf("%s (probability %.3g)", p.Class, p.Probabilities[p.Class])
}

// PredictRecord predicts from one raw record, whose keys are column names. Its values are those that
// datasets.Schema.EncodeRecord takes: numbers, times, text, or nil for a missing one.
func (m *Model) PredictRecord(record map[string]any) (Prediction, error) {
	if _, err := m.current(); err != nil {
		return Prediction{}, err
	}
	schema := m.SchemaOrDefault()
	row, err := schema.EncodeRecord(record)
	if err != nil {
		return Prediction{}, err
	}
	outputs, err := m.Predict(datasets.Matrix{Values: row, Columns: len(row)})
	if err != nil {
		return Prediction{}, err
	}
	if m.Kind() == Regressor {
		return Prediction{Targets: byName(schema.Names(datasets.RoleTarget), outputs.Values)}, nil
	}
	return Prediction{Class: m.Likeliest(outputs)[0], Probabilities: byName(schema.Classes, outputs.Values)}, nil
}

func byName(names []string, values []float32) map[string]float32 {
	named := make(map[string]float32, len(names))
	for i, name := range names {
		named[name] = values[i]
	}
	return named
}

// Likeliest names the most probable class in each row of a classifier's Predict, and the first of a tie.
// It returns nil for a matrix that lacks a column for each class.
func (m *Model) Likeliest(probabilities datasets.Matrix) []string {
	classes := m.SchemaOrDefault().Classes
	if len(classes) == 0 || probabilities.Columns != len(classes) {
		return nil
	}
	names := make([]string, probabilities.Len())
	for i := range names {
		row := probabilities.Row(i)
		names[i] = classes[max(slices.Index(row, slices.Max(row)), 0)]
	}
	return names
}

// SchemaOrDefault returns Schema or, if that is nil, one that takes columns x1, x2, … as they are.
// Its classes are 0, 1, …, and its targets y1, y2, ….
func (m *Model) SchemaOrDefault() *datasets.Schema {
	if m.Schema != nil {
		return m.Schema
	}
	schema := &datasets.Schema{Scaling: datasets.ScaleNone, Kind: datasets.KindReal}
	if _, err := m.current(); err != nil {
		return schema
	}
	addColumns := func(prefix string, count int, role datasets.Role) {
		for i := range count {
			schema.Columns = append(schema.Columns, datasets.Column{Name: fmt.Sprint(prefix, i+1), Role: role, Scale: 1})
		}
	}
	addColumns("x", m.width(), datasets.RoleNumber)
	switch m.Kind() {
	case Regressor:
		addColumns("y", m.outputs(), datasets.RoleTarget)
	case Classifier:
		schema.Columns = append(schema.Columns, datasets.Column{Name: "label", Role: datasets.RoleClass})
		for class := range m.outputs() {
			schema.Classes = append(schema.Classes, strconv.Itoa(class))
		}
	}
	return schema
}
