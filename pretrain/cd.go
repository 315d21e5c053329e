// Package pretrain trains RBMs by contrastive divergence, and stacks them greedily into a deep belief net.
// Each step is a run of a gorgonia graph, in which both phases and the statistics are nodes.
package pretrain

import (
	"fmt"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/layers"
)

// Chain says how the negative phase is sampled. The zero value is CD-1.
type Chain struct {
	Steps      int         // of Gibbs sampling; 0 means 1
	Start      *graph.Node // hidden states to go on from, for persistent CD; nil starts from the data
	MeanField  bool        // leave the visible units as means, instead of drawing them
	MeanLabels bool        // leave only the label units as means
}

// CD is the nodes of one step of contrastive divergence.
type CD struct {
	V0, P0 *graph.Node // the data, and the hidden means that it gives
	VK, PK *graph.Node // the same at the end of the chain

	// The statistics, to be added to the parameters. They are minus the gradient of Cost.
	Weights, VisibleBias, HiddenBias *graph.Node

	rbm   layers.RBMNodes
	terms []graph.Term // of Weights
	logZ  *graph.Node  // set by NewExact
}

// NewCD adds contrastive divergence on a batch of data to the RBM's graph.
func NewCD(rbm layers.RBMNodes, v0 *graph.Node, chain Chain) CD {
	b := rbm.Builder()
	if chain.Steps < 0 {
		b.Fail(fmt.Errorf("a chain cannot have %d steps", chain.Steps))
	}

	h := chain.Start
	if h == nil {
		h = rbm.DrawHidden(v0)
	}
	vk := chain.reconstruct(rbm, h)
	for range chain.Steps - 1 {
		vk = chain.reconstruct(rbm, rbm.DrawHidden(vk))
	}
	cd := CD{V0: v0, P0: rbm.HiddenMean(v0), VK: vk, PK: rbm.HiddenMean(vk), rbm: rbm}
	cd.contrast(func(x *graph.Node) *graph.Node { return x })
	return cd
}

// contrast adds the statistics. weighted gives each row of the negative phase its weight, which is 1 on average.
func (cd *CD) contrast(weighted func(*graph.Node) *graph.Node) {
	rbm, b := cd.rbm, cd.rbm.Builder()
	v0, vk := rbm.Visible.Signal(b, cd.V0), weighted(rbm.Visible.Signal(b, cd.VK))
	p0, pk := rbm.Hidden.Signal(b, cd.P0), rbm.Hidden.Signal(b, cd.PK)
	cd.addToWeights(graph.Correlation(v0, p0), graph.Correlation(vk, pk).Negated())
	cd.VisibleBias = b.Sub(b.ColumnMeans(v0), b.ColumnMeans(vk))
	cd.HiddenBias = b.Sub(b.ColumnMeans(p0), b.ColumnMeans(weighted(pk)))
	cd.label()
}

// label names the nodes for drawings. V0 is the caller's, and keeps its name.
func (cd CD) label() {
	nodes := gorgonia.Nodes{cd.P0, cd.VK, cd.PK, cd.Weights, cd.VisibleBias, cd.HiddenBias}
	for i, name := range []string{"p0", "vk", "pk", "ΔW", "Δb", "Δc"} {
		if nodes[i] != nil {
			gorgonia.WithName(name)(nodes[i])
		}
	}
}

func (c Chain) reconstruct(rbm layers.RBMNodes, h *graph.Node) *graph.Node {
	b, width := rbm.Builder(), rbm.Visible.Width()
	switch inputs := width - rbm.Classes; {
	case c.MeanField:
		return b.StopGradient(rbm.VisibleMean(h))
	case c.MeanLabels && rbm.Classes > 0:
		return b.StopGradient(b.Join(b.Columns(rbm.DrawVisible(h), 0, inputs), b.Columns(rbm.VisibleMean(h), inputs, width)))
	}
	return rbm.DrawVisible(h)
}

// addToWeights keeps the weight statistic one product, which the update can absorb.
func (cd *CD) addToWeights(terms ...graph.Term) {
	cd.terms = append(cd.terms, terms...)
	cd.Weights = cd.rbm.Builder().Product(cd.terms...)
}

// Cost adds the scalar mean F(V0) − mean F(VK), with VK held fixed. Add it to a cost of your own, and
// gorgonia.Grad does contrastive divergence along with the rest. After NewExact it is −mean log P(V0).
func (cd CD) Cost() *graph.Node {
	b := cd.rbm.Builder()
	if cd.logZ != nil {
		return b.Mean(b.Add(cd.rbm.FreeEnergy(cd.V0), cd.logZ))
	}
	return b.Sub(b.Mean(cd.rbm.FreeEnergy(cd.V0)), b.Mean(cd.rbm.FreeEnergy(cd.VK)))
}

// Updates has a solver follow the statistics. Units' own parameters, such as a learned σ, follow the
// gradient of Cost.
func (cd CD) Updates(solver graph.Solver) []graph.Update {
	rbm, b := cd.rbm, cd.rbm.Builder()
	updates := []graph.Update{
		graph.Ascend(solver, rbm.Weights, cd.Weights),
		graph.Ascend(solver, rbm.VisibleBias, cd.VisibleBias),
		graph.Ascend(solver, rbm.HiddenBias, cd.HiddenBias),
	}
	if own := append(rbm.Visible.Learnables(b), rbm.Hidden.Learnables(b)...); len(own) > 0 {
		updates = append(updates, b.Minimize(solver, cd.Cost(), own...)...)
	}
	return updates
}

// Graph returns the graph that the nodes are in.
func (cd CD) Graph() *gorgonia.ExprGraph { return cd.rbm.Builder().Graph() }

// String names the RBM and the size of its graph.
func (cd CD) String() string {
	return fmt.Sprintf("contrastive divergence on %v, in a graph of %d nodes", cd.rbm, len(cd.Graph().AllNodes()))
}
