package pretrain_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
)

func statistics(cd pretrain.CD) gorgonia.Nodes {
	return gorgonia.Nodes{cd.Weights, cd.VisibleBias, cd.HiddenBias}
}

func mixedRBM() *layers.RBM {
	visible := slices.Concat(layers.Gaussian(0.5).Of(1), kit.Binary(1), layers.Softmax().Of(2))
	return kit.RBM(visible, slices.Concat(kit.Binary(1), layers.Softmax().Of(2)), 1)
}

// rowsFor returns data that suits an RBM's units, but not its weights.
func rowsFor(rbm *layers.RBM, count int) datasets.Matrix {
	return exact.NewLayer(rbm.Visible).Given(make([]float64, rbm.Visible.Width())).Draw(count, 1)
}

func TestStatisticsAreMinusTheGradientOfTheCost(t *testing.T) {
	rbms := []*layers.RBM{kit.Stack(4, 3).Top(), kit.Labelled(2, 3, 2).Top(), mixedRBM()}
	for _, hidden := range []layers.Units{layers.Stepped(), layers.Rectified(), layers.Gaussian(2)} {
		rbms = append(rbms, kit.RBM(kit.Binary(3), hidden.Of(2), 1))
	}
	for _, rbm := range rbms {
		for _, chain := range []pretrain.Chain{{}, {Steps: 2, MeanField: true}, {MeanLabels: true}} {
			b := kit.Builder()
			nodes := rbm.As(tensor.Float64).Nodes(b)
			cd := pretrain.NewCD(nodes, kit.Input(b, tensor.Float64, rowsFor(rbm, 7)), chain)
			values := kit.Run(t, b, append(statistics(cd), b.Grad(b.Scale(cd.Cost(), -1), nodes.Learnables()...)...))
			kit.Close(t, fmt.Sprintf("%v, %+v", rbm, chain), slices.Concat(values[:3]...), slices.Concat(values[3:]...), 1e-9)
		}
	}
}

func TestDiscriminationAveragesToTheGradientOfTheLabelsLogProbability(t *testing.T) {
	const rows, weight = 20_000, 3
	rbm, row := kit.Labelled(3, 3, 2).Top().As(tensor.Float64), []float64{1, 0, 1, 0, 1, 0}
	b := kit.Builder()
	nodes, v := rbm.Nodes(b), kit.Input(b, tensor.Float64, kit.Repeated(rows, row...))
	plain := pretrain.NewCD(nodes, v, pretrain.Chain{})
	hybrid := plain
	hybrid.Discriminate(weight)
	logProbability := b.Mean(b.Sub(nodes.InputFreeEnergy(b.Columns(v, 0, 3)), nodes.FreeEnergy(v)))
	values := kit.Run(t, b, slices.Concat(statistics(hybrid), statistics(plain), b.Grad(b.Scale(logProbability, weight), nodes.Learnables()...)))

	added, want := slices.Concat(values[:3]...), slices.Concat(values[6:]...)
	floats.Sub(added, slices.Concat(values[3:6]...))
	tolerance := kit.Sigmas * weight * 0.5 / math.Sqrt(rows)
	kit.Close(t, "the added statistics", added, want, tolerance)
	kit.Below(t, "the tolerance", 5*tolerance, floats.Norm(want, math.Inf(1)))
}

func TestStatisticsAverageToThoseOfTheExactChain(t *testing.T) {
	const rows = 20_000
	tolerance := kit.Sigmas * 0.5 / math.Sqrt(rows) // each term lies between 0 and 1
	rbm, start := kit.Stack(4, 3).Top(), []float64{1, 0, 0, 1}
	kit.Scale(2, rbm.Weights) // so that one step is far from mixing
	reference, data := exact.Of(rbm), exact.Empirical(kit.Matrix(start))
	sampled := func(steps int) []float64 {
		b := kit.Builder()
		cd := pretrain.NewCD(rbm.Nodes(b), kit.Input(b, tensor.Float32, kit.Repeated(rows, start...)), pretrain.Chain{Steps: steps})
		return slices.Concat(kit.Run(t, b, statistics(cd))...)
	}

	oneStep := reference.Statistics(data)
	floats.Sub(oneStep, reference.Statistics(data.Then(reference.Up).Then(reference.Down)))
	kit.Close(t, "CD-1", sampled(1), oneStep, tolerance)
	kit.Close(t, "CD-15 against the likelihood gradient", sampled(15), reference.Gradient(data), tolerance)
	kit.Below(t, "the bias of CD-1", 2*tolerance, floats.Distance(oneStep, reference.Gradient(data), math.Inf(1)))
}

