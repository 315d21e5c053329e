package model

import (
	"fmt"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
)

// Predict returns, for each encoded row, the probability of each class, or the targets in the user's units.
func (m *Model) Predict(rows datasets.Rows) (datasets.Matrix, error) {
	outputs, err := m.run(rows, m.prediction)
	if err != nil || m.Kind() != Regressor || m.Schema == nil {
		return outputs, err
	}
	return m.Schema.UnscaleTargets(outputs)
}

// Transform returns the means of a hidden layer, counted from 1. Layer 0 is the top one, or an
// autoencoder's code. It uses the fine-tuned weights, if there are any.
func (m *Model) Transform(rows datasets.Rows, layer int) (datasets.Matrix, error) {
	return m.run(rows, func() (pass, error) { return m.encoding(layer) })
}

// Reconstruct passes rows through the autoencoder, or else up and down the generative stack.
// The result is in encoded units, like the rows.
func (m *Model) Reconstruct(rows datasets.Rows) (datasets.Matrix, error) {
	return m.run(rows, m.reconstruction)
}

// Forward adds the model to a builder's graph, sharing its weights, and returns a hidden layer for the encoded
// rows x. Layer 0 is the model's own output: probabilities, targets as the schema scales them, or else what
// Transform gives.
func (m *Model) Forward(b *graph.Builder, x *graph.Node, layer int) *graph.Node {
	if err := m.Validate(); err != nil {
		return b.Fail(err)
	}
	p, err := m.encoding(layer)
	if layer == 0 && m.predicts() {
		p, err = m.prediction()
	}
	if err != nil {
		return b.Fail(err)
	}
	return p.build(b, x)
}

// The passes hold copies of the model's slices, since a graph may be built long after its pass was chosen.

func (m *Model) prediction() (pass, error) {
	switch {
	case !m.predicts():
		return pass{}, fmt.Errorf("the model (%v) has no classes or targets to predict: use transform for its features, or fine-tune it on labels", m)
	case len(m.Net) > 0:
		return pass{"predict", m.Net.Dtype(), slices.Clone(m.Net).Forward}, nil
	}
	stack := slices.Clone(m.Generative())
	return pass{"predict", stack.Dtype(), func(b *graph.Builder, x *graph.Node) *graph.Node {
		return b.Softmax(stack.LabelScores(b, x))
	}}, nil
}

func (m *Model) encoding(layer int) (pass, error) {
	depth := len(m.hiddenWidths())
	if layer < 0 || layer > depth {
		return pass{}, fmt.Errorf("there is no layer %d: the hidden layers of the model (%v) run from 1 to %d", layer, m, depth)
	}
	if layer == 0 {
		layer = depth
	}
	name := fmt.Sprint("layer ", layer)
	if len(m.Net) > 0 {
		return pass{name, m.Net.Dtype(), slices.Clone(m.Net[:layer]).Forward}, nil
	}
	return pass{name, m.Generative().Dtype(), slices.Clone(m.Generative()[:layer]).Up}, nil
}

func (m *Model) reconstruction() (pass, error) {
	if m.Kind() == Autoencoder {
		return pass{"reconstruct", m.Net.Dtype(), slices.Clone(m.Net).Forward}, nil
	}
	stack := slices.Clone(m.Generative())
	return pass{"reconstruct", stack.Dtype(), func(b *graph.Builder, x *graph.Node) *graph.Node {
		return stack.Down(b, stack.Up(b, x))
	}}, nil
}
