package pretrain

import "github.com/dbn/dbn/graph"

// Centering and sparsity change the weight statistic by outer products, so that sparse rows stay sparse.

func outer(column, row *graph.Node) graph.Term {
	return graph.Term{A: column, B: row, TransposeA: true}
}

// means returns the batch's mean visible and hidden signals.
func (cd *CD) means() (visible, hidden *graph.Node) {
	b := cd.rbm.Builder()
	return b.ColumnMeans(cd.rbm.Visible.Signal(b, cd.V0)), b.ColumnMeans(cd.rbm.Hidden.Signal(b, cd.P0))
}

// center takes the statistics about offsets μ and λ, which follow the means of the two layers. Learning then
// goes alike whether a unit's usual state is called 0 or 1.
func (cd *CD) center(mu, lambda *graph.Node) []graph.Update {
	const slide = 0.01
	b := cd.rbm.Builder()
	cd.addToWeights(outer(cd.VisibleBias, lambda).Negated(), outer(mu, cd.HiddenBias).Negated())
	cd.VisibleBias = b.Sub(cd.VisibleBias, b.Product(graph.Term{A: lambda, B: cd.Weights, TransposeB: true}))
	cd.HiddenBias = b.Sub(cd.HiddenBias, b.Product(graph.Term{A: mu, B: cd.Weights}))

	visible, hidden := cd.means()
	return []graph.Update{
		graph.Assign(mu, b.Add(b.Scale(b.Sub(visible, mu), slide), mu)),
		graph.Assign(lambda, b.Add(b.Scale(b.Sub(hidden, lambda), slide), lambda)),
	}
}

// sparsify pushes each hidden unit's input by cost·(target − its mean activity in the batch).
func (cd *CD) sparsify(target, cost float64) {
	b := cd.rbm.Builder()
	visible, hidden := cd.means()
	push := b.Scale(b.Shift(hidden, -target), -cost)
	cd.addToWeights(outer(visible, push))
	cd.HiddenBias = b.Add(cd.HiddenBias, push)
}

// Discriminate adds weight times the gradient of log P(label | the other units) to the statistics of a labelled
// RBM. It contrasts the data with the same rows under labels that the RBM draws, so only mistakes count.
func (cd *CD) Discriminate(weight float64) {
	rbm, b := cd.rbm, cd.rbm.Builder()
	x := b.Columns(cd.V0, 0, rbm.Visible.Width()-rbm.Classes)
	guess := b.Join(x, b.Categorical(b.Softmax(rbm.LabelScores(x))))

	v0, v := rbm.Visible.Signal(b, cd.V0), rbm.Visible.Signal(b, guess)
	p0, p := b.Scale(rbm.Hidden.Signal(b, cd.P0), weight), b.Scale(rbm.Hidden.Signal(b, rbm.HiddenMean(guess)), weight)
	cd.addToWeights(graph.Correlation(v0, p0), graph.Correlation(v, p).Negated())
	cd.VisibleBias = b.Add(cd.VisibleBias, b.Scale(b.ColumnMeans(b.Sub(v0, v)), weight))
	cd.HiddenBias = b.Add(cd.HiddenBias, b.ColumnMeans(b.Sub(p0, p)))
}
