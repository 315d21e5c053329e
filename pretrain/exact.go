package pretrain

import (
	"fmt"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

// mostExactValues bounds hidden states × visible units, at 256 MiB a tensor: 16 Bernoulli units over 1,024.
const mostExactValues = 1 << 26

func checkExact(visible, hidden layers.Layer) error {
	if hidden.Has(layers.Units.Continuous) {
		return fmt.Errorf("the exact gradient sums over the hidden states, and %v units have no end of them; make the hidden units bernoulli", hidden)
	}
	if most := mostExactValues / max(visible.Width(), hidden.Width(), 1); hidden.StateCount() > float64(most) {
		return fmt.Errorf("the exact gradient sums over at most %d hidden states here, and %v units have more; use fewer", most, hidden)
	}
	return nil
}

// NewExact adds the gradient of the log-likelihood itself, which long chains approach. Its negative phase sums
// over every hidden state, so that layer must be small: PK lists the states, and VK their visible means.
func NewExact(rbm layers.RBMNodes, v0 *graph.Node) CD {
	b := rbm.Builder()
	p0 := rbm.HiddenMean(v0)
	if b.Fail(checkExact(rbm.Visible, rbm.Hidden)); b.Err() != nil {
		return CD{rbm: rbm}
	}
	states := datasets.Collect(rbm.Hidden.States())
	h := b.Parameter("hidden states", tensors.Of(v0.Dtype(), states.Values, states.Len(), states.Width()))

	logWeights := b.Sub(rbm.Visible.LogPartition(b, rbm.VisibleInput(h)), rbm.Hidden.Energy(b, h, rbm.HiddenBias))
	asRow := b.Product(graph.Term{A: b.Constant("one", v0.Dtype(), []float64{1}), B: logWeights, TransposeB: true})
	cd := CD{V0: v0, P0: p0, VK: rbm.VisibleMean(h), PK: h, rbm: rbm, logZ: b.LogSumExp(asRow)}
	shares := b.Scale(b.Exp(b.Sub(logWeights, cd.logZ)), float64(states.Len()))
	cd.contrast(func(x *graph.Node) *graph.Node { return b.Mul(x, shares) })
	return cd
}
