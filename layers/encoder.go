package layers

import (
	"errors"
	"fmt"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/graph"
)

// Encoder is an RBM, a stack or a net inside a graph of the user's, for composing with any gorgonia op.
type Encoder struct {
	graph  *gorgonia.ExprGraph
	net    Net
	frozen int
	err    error
}

// In adds the net to a graph. The weights are shared: a solver on that graph trains the net.
func (n Net) In(g *gorgonia.ExprGraph) *Encoder { return &Encoder{graph: g, net: n, err: n.Validate()} }

// Forward returns the top layer's means for x, a matrix with a row for each example.
// It may be called on several nodes, which then share the weights.
func (e *Encoder) Forward(x *Node) (*Node, error) {
	switch {
	case e.err != nil:
		return nil, e.err
	case x == nil:
		return nil, errors.New("the input is nil")
	case x.Dtype() != e.net.Dtype():
		return nil, fmt.Errorf("%s is %v but the weights are %v; convert them with As", x.Name(), x.Dtype(), e.net.Dtype())
	}
	b := graph.NewBuilder(e.graph, nil)
	return e.net.Forward(b, x), b.Err()
}

// Frozen returns the encoder with its lowest layers left out of Learnables. Gradients still pass through them.
func (e *Encoder) Frozen(layers int) *Encoder {
	frozen := *e
	frozen.frozen = min(max(layers, 0), len(e.net))
	return &frozen
}

// Learnables returns the weights and bias of each layer that is not frozen, for gorgonia.Grad and a solver.
func (e *Encoder) Learnables() (learnables gorgonia.Nodes) {
	if e.err != nil {
		return nil
	}
	b := graph.NewBuilder(e.graph, nil)
	for _, d := range e.net[e.frozen:] {
		if weights, bias := d.Nodes(b); b.Err() == nil {
			learnables = append(learnables, weights, bias)
		}
	}
	return learnables
}

// String describes each layer on a line.
func (e *Encoder) String() string {
	if e.err != nil {
		return e.err.Error()
	}
	return e.net.String()
}
