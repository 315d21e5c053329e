package pretrain

import (
	"context"
	"fmt"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/train"
)

// Measuring uses a fixed sample of the rows, so that it costs little beside an epoch.
const (
	monitoredRows = 500
	startingRows  = 4096
)

// function maps the data to a formula of the RBM and its visible layer.
func (t *trainer) function(formula func(b *graph.Builder, rbm layers.RBMNodes, v *graph.Node) *graph.Node) *batch.Function {
	return &batch.Function{Dtype: t.rbm.Dtype(), Build: func(b *graph.Builder, inputs gorgonia.Nodes) *graph.Node {
		return formula(b, t.rbm.Nodes(b), t.visible(b, inputs, false))
	}}
}

// monitor returns what measures an epoch: the squared error of a mean-field reconstruction, and by how much
// held-out rows have a higher free energy than training rows, which grows as the RBM overfits.
func (t *trainer) monitor(data datasets.Rows) (func() (train.Figures, error), error) {
	trained, err := t.sources(data, monitoredRows)
	var held []datasets.Rows
	if set, isSet := t.Validation.(*datasets.Set); err == nil && t.Validation != nil && (!isSet || set != nil) {
		if err = batch.Check(t.Validation); err == nil {
			held, err = t.sources(t.Validation, monitoredRows)
		}
		if err != nil {
			return nil, fmt.Errorf("validation rows: %w", err)
		}
	}
	errorAndEnergy := t.function(func(b *graph.Builder, rbm layers.RBMNodes, v *graph.Node) *graph.Node {
		miss := b.Sub(rbm.VisibleMean(rbm.HiddenMean(v)), v)
		return b.Join(b.RowSums(b.Mul(miss, miss)), rbm.FreeEnergy(v))
	})
	energy := t.function(func(_ *graph.Builder, rbm layers.RBMNodes, v *graph.Node) *graph.Node { return rbm.FreeEnergy(v) })

	return func() (train.Figures, error) {
		means, err := errorAndEnergy.Means(context.Background(), trained...)
		if err != nil {
			return nil, err
		}
		figures := train.Figures{"reconstruction_error": means[0]}
		if held != nil {
			heldMeans, err := energy.Means(context.Background(), held...)
			if err != nil {
				return nil, err
			}
			figures["free_energy_gap"] = heldMeans[0] - means[1]
		}
		return figures, nil
	}, err
}

func (t *trainer) means(data datasets.Rows, formula func(b *graph.Builder, rbm layers.RBMNodes, v *graph.Node) *graph.Node) ([]float64, error) {
	sources, err := t.sources(data, startingRows)
	if err != nil {
		return nil, err
	}
	return t.function(formula).Means(context.Background(), sources...)
}

// startVisibleBias makes each visible unit's mean that of its data, so that no weight has to learn it.
func (t *trainer) startVisibleBias(data datasets.Rows) error {
	means, err := t.means(data, func(_ *graph.Builder, _ layers.RBMNodes, v *graph.Node) *graph.Node { return v })
	if err == nil {
		tensors.Write(t.rbm.VisibleBias, t.rbm.Visible.Biases(means))
	}
	return err
}

func (t *trainer) startOffsets(data datasets.Rows) error {
	means, err := t.means(data, func(b *graph.Builder, rbm layers.RBMNodes, v *graph.Node) *graph.Node {
		return b.Join(rbm.Visible.Signal(b, v), rbm.Hidden.Signal(b, rbm.HiddenMean(v)))
	})
	if err == nil {
		tensors.Write(t.visibleOffset, means)
		tensors.Write(t.hiddenOffset, means[t.rbm.Visible.Width():])
	}
	return err
}
