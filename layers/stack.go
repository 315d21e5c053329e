package layers

import (
	"errors"
	"fmt"
	"strings"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/tensors"
)

// Stack is a deep belief net, bottom up: an RBM at the top, and directed layers below it.
// Slice it to stop at a lower layer: stack[:2].
type Stack []*RBM

// Top returns the last RBM.
func (s Stack) Top() *RBM { return s[len(s)-1] }

// Dtype is the element type of the parameters.
func (s Stack) Dtype() tensor.Dtype { return s[0].Dtype() }

// String describes each RBM on a line.
func (s Stack) String() string { return lines(s) }

// Clone returns a copy that shares nothing.
func (s Stack) Clone() Stack { return mapped(s, (*RBM).Clone) }

// As returns a copy with the given element type: tensor.Float32 or tensor.Float64.
func (s Stack) As(dtype tensor.Dtype) Stack {
	return mapped(s, func(r *RBM) *RBM { return r.As(dtype) })
}

// Validate reports what is wrong with a stack that was put together by hand or read from a file.
func (s Stack) Validate() error {
	if len(s) == 0 {
		return errors.New("the stack has no layers")
	}
	for i, r := range s {
		switch err := r.Validate(); {
		case err != nil:
			return fmt.Errorf("layer %d: %w", i+1, err)
		case r.Labelled && i < len(s)-1:
			return fmt.Errorf("layer %d has label units, which only the top layer may have", i+1)
		case i > 0 && r.Inputs().Width() != s[i-1].Hidden.Width():
			return fmt.Errorf("layer %d takes %d values, but layer %d gives %d", i+1, r.Inputs().Width(), i, s[i-1].Hidden.Width())
		}
	}
	return nil
}

// In adds the stack's upward pass to a graph. The weights are shared: a solver on that graph trains the stack.
// Label units, if there are any, are left off.
func (s Stack) In(g *gorgonia.ExprGraph) *Encoder {
	if err := s.Validate(); err != nil {
		return &Encoder{err: err}
	}
	return Net(mapped(s, func(r *RBM) *Dense {
		return &Dense{From: r.Visible, To: r.Hidden, Weights: r.Weights, Bias: r.HiddenBias, unused: r.Classes()}
	})).In(g)
}

// Up adds the means of the top hidden layer, given data.
func (s Stack) Up(b *graph.Builder, x *Node) *Node {
	for _, r := range s {
		nodes := r.Nodes(b)
		x = nodes.HiddenMean(b.Pad(x, nodes.Classes))
	}
	return x
}

// Down adds the means of the data, given the top hidden layer.
func (s Stack) Down(b *graph.Builder, h *Node) *Node {
	for i := len(s) - 1; i >= 0; i-- {
		h = b.Columns(s[i].Nodes(b).VisibleMean(h), 0, s[i].Inputs().Width())
	}
	return h
}

// LabelScores adds, for a label-joint stack, a pass up and then minus the free energy of each label.
func (s Stack) LabelScores(b *graph.Builder, x *Node) *Node {
	return s.Top().Nodes(b).LabelScores(s[:len(s)-1].Up(b, x))
}

// Transform returns the means of the top hidden layer for each row.
func (s Stack) Transform(rows datasets.Rows) (datasets.Matrix, error) { return apply(s, rows, s.Up) }

// Reconstruct passes each row up to the top and down again, by means.
func (s Stack) Reconstruct(rows datasets.Rows) (datasets.Matrix, error) {
	return apply(s, rows, func(b *graph.Builder, x *Node) *Node { return s.Down(b, s.Up(b, x)) })
}

// Predict returns, for a label-joint stack, each row's class probabilities. They are exact for the top RBM,
// and approximate for the whole net, whose lower layers pass up their means.
func (s Stack) Predict(rows datasets.Rows) (datasets.Matrix, error) {
	return apply(s, rows, func(b *graph.Builder, x *Node) *Node { return b.Softmax(s.LabelScores(b, x)) })
}

// Filters returns a row for each top hidden unit: its weights, multiplied down through the stack to the data.
func (s Stack) Filters() (datasets.Matrix, error) {
	if err := s.Validate(); err != nil {
		return datasets.Matrix{}, err
	}
	top := s.Top()
	own := datasets.Matrix{Values: tensors.Read[float32](tensors.Transposed(top.Weights)), Columns: top.Visible.Width()}
	return apply(s, own, func(b *graph.Builder, filters *Node) *Node {
		filters = b.Columns(filters, 0, top.Inputs().Width())
		for i := len(s) - 2; i >= 0; i-- {
			filters = b.Product(graph.Term{A: filters, B: s[i].Nodes(b).Weights, TransposeB: true})
		}
		return filters
	})
}

func mapped[From, To any](items []From, f func(From) To) []To {
	results := make([]To, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func lines[T fmt.Stringer](items []T) string { return strings.Join(mapped(items, T.String), "\n") }