func TestFusedUpdatesAddTheStatistics(t *testing.T) {
	const rate = 0.25
	step := func(readStatistics bool) (parameters, read []float64) {
		rbm, b := mixedRBM(), kit.Builder()
		cd := pretrain.NewCD(rbm.Nodes(b), kit.Input(b, tensor.Float32, rowsFor(rbm, 9)), pretrain.Chain{Steps: 2})
		var outputs gorgonia.Nodes
		if readStatistics {
			outputs = append(statistics(cd), cd.P0, cd.VK, cd.PK)
		}
		read = slices.Concat(kit.Run(t, b, outputs, cd.Updates(&graph.SGD{Rate: rate})...)...)
		return kit.Parameters(rbm), read
	}
	fused, _ := step(false)
	unfused, read := step(true)
	kit.Close(t, "fused against unfused", fused, unfused, 0)

	want := kit.Parameters(mixedRBM())
	floats.AddScaled(want, rate, read[:len(want)])
	kit.Close(t, "the step", fused, want, 1e-6)
}

// runGraph runs the graph of some settings on the data, with values for its other inputs.
func runGraph(t *testing.T, rbm *layers.RBM, s pretrain.Settings, data datasets.Matrix, inputs map[string][]float64) (got []float64, v0, vk exact.Distribution) {
	s.Batch = data.Len()
	cd := kit.Must(pretrain.Graph(rbm, s))
	set := func(name string, values []float64) {
		tensors.Write(cd.Graph().ByName(name)[0].Value().(*tensor.Dense), values)
	}
	set("data", kit.Flat(data))
	for name, values := range inputs {
		set(name, values)
	}
	values := kit.Run(t, kit.Builder(), append(statistics(cd), cd.V0, cd.VK))
	rows := func(flat []float64) exact.Distribution {
		return exact.Empirical(kit.Matrix(slices.Collect(slices.Chunk(flat, rbm.Visible.Width()))...))
	}
	return slices.Concat(values[:3]...), rows(values[3]), rows(values[4])
}

func TestCenteredStatisticsFollowTheirFormula(t *testing.T) {
	rbm, mu, lambda := kit.Stack(3, 2).Top(), []float64{0.1, 0.5, 0.8}, []float64{0.3, 0.6}
	got, v0, vk := runGraph(t, rbm, pretrain.Settings{Centered: true}, rowsFor(rbm, 9), map[string][]float64{"μ": mu, "λ": lambda})

	centered := func(state []float64) []float64 {
		v, h := slices.Clone(state), exact.Of(rbm).Up(state).Mean()
		floats.Sub(v, mu)
		floats.Sub(h, lambda)
		return slices.Concat(exact.Outer(v, h), v, h)
	}
	want := v0.Expect(centered)
	floats.Sub(want, vk.Expect(centered))
	weights, visibleBias, hiddenBias := want[:6], want[6:9], want[9:]
	for i := range mu {
		for j := range lambda {
			visibleBias[i] -= weights[2*i+j] * lambda[j]
			hiddenBias[j] -= weights[2*i+j] * mu[i]
		}
	}
	kit.Close(t, "statistics", got, want, 1e-5)
}

func TestDrawDataLeavesRealValuesAlone(t *testing.T) {
	rbm := kit.RBM(slices.Concat(layers.Gaussian(1).Of(1), kit.Binary(1)), kit.Binary(2), 1)
	_, v0, _ := runGraph(t, rbm, pretrain.Settings{DrawData: true}, datasets.Collect(kit.Repeated(1000, -2.5, 0.25)), nil)
	kit.Follows(t, kit.Matrix(v0.States...), exact.Distribution{States: [][]float64{{-2.5, 0}, {-2.5, 1}}, P: []float64{0.75, 0.25}})
}

func TestTheGraphOfALabelledRBMTakesDataAndLabels(t *testing.T) {
	_, v0, _ := runGraph(t, kit.Labelled(2, 2, 3).Top(), pretrain.Settings{}, kit.Matrix([]float64{1, 0}), map[string][]float64{"labels": {0, 1}})
	kit.Close(t, "V0", v0.Mean(), []float64{1, 0, 0, 1}, 0)
}
