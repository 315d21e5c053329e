package layers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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
func (n Net) In(g *gorgonia.ExprGraph) *Encoder {
	return &Encoder{graph: g, net: n, err: cmp.Or(graph.NewBuilder(g, nil).Err(), n.Validate())}
}

// Forward returns the top layer's means for x, a matrix with a row for each example.
// It may be called on several nodes, which then share the weights.
func (e *Encoder) Forward(x *Node) (*Node, error) {
	switch {
	case e.err != nil:
		return nil, e.err
	case x == nil || x.Type() == nil:
		return nil, errors.New("the input is nil, or a node with no value")
	case x.Graph() != e.graph:
		return nil, fmt.Errorf("%s belongs to another graph than the encoder", x.Name())
	case len(x.Shape()) != 2 || x.Shape()[1] != e.width():
		return nil, fmt.Errorf("%s has shape %v, but the first layer takes a matrix with rows of %d values", x.Name(), x.Shape(), e.width())
	case x.Dtype() != e.net.Dtype():
		return nil, fmt.Errorf("%s is %v but the weights are %v; convert them with As", x.Name(), x.Dtype(), e.net.Dtype())
	}
	b := graph.NewBuilder(e.graph, nil)
	return e.net.Forward(b, x), b.Err()
}

func (e *Encoder) width() int { return e.net[0].From.Width() - e.net[0].unused }

// Frozen returns a second encoder, with the given number of lowest layers left out of its Learnables.
// Gradients still pass through them.
func (e *Encoder) Frozen(layers int) *Encoder {
	frozen := *e
	if frozen.frozen = layers; layers < 0 || layers > len(e.net) {
		frozen.err = cmp.Or(e.err, fmt.Errorf("cannot freeze %d of %d layers", layers, len(e.net)))
	}
	return &frozen
}

// Learnables returns the weights and bias of each layer that is not frozen, for gorgonia.Grad and a solver.
func (e *Encoder) Learnables() (learnables gorgonia.Nodes) {
	if e.err != nil {
		return nil
	}
	b := graph.NewBuilder(e.graph, nil)
	for _, d := range e.net[e.frozen:] {
		weights, bias := d.Nodes(b)
		for _, n := range []*Node{weights, bias} {
			if n != nil && !slices.Contains(learnables, n) { // layers may be tied
				learnables = append(learnables, n)
			}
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
