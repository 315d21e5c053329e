package layers_test

import (
	"fmt"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/layers"
)

// tinyRBMs puts each exact unit type on at least one side.
func tinyRBMs() []*layers.RBM {
	return []*layers.RBM{
		kit.RBM(kit.Binary(4), kit.Binary(3), 1),
		kit.RBM(slices.Concat(kit.Binary(2), layers.Softmax().Of(3)), slices.Concat(layers.Softmax().Of(2), kit.Binary(1)), 2),
		kit.RBM(slices.Concat(layers.Gaussian(0.5).Of(1), kit.Binary(1)), kit.Binary(2), 3),
		kit.RBM(learnedGaussian(1), kit.Binary(3), 4),
		kit.RBM(kit.Binary(3), layers.Linear().Of(1), 5),
		kit.RBM(kit.Binary(3), layers.Gaussian(2).Of(1), 6),
		kit.RBM(kit.Binary(3), layers.Stepped().Of(1), 7),
	}
}

func TestConditionalsAndEnergiesAreExact(t *testing.T) {
	for _, rbm := range tinyRBMs() {
		for dtype, tolerance := range map[tensor.Dtype]float64{tensor.Float32: 1e-4, tensor.Float64: 1e-5} {
			t.Run(fmt.Sprint(rbm, " ", dtype), func(t *testing.T) {
				reference := exact.Of(rbm)
				visible := reference.Marginal().Draw(9, 1)
				hidden := reference.Marginal().Then(reference.Up).Draw(9, 2)
				var up, down, energies, freeEnergies []float64
				for i, v := range exact.Empirical(visible).States {
					h := exact.Empirical(hidden).States[i]
					up, down = append(up, reference.Up(v).Mean()...), append(down, reference.Down(h).Mean()...)
					energies, freeEnergies = append(energies, reference.Energy(v, h)), append(freeEnergies, reference.FreeEnergy(v))
				}

				b := kit.Builder()
				nodes, v, h := rbm.As(dtype).Nodes(b), kit.Input(b, dtype, visible), kit.Input(b, dtype, hidden)
				got := kit.Run(t, b, gorgonia.Nodes{nodes.HiddenMean(v), nodes.VisibleMean(h), nodes.Energy(v, h), nodes.FreeEnergy(v)})
				kit.Close(t, "hidden means", got[0], up, tolerance)
				kit.Close(t, "visible means", got[1], down, tolerance)
				kit.Close(t, "energies", got[2], energies, tolerance)
				kit.Close(t, "free energies", got[3], freeEnergies, tolerance)
			})
		}
	}
}

func TestGibbsSamplingLeavesTheDistributionUnmoved(t *testing.T) {
	for _, rbm := range tinyRBMs() {
		t.Run(rbm.String(), func(t *testing.T) {
			want := exact.Of(rbm).Marginal()
			got := kit.Apply(t, want.Draw(draws, 1), func(b *graph.Builder, v *graph.Node) *graph.Node {
				nodes := rbm.Nodes(b)
				return nodes.GibbsStep(nodes.GibbsStep(nodes.GibbsStep(v)))
			})
			kit.HasMoments(t, got, want)
			if !rbm.Visible.Has(func(u layers.Units) bool { return u.Levels == 0 }) {
				kit.Follows(t, got, want)
			}
		})
	}
}

// A step that did nothing would leave the distribution unmoved too.
func TestAGibbsStepHasTheExactTransitions(t *testing.T) {
	rbm, start := kit.Stack(4, 3).Top(), []float64{1, 0, 0, 1}
	got := kit.Apply(t, kit.Repeated(draws, start...), func(b *graph.Builder, v *graph.Node) *graph.Node { return rbm.Nodes(b).GibbsStep(v) })
	kit.Follows(t, got, exact.Of(rbm).Up(start).Then(exact.Of(rbm).Down))
}

func TestLabelChoiceIsTheExactPosterior(t *testing.T) {
	stack := kit.Labelled(3, 2, 4)
	joint := exact.Of(stack.Top()).Marginal()
	for _, x := range exact.NewLayer(kit.Binary(2)).States {
		want := joint.Where(x[0], x[1], kit.NaN, kit.NaN, kit.NaN).Mean()[2:]
		kit.Close(t, fmt.Sprint("labels of ", x), kit.Flat(kit.Must(stack.Predict(kit.Matrix(x)))), want, 1e-5)
	}
}

func TestATurnedOverRBMLeavesTheDistributionAsItWas(t *testing.T) {
	rbm := kit.Stack(4, 3).Top()
	stack := layers.Stack{rbm, rbm.TurnedOver()}
	kit.Close(t, "P(v)", exact.Generated(stack, exact.Of(stack.Top()).Marginal()).P, exact.Of(rbm).Marginal().P, 1e-12)
}

func TestClonesShareNothing(t *testing.T) {
	stack := kit.Untied(layers.Stack{kit.RBM(learnedGaussian(1, 2), kit.Binary(3), 1), kit.Stack(3, 2).Top()})
	values := func(s layers.Stack) []float64 {
		return append(kit.Parameters(s...), kit.Values(s[0].Visible[0].Own...)...)
	}
	want, clone := values(stack), stack.Clone()
	kit.Close(t, "the clone", values(clone), want, 0)
	kit.Randomize(7, clone[0].Weights, clone[0].Generative, clone[0].VisibleBias, clone[0].HiddenBias, clone[0].Visible[0].Own[0])
	kit.Close(t, "the original", values(stack), want, 0)
}
