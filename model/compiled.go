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
	parts     []part   // what the graphs were built from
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
	var room [64]part // on the stack, since this runs for every request
	parts := m.appendParts(room[:0])
	if c := m.compiled.Load(); c != nil && slices.Equal(c.parts, parts) {
		return c, nil
	}
	if err := m.Validate(); err != nil {
		return nil, err
	}
	c := &compiled{parts: slices.Clone(parts)}
	m.compiled.Store(c)
	return c, nil
}

// part is the identity of something that a graph depends on.
type part struct {
	pointer any
	name    string
	size    int
}

func (m *Model) appendParts(parts []part) []part {
	parts = append(parts, part{pointer: m, size: len(m.Stack)}, part{pointer: m.Schema, size: len(m.Tuned)})
	for _, stack := range []layers.Stack{m.Stack, m.Tuned} {
		for _, r := range stack {
			if parts = append(parts, part{pointer: r}); r != nil {
				if r.Labelled {
					parts = append(parts, part{name: "labelled"})
				}
				parts = appendLayers(appendTensors(parts, r.Weights, r.VisibleBias, r.HiddenBias, r.Generative), r.Visible, r.Hidden)
			}
		}
	}
	for _, d := range m.Net {
		if parts = append(parts, part{pointer: d}); d != nil {
			parts = appendLayers(appendTensors(parts, d.Weights, d.Bias), d.From, d.To)
		}
	}
	return parts
}

func appendLayers(parts []part, all ...layers.Layer) []part {
	for _, layer := range all {
		for i := range layer {
			parts = appendTensors(append(parts, part{&layer[i], layer[i].Units.Name, layer[i].Width}), layer[i].Own...)
		}
	}
	return parts
}

func appendTensors(parts []part, all ...*tensor.Dense) []part {
	for _, t := range all {
		parts = append(parts, part{pointer: t})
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
	if err := batch.HasRows(rows); err != nil && !errors.Is(err, batch.ErrEmpty) {
		return datasets.Matrix{}, err
	}
	if rows.Width() != m.width() {
		return datasets.Matrix{}, fmt.Errorf("the rows have %d values, but the model takes %d; encode raw data with its Schema", rows.Width(), m.width())
	}
	function, known := c.functions.Load(p.name)
	if !known {
		function, _ = c.functions.LoadOrStore(p.name, batch.Checked(p.dtype, p.build))
	}
	return apply(function.(*batch.Function), rows)
}

func apply(f *batch.Function, rows datasets.Rows) (datasets.Matrix, error) {
	if rows.Len() == 0 { // a graph needs a row, even to tell its width
		one, err := f.Apply(context.Background(), datasets.NewMatrix(1, rows.Width()))
		return datasets.Matrix{Columns: one.Columns}, err
	}
	result, err := f.Apply(context.Background(), rows)
	if err == nil && !kernel.Finite(result.Values) {
		return datasets.Matrix{}, errors.New("the model's answer is not finite: its weights have diverged, or a value in the data is far too large")
	}
	return result, err
}
