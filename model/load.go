package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/tensorfile"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

// Load reads a model file, or the one in a run's folder. A model with unit types of your own needs them
// passed as custom.
func Load(path string, custom ...layers.Units) (*Model, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	named, metadata, err := tensorfile.ReadIf(path, checkFormat)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%w; give a model file, or the folder of a finished run", err)
	}
	if err != nil {
		return nil, err
	}
	m, err := decode(named, metadata, custom)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func checkFormat(metadata map[string]string) error {
	switch version, err := strconv.Atoi(metadata["format_version"]); {
	case metadata["format"] != formatName || err != nil || version < 1:
		return errors.New("it is not a dbn model, or its header is corrupt")
	case version > formatVersion:
		return fmt.Errorf("its format version %d is newer than this dbn reads (%d); upgrade dbn", version, formatVersion)
	}
	return nil
}

func decode(named map[string]*tensor.Dense, metadata map[string]string, custom []layers.Units) (*Model, error) {
	m := &Model{Info: Info{Recipe: metadata["recipe"]}}
	var shape architecture
	for key, place := range map[string]any{
		"architecture": &shape, "schema": &m.Schema, "seed": &m.Info.Seed, "metrics": &m.Info.Metrics, "split": &m.Info.Split,
	} {
		if err := json.Unmarshal([]byte(cmp.Or(metadata[key], "null")), place); err != nil {
			return nil, fmt.Errorf("the model's %s is corrupt: %w", key, err)
		}
	}
	if string(m.Info.Split) == "null" {
		m.Info.Split = nil
	}
	if err := shape.checkDepth(); err != nil {
		return nil, err
	}

	a := assembler{custom: custom}
	if m.Stack, m.Tuned, m.Net = a.stack(shape.Stack), a.stack(shape.Tuned), a.net(shape.Net); a.err != nil {
		return nil, a.err
	}
	if err := m.fill(named); err != nil {
		return nil, fmt.Errorf("the model is corrupt: %w", err)
	}
	return m, nil
}

// fill puts each tensor of a file in its place.
func (m *Model) fill(named map[string]*tensor.Dense) error {
	slots := m.slots()
	for _, name := range slices.Sorted(maps.Keys(named)) {
		switch t := named[name]; {
		case slots[name] != nil:
			*slots[name] = t
		case name == quantilesTensor && t.Dtype() == tensor.Float32 && tensors.Finite(t) && slices.IsSorted(t.Float32s()):
			m.quantiles = t.Float32s()
		case name == fingerprintsTensor && t.Dtype() == tensor.Uint64 && slices.IsSorted(t.Uint64s()):
			m.fingerprints = t.Uint64s()
		default:
			return fmt.Errorf("tensor %.60q does not belong in it", name)
		}
	}
	if err := m.Validate(); err != nil {
		return err
	}
	return m.checkFinite()
}

// assembler makes layers that have no values yet, so a width that a file overstates costs no memory.
// It keeps the first error.
type assembler struct {
	custom []layers.Units
	err    error
}

func (a *assembler) stack(shapes []rbmShape) (stack layers.Stack) {
	for _, shape := range shapes {
		stack = append(stack, &layers.RBM{Visible: a.layer(shape.Visible), Hidden: a.layer(shape.Hidden), Labelled: shape.Labelled})
	}
	return stack
}

func (a *assembler) net(shapes []denseShape) (net layers.Net) {
	for _, shape := range shapes {
		net = append(net, &layers.Dense{From: a.layer(shape.From), To: a.layer(shape.To)})
	}
	return net
}

func (a *assembler) layer(shapes []groupShape) (layer layers.Layer) {
	for _, shape := range shapes {
		units, err := layers.UnitsNamed(shape.Units, a.custom...)
		switch {
		case a.err != nil:
			return nil
		case err != nil:
			a.err = fmt.Errorf("%w; pass a type of your own to model.Load", err)
		case shape.Width > maxUnits:
			a.err = fmt.Errorf("a group of %d units passes the limit of %d", shape.Width, maxUnits)
		}
		layer = append(layer, layers.Group{Units: units, Width: shape.Width, Own: make([]*tensor.Dense, len(units.Own))})
	}
	return layer
}
