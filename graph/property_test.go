package graph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
)

// tangle grows a random graph of matrices, in which our ops and stock ones read each other's results.
type tangle struct {
	*fixture
	inputs, matrices nodes
}

func (g *tangle) newInput(s ...int) node {
	g.inputs = append(g.inputs, g.input(s...))
	return g.inputs[len(g.inputs)-1]
}

// ofShape returns an earlier node if it can, which makes for fan-out and tied weights.
func (g *tangle) ofShape(s ...int) node {
	fitting := slices.DeleteFunc(slices.Concat(g.inputs, g.matrices), func(n node) bool { return !slices.Equal(n.Shape(), s) })
	if i := g.source.IntN(len(fitting) + 1); i < len(fitting) {
		return fitting[i]
	}
	return g.newInput(s...)
}

func (g *tangle) size() int { return 2 + g.source.IntN(3) }

// step returns a new node that reads x.
func (g *tangle) step(x node) node {
	rows, cols, width := x.Shape()[0], x.Shape()[1], g.size()
	alike := func() node { return g.ofShape(rows, cols) }
	// Stock ops overwrite through a Reshape, so only ours read one.
	steps := []func() node{
		func() node { return g.Sigmoid(x) },
		func() node { return g.Softplus(x) },
		func() node { return g.Softmax(x) },
		func() node { return g.Dropout(x, 0.3) },
		func() node { return g.Add(x, alike()) },
		func() node { return g.Sub(g.ofShape(cols), x) },
		func() node { return g.Mul(alike(), x) },
		func() node { return g.Mul(x, g.Uniform(x)) },
		func() node { return g.Sub(x, g.LogSumExp(alike())) },
		func() node { return g.Mul(x, g.Check(gorgonia.Mean(alike()))) },
		func() node { return g.Affine(x, g.ofShape(cols, width), g.ofShape(width)) },
		func() node { return g.Product(graph.Term{A: x, B: g.ofShape(width, cols), TransposeB: true}) },
		func() node { return g.Product(graph.Correlation(x, alike()), graph.Correlation(alike(), x).Negated()) },
		func() node { return g.Columns(g.Join(x, alike()), 1, cols+1) },
		func() node { return g.Add(g.Check(gorgonia.Reshape(x, shape{cols, rows})), g.ofShape(cols, rows)) },
		func() node { return g.Check(gorgonia.Slice(g.Pad(x, 1), nil, gorgonia.S(1, cols+1))) },
		func() node { return g.Mul(x, g.Check(gorgonia.Slice(alike(), gorgonia.S(rows-1)))) },
		func() node { return g.Check(gorgonia.Transpose(x)) },
		func() node { return g.Check(gorgonia.Tanh(x)) },
		func() node { return g.Check(gorgonia.Neg(x)) },
		func() node { return g.Check(gorgonia.Add(x, alike())) },
		func() node { return g.Check(gorgonia.Sub(alike(), x)) },
		func() node { return g.Check(gorgonia.HadamardProd(x, alike())) },
		func() node { return g.Check(gorgonia.Mul(x, g.Mean(alike()))) },
		func() node { return g.Check(gorgonia.Mul(x, g.Scale(g.ofShape(cols, width), 0.5))) },
		func() node { return g.Check(gorgonia.Concat(0, x, g.Sigmoid(alike()))) },
	}
	return steps[g.source.IntN(len(steps))]()
}

// newTangle returns a graph and a cost that every node in it feeds.
func newTangle(t *testing.T, seed uint64) (*tangle, node) {
	g := &tangle{fixture: newFixture(t, tensor.Float64)}
	g.source = rand.New(rand.NewPCG(seed, 0))
	g.matrices = nodes{g.newInput(g.size(), g.size())}
	for range 2 + g.source.IntN(8) {
		x := g.matrices[max(0, len(g.matrices)-1-g.source.IntN(3))]
		g.matrices = append(g.matrices, g.step(x))
		must(t, g.Err())
	}
	cost := g.cost(g.matrices[0])
	for _, n := range g.matrices {
		if g.Graph().To(n.ID()).Len() == 0 {
			cost = g.Add(g.cost(n), cost)
		}
	}
	return g, cost
}

func TestRandomGraphs(t *testing.T) {
	const runs = 3
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g, cost := newTangle(t, seed)
			var want [runs][][]float64 // at each step of the draws: the cost, then its gradients
			for step := range want {
				gradients := g.differences(cost, g.inputs...)
				want[step] = append(g.compiled(cost)(), gradients...)
			}

			outputs, before := append(nodes{cost}, g.Grad(cost, g.inputs...)...), valuesOf(g.inputs...)
			check := func(name string, run runner) {
				g.random.Step = 0
				for step := range want {
					near(t, fmt.Sprint(name, ", run ", step), run(), want[step], 1e-6)
				}
				equal(t, name+", inputs", valuesOf(g.inputs...), before...)
			}
			check("program", g.compiled(outputs...))
			check("stock machine", g.stock(outputs))
			check("our engine", g.stock(outputs, gorgonia.WithEngine(graph.Engine{})))
			check("dual values", g.stock(outputs, gorgonia.BindDualValues()))
		})
	}
}

func TestRandomGraphsTrainAlike(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			fused, cost := newTangle(t, seed)
			program := fused.compile(nil, fused.Minimize(&graph.SGD{Rate: 0.1}, cost, fused.inputs...)...)

			plain, cost := newTangle(t, seed)
			plain.Grad(cost, plain.inputs...)
			run, solver := plain.stock(nil, gorgonia.BindDualValues(plain.inputs...)), gorgonia.NewVanillaSolver(gorgonia.WithLearnRate(0.1))
			for range 3 {
				must(t, program.Run())
				run()
				must(t, solver.Step(gorgonia.NodesToValueGrads(plain.inputs)))
			}
			near(t, "inputs", valuesOf(fused.inputs...), valuesOf(plain.inputs...), 1e-9)
		})
	}
}
