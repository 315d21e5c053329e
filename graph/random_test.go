package graph_test

import (
	"slices"
	"testing"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
)

var draws = map[string]func(b *graph.Builder, p node) node{
	"uniform": (*graph.Builder).Uniform, "normal": (*graph.Builder).Normal,
	"bernoulli": (*graph.Builder).Bernoulli, "categorical": (*graph.Builder).Categorical,
	"dropout": func(b *graph.Builder, x node) node { return b.Dropout(x, 0.2) },
}

func (f *fixture) probabilities(rows int) node {
	return f.holding(slices.Repeat([]float64{0.25, 0, 0.75}, rows), rows, 3)
}

func TestDrawsHaveTheirMoments(t *testing.T) {
	for name, want := range map[string][][]float64{ // the mean and the mean square of each column
		"uniform":     {{0.5, 0.5, 0.5}, {1. / 3, 1. / 3, 1. / 3}},
		"normal":      {{0, 0, 0}, {1, 1, 1}},
		"bernoulli":   {{0.25, 0, 0.75}, {0.25, 0, 0.75}},
		"categorical": {{0.25, 0, 0.75}, {0.25, 0, 0.75}},
		"dropout":     {{0.25, 0, 0.75}, {0.25 * 0.25 / 0.8, 0, 0.75 * 0.75 / 0.8}},
	} {
		f := newFixture(t, tensor.Float32)
		x := draws[name](f.Builder, f.probabilities(40000))
		// Four standard errors of the noisiest, the normal's square.
		near(t, name, f.compiled(f.ColumnMeans(x), f.ColumnMeans(f.Mul(x, x)))(), want, 0.03)
	}
}

func TestDrawsDependOnSeedStepAndNode(t *testing.T) {
	for name, draw := range draws {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, tensor.Float32)
			p, twinRandom := f.probabilities(100), f.random
			outputs := nodes{
				draw(f.Builder, p), draw(f.Builder, p),
				draw(graph.NewBuilder(f.Graph(), &f.random), p), draw(graph.NewBuilder(f.Graph(), &twinRandom), p),
			}
			run := f.compiled(outputs...)
			first, second := run(), run()
			if f.random.Step != 2 || twinRandom.Step != 2 {
				t.Errorf("two runs took %d and %d steps", f.random.Step, twinRandom.Step)
			}
			f.random.Step, twinRandom.Step = 1, 1
			equal(t, "step 1 again, on a stock machine", f.stock(outputs)(), second...)

			f.random, twinRandom = graph.Random{Seed: 8}, graph.Random{Seed: 8}
			all := slices.Concat(first, second, run())
			for i := range all {
				for j := range i {
					if slices.Equal(all[i], all[j]) {
						t.Errorf("draws %d and %d are the same", j, i)
					}
				}
			}
		})
	}
}

func TestARunIsOneStepForBothElementTypes(t *testing.T) {
	f := newFixture(t, tensor.Float32)
	outputs := nodes{f.Uniform(f.input(4)), f.Uniform(f.Input("double", tensor.Float64, 4)), f.Uniform(f.input(4))}
	want := f.compiled(outputs...)()
	if f.random.Step != 1 {
		t.Errorf("one run took %d steps", f.random.Step)
	}
	f.random.Step = 0
	equal(t, "stock machine", f.stock(outputs)(), want...)
}

func TestDrawsPassNoGradient(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	p := f.probabilities(1)
	noise := f.Add(f.Add(f.Bernoulli(p), f.Categorical(p)), f.Add(f.Normal(p), f.Uniform(p)))
	gradient := f.Grad(f.Mean(f.RowSums(f.Mul(p, noise))), p)
	got := f.compiled(append(gradient, noise)...)()
	equal(t, "gradient", got[:1], got[1])
}
