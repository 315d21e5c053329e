package pretrain_test

import (
	"slices"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
	"github.com/dbn/dbn/train"
)

func TestExactStatisticsAreTheGradientOfTheLikelihood(t *testing.T) {
	for _, rbm := range []*layers.RBM{kit.Stack(4, 3).Top(), kit.Labelled(2, 3, 2).Top(), mixedRBM()} {
		b, rows := kit.Builder(), rowsFor(rbm, 7)
		nodes := rbm.As(tensor.Float64).Nodes(b)
		cd := pretrain.NewExact(nodes, kit.Input(b, tensor.Float64, rows))
		likelihood := b.Scale(cd.Cost(), -1)
		values := kit.Run(t, b, slices.Concat(statistics(cd), b.Grad(likelihood, nodes.Learnables()...), gorgonia.Nodes{likelihood}))

		oracle, data := exact.Of(rbm), exact.Empirical(rows)
		kit.Close(t, "the statistics of "+rbm.String(), slices.Concat(values[:3]...), oracle.Gradient(data), 1e-5)
		kit.Close(t, "the gradient of the cost", slices.Concat(values[3:6]...), oracle.Gradient(data), 1e-5)
		kit.Near(t, "the likelihood", values[6][0], oracle.LogLikelihood(data), 1e-5)
	}
}

func TestEachSmallExactStepRaisesTheLikelihood(t *testing.T) {
	rbm, data := kit.Stack(6, 3).Top(), datasets.Bars(50, 1)
	likelihood := func() float64 { return exact.Of(rbm).LogLikelihood(exact.Empirical(data)) }
	before := likelihood()
	kit.OK(t, pretrain.Train(t.Context(), rbm, data, pretrain.Settings{
		Exact: true, Epochs: 30, Momentum: train.Zero, Decay: train.Zero,
		Callbacks: []train.Callback{func(p *train.Progress) error {
			if p.Event == train.EpochEnded {
				kit.Below(t, "the likelihood before a step", before, likelihood())
				before = likelihood()
			}
			return nil
		}},
	}))
}

func TestExactRefusesTooManyStates(t *testing.T) {
	greedy := func(hidden layers.Units, width int) error {
		return kit.ErrorOf(pretrain.Greedy(t.Context(), datasets.Bars(10, 1), []int{width}, pretrain.Settings{Exact: true, Hidden: hidden}))
	}
	kit.Refused(t, kit.Says("hidden states", greedy(layers.Bernoulli(), 30)), kit.Says("hidden states", greedy(layers.Rectified(), 2)))
}
