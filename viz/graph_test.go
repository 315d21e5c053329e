package viz

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/graph"
)

func input(g *gorgonia.ExprGraph, name string, shape ...int) *gorgonia.Node {
	return gorgonia.NewMatrix(g, gorgonia.Float32, gorgonia.WithName(name), gorgonia.WithShape(shape...))
}

func TestGraphShowsNamesOperationsAndShapes(t *testing.T) {
	g := gorgonia.NewGraph()
	w := input(g, "W", 4, 3)
	h := must(gorgonia.Sigmoid(must(gorgonia.Mul(input(g, "v", 10, 4), w))))
	gorgonia.WithName("h")(h)
	must(gorgonia.Grad(must(gorgonia.Mean(h)), w))
	input(g, "unused", 7, 7)
	wantTexts(t, must(Graph("Net", g)), "Net", "v", "10×4", "W", "A × B", "h", "sigmoid · 10×3", "scalar", "unused")

	part := texts(t, must(Graph("", g.SubgraphRoots(h))))
	if !slices.Contains(part, "h") || slices.Contains(part, "scalar") {
		t.Errorf("the subgraph under h shows %q", part)
	}
}

func TestAProgramShowsItsFusedOperationsWholeAndNoBarrier(t *testing.T) {
	b := graph.NewBuilder(gorgonia.NewGraph(), nil)
	x, w := b.Input("x", gorgonia.Float32, 400, 2), b.Input("the weights of a layer", gorgonia.Float32, 2, 2)
	update := graph.Ascend(&graph.SGD{Rate: 1}, w, b.Product(graph.Correlation(x, x)))
	shown := strings.Join(texts(t, must(Graph("", must(graph.Compile(nil, update)).Graph()))), "\n")
	if !strings.Contains(shown, "→ update the weights of a layer") || strings.Contains(shown, "barrier") {
		t.Errorf("the program shows:\n%s", shown)
	}
}

func TestSharedWeightsMakeNoTangle(t *testing.T) {
	g := gorgonia.NewGraph()
	v, w := input(g, "v", 2, 2), input(g, "W", 2, 2)
	for range 8 {
		v = must(gorgonia.Sigmoid(must(gorgonia.Mul(v, w))))
	}
	l := arrange(boxesOf(g, g.AllNodes()))
	if l.crossings() > 0 || slices.ContainsFunc(slices.Concat(l.ranks...), (*box).isWaypoint) {
		t.Errorf("the chain has long edges, or %d crossings", l.crossings())
	}
}

func TestLayoutKeepsEveryEdgeAndOverlapsNoBoxes(t *testing.T) {
	for seed := range uint64(10) {
		random, g := rand.New(rand.NewPCG(seed, 0)), gorgonia.NewGraph()
		nodes := gorgonia.Nodes{input(g, "a", 2, 2), input(g, "b", 2, 2), input(g, "c", 2, 2)}
		for range 60 {
			nodes = append(nodes, must(gorgonia.Sub(nodes[random.IntN(len(nodes))], nodes[random.IntN(len(nodes))])))
		}
		boxes := boxesOf(g, g.AllNodes())
		operands := make(map[*box][]*box)
		for _, b := range boxes {
			operands[b] = slices.Clone(b.operands)
		}
		l := arrange(boxes)
		for _, b := range boxes {
			for i, want := range operands[b] {
				got, steps := b.operands[i], 1
				for ; got.isWaypoint(); steps++ {
					got = got.operands[0]
				}
				if got != want || b.rank-got.rank != steps {
					t.Fatalf("seed %d: operand %d of a box in rank %d went astray", seed, i, b.rank)
				}
			}
		}
		for _, rank := range l.ranks {
			edge := -1e-6
			for _, b := range rank {
				if float64(b.x-b.width/2) < edge || b.x+b.width/2 > l.width+1e-6 {
					t.Fatalf("seed %d: a box in rank %d overlaps another, or the border", seed, b.rank)
				}
				edge = float64(b.x + b.width/2)
			}
		}
	}
}
