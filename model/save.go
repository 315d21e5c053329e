package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/tensorfile"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

// Save writes the model as one safetensors file, atomically. The same model gives the same bytes.
// It refuses a model with a NaN or an infinity among its weights.
func (m *Model) Save(path string) error {
	if err := m.Validate(); err != nil {
		return err
	}
	metadata, err := m.metadata()
	if err := cmp.Or(m.checkFinite(), m.architecture().checkDepth(), err); err != nil {
		return fmt.Errorf("the model was not saved: %w", err)
	}
	return tensorfile.Write(path, m.tensors(), metadata)
}

func (m *Model) checkFinite() error {
	slots := m.slots()
	for _, name := range slices.Sorted(maps.Keys(slots)) {
		if t := *slots[name]; t != nil && !tensors.Finite(t) {
			return fmt.Errorf("%s holds a NaN or an infinity; train again with a lower rate", name)
		}
	}
	return nil
}

func (m *Model) tensors() map[string]*tensor.Dense {
	named := map[string]*tensor.Dense{}
	for name, slot := range m.slots() {
		if *slot != nil {
			named[name] = *slot
		}
	}
	if len(m.quantiles) > 0 {
		named[quantilesTensor] = tensor.New(tensor.WithShape(len(m.quantiles)), tensor.WithBacking(m.quantiles))
	}
	if len(m.fingerprints) > 0 {
		named[fingerprintsTensor] = tensor.New(tensor.WithShape(len(m.fingerprints)), tensor.WithBacking(m.fingerprints))
	}
	return named
}

func (m *Model) metadata() (map[string]string, error) {
	metrics := maps.Clone(m.Info.Metrics)
	maps.DeleteFunc(metrics, func(_ string, x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })

	metadata := map[string]string{"format": formatName, "format_version": strconv.Itoa(formatVersion), "recipe": m.Info.Recipe}
	for key, value := range map[string]any{
		"architecture": m.architecture(), "schema": m.Schema, "seed": m.Info.Seed, "metrics": metrics, "split": m.Info.Split,
	} {
		text, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("its %s: %w", key, err)
		}
		if string(text) != "null" {
			metadata[key] = string(text)
		}
	}
	return metadata, nil
}

func (m *Model) architecture() architecture {
	a := architecture{Stack: stackShape(m.Stack), Tuned: stackShape(m.Tuned)}
	for _, dense := range m.Net {
		a.Net = append(a.Net, denseShape{layerShape(dense.From), layerShape(dense.To)})
	}
	return a
}

func stackShape(stack layers.Stack) (shapes []rbmShape) {
	for _, rbm := range stack {
		shapes = append(shapes, rbmShape{layerShape(rbm.Visible), layerShape(rbm.Hidden), rbm.Labelled})
	}
	return shapes
}

func layerShape(layer layers.Layer) (shapes []groupShape) {
	for _, group := range layer {
		shapes = append(shapes, groupShape{group.Units.Name, group.Width})
	}
	return shapes
}
