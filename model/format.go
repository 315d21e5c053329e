package model

import (
	"fmt"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/layers"
)

// FileName is the name of the model file in a run's folder.
const FileName = "model.safetensors"

const (
	formatName    = "dbn"
	formatVersion = 1 // every version keeps a file in testdata
	maxLayers     = 1000
	maxUnits      = 1 << 30 // in a group

	quantilesTensor    = "training.free_energy_quantiles"
	fingerprintsTensor = "training.fingerprints"
)

// architecture is the layers of a model without their values, as its file describes them.
type architecture struct {
	Stack []rbmShape   `json:"stack"`
	Tuned []rbmShape   `json:"tuned,omitempty"`
	Net   []denseShape `json:"net,omitempty"`
}

type rbmShape struct {
	Visible  []groupShape `json:"visible"`
	Hidden   []groupShape `json:"hidden"`
	Labelled bool         `json:"labelled,omitempty"`
}

type denseShape struct {
	From []groupShape `json:"from"`
	To   []groupShape `json:"to"`
}

type groupShape struct {
	Units string `json:"units"`
	Width int    `json:"width"`
}

// slots returns the place of each of the model's parameters, by its name in a file.
// The place of generative weights holds nil while they are tied.
func (m *Model) slots() map[string]**tensor.Dense {
	slots := map[string]**tensor.Dense{}
	addOwn := func(prefix string, layer layers.Layer) {
		for i, group := range layer {
			for j, name := range group.Units.Own {
				slots[fmt.Sprintf("%s.%d.%s", prefix, i, name)] = &group.Own[j]
			}
		}
	}
	for part, stack := range map[string]layers.Stack{"stack": m.Stack, "tuned": m.Tuned} {
		for i, rbm := range stack {
			prefix := fmt.Sprintf("%s.%d.", part, i)
			slots[prefix+"weights"], slots[prefix+"generative"] = &rbm.Weights, &rbm.Generative
			slots[prefix+"visible_bias"], slots[prefix+"hidden_bias"] = &rbm.VisibleBias, &rbm.HiddenBias
			addOwn(prefix+"visible", rbm.Visible)
			addOwn(prefix+"hidden", rbm.Hidden)
		}
	}
	for i, dense := range m.Net {
		prefix := fmt.Sprintf("net.%d.", i)
		slots[prefix+"weights"], slots[prefix+"bias"] = &dense.Weights, &dense.Bias
		addOwn(prefix+"from", dense.From)
		addOwn(prefix+"to", dense.To)
	}
	return slots
}

func (a architecture) checkDepth() error {
	if depth := len(a.Stack) + len(a.Tuned) + len(a.Net); depth > maxLayers {
		return fmt.Errorf("%d layers pass the limit of %d in a model file", depth, maxLayers)
	}
	return nil
}
