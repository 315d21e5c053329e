package model

import (
	"math"
	"slices"
	"sort"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
)

const (
	calibrationRows = 20_000
	quantileCount   = 1001 // every tenth of a percent
)

// Calibrate stores the quantiles of the training rows' free energy, for the percentiles of Score. It takes at
// most 20,000 rows, evenly. Call it again if the first RBM is trained further.
func (m *Model) Calibrate(train datasets.Rows) error {
	if err := batch.HasRows(train); err != nil {
		return err
	}
	energies, err := m.run(batch.Sample(train, calibrationRows), m.freeEnergy)
	if err != nil {
		return err
	}
	slices.Sort(energies.Values)
	m.quantiles = make([]float32, quantileCount)
	for i := range m.quantiles {
		m.quantiles[i] = energies.Values[min(i*energies.Len()/(quantileCount-1), energies.Len()-1)]
	}
	return nil
}

// Score returns two columns: each row's free energy under Stack[0], which is higher the stranger the row is,
// and its percentile among the training rows, from 0 to 100. That is NaN if Calibrate was never called.
func (m *Model) Score(rows datasets.Rows) (datasets.Matrix, error) {
	energies, err := m.run(rows, m.freeEnergy)
	if err != nil {
		return datasets.Matrix{}, err
	}
	scores := datasets.NewMatrix(energies.Len(), 2)
	for i, energy := range energies.Values {
		scores.Row(i)[0], scores.Row(i)[1] = energy, m.percentile(energy)
	}
	return scores, nil
}

func (m *Model) freeEnergy() (pass, error) {
	rbm := m.Stack[0]
	return pass{"free energy", rbm.Dtype(), func(b *graph.Builder, x *graph.Node) *graph.Node {
		return rbm.Nodes(b).InputFreeEnergy(x)
	}}, nil
}

// percentile counts a tie as half below, so that a row equal to every training row is at 50.
func (m *Model) percentile(energy float32) float32 {
	q := m.quantiles
	if len(q) == 0 {
		return float32(math.NaN())
	}
	below := sort.Search(len(q), func(i int) bool { return q[i] >= energy })
	notAbove := sort.Search(len(q), func(i int) bool { return q[i] > energy })
	return float32(math.Round(500*float64(below+notAbove)/float64(len(q))) / 10)
}
