package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/kernel"
	"github.com/dbn/dbn/layers"
)

// compiled holds a model's graphs between calls. They share its weights, and so follow training;
// they go out of date only when a part of the model is replaced.
type compiled struct {
	parts     []any    // what the graphs were built from
	functions sync.Map // from a pass's name to its *batch.Function
}

// pass is one way through the model.
type pass struct {
	name  string
	dtype tensor.Dtype
	build func(b *graph.Builder, x *graph.Node) *graph.Node
}

// current returns the graphs of the model as it now stands, and validates it if it has changed.
func (m *Model) current() (*compiled, error) {
	if m == nil {
		return nil, m.Validate()
	}
	parts := m.parts()
	if c := m.compiled.Load(); c != nil && slices.Equal(c.parts, parts) {
		return c, nil
	}
	if err := m.Validate(); err != nil {
		return nil, err
	}
	c := &compiled{parts: parts}
	m.compiled.Store(c)
	return c, nil
}

// parts lists the identity of everything that a graph depends on.
func (m *Model) parts() []any {
	parts := append(make([]any, 0, 64), m, m.Schema, len(m.Stack), len(m.Tuned))
	addLayers := func(a, b layers.Layer) {
		for _, layer := range []layers.Layer{a, b} {
			for i := range layer {
				parts = append(parts, &layer[i], layer[i].Units.Name, layer[i].Width)
				for _, own := range layer[i].Own {
					parts = append(parts, own)
				}
			}
		}
	}
	for _, r := range slices.Concat(m.Stack, m.Tuned) {
		if parts = append(parts, r); r != nil {
			parts = append(parts, r.Weights, r.VisibleBias, r.HiddenBias, r.Generative, r.Labelled)
			addLayers(r.Visible, r.Hidden)
		}
	}
	for _, d := range m.Net {
		if parts = append(parts, d); d != nil {
			parts = append(parts, d.Weights, d.Bias)
			addLayers(d.From, d.To)
		}
	}
	return parts
}

// run takes rows through a pass, which is chosen once the model is known to be sound.
func (m *Model) run(rows datasets.Rows, choose func() (pass, error)) (datasets.Matrix, error) {
	c, err := m.current()
	if err != nil {
		return datasets.Matrix{}, err
	}
	p, err := choose()
	if err != nil {
		return datasets.Matrix{}, err
	}
	if set, ok := rows.(*datasets.Set); rows == nil || ok && (set == nil || set.Rows == nil) {
		return datasets.Matrix{}, errors.New("the data is nil")
	}
	if rows.Width() != m.width() {
		return datasets.Matrix{}, fmt.Errorf("the rows have %d values, but the model takes %d; encode raw data with its Schema", rows.Width(), m.width())
	}
	function, _ := c.functions.LoadOrStore(p.name, batch.Map(p.dtype, p.build))
	return apply(function.(*batch.Function), rows)
}

func apply(f *batch.Function, rows datasets.Rows) (datasets.Matrix, error) {
	if rows.Len() == 0 { // a graph needs a row, even to tell its width
		one, err := f.Apply(context.Background(), datasets.NewMatrix(1, rows.Width()))
		return datasets.Matrix{Columns: one.Columns}, err
	}
	if err := batch.Check(rows); err != nil {
		return datasets.Matrix{}, err
	}
	result, err := f.Apply(context.Background(), rows)
	if err == nil && !kernel.Finite(result.Values) {
		return datasets.Matrix{}, errors.New("the model's answer is not finite: its weights have diverged, or a value in the data is far too large")
	}
	return result, err
}
