package layers

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/setting"
	"github.com/dbn/dbn/internal/tensors"
)

// RBM is the parameters of a restricted Boltzmann machine. Its formulas are on RBMNodes.
type RBM struct {
	Visible, Hidden         Layer
	Weights                 *tensor.Dense // visible × hidden
	VisibleBias, HiddenBias *tensor.Dense

	// Generative is the top-down weights, hidden × visible, once up-down fine-tuning has untied them.
	// While it is nil, the transpose of Weights serves.
	Generative *tensor.Dense
	// Labelled says that the last visible group is a class label, as at the top of a label-joint DBN.
	Labelled bool
}

// NewRBM returns a float32 RBM with zero biases, and weights drawn from N(0, spread²). 0.01 is customary.
func NewRBM(visible, hidden Layer, spread float64, seed uint64) (*RBM, error) {
	if err := cmp.Or(fitsInMemory(visible, hidden), setting.NotNegative.Check("the spread of the weights", spread)); err != nil {
		return nil, err
	}
	return &RBM{
		Visible: visible.As(tensor.Float32), Hidden: hidden.As(tensor.Float32),
		Weights:     randomWeights(visible, hidden, seed, func(r *rand.Rand) float64 { return spread * r.NormFloat64() }),
		VisibleBias: tensors.Zeros(tensor.Float32, visible.Width()),
		HiddenBias:  tensors.Zeros(tensor.Float32, hidden.Width()),
	}, nil
}

// Dtype is the element type of the parameters.
func (r *RBM) Dtype() tensor.Dtype { return r.Weights.Dtype() }

// Classes is the number of label units, or 0.
func (r *RBM) Classes() int {
	if !r.Labelled {
		return 0
	}
	return r.Visible[len(r.Visible)-1].Width
}

// Inputs is the visible layer without its label units.
func (r *RBM) Inputs() Layer {
	if !r.Labelled {
		return r.Visible
	}
	return r.Visible[:len(r.Visible)-1]
}

// String describes the two layers.
func (r *RBM) String() string { return fmt.Sprintf("%v ↔ %v", r.Visible, r.Hidden) }

// Clone returns a copy that shares nothing.
func (r *RBM) Clone() *RBM { return r.As(r.Dtype()) }

// As returns a copy with the given element type: tensor.Float32 or tensor.Float64.
func (r *RBM) As(dtype tensor.Dtype) *RBM {
	return &RBM{
		Visible: r.Visible.As(dtype), Hidden: r.Hidden.As(dtype), Labelled: r.Labelled,
		Weights: tensors.Convert(r.Weights, dtype), Generative: tensors.Convert(r.Generative, dtype),
		VisibleBias: tensors.Convert(r.VisibleBias, dtype), HiddenBias: tensors.Convert(r.HiddenBias, dtype),
	}
}

// TurnedOver returns a copy with the visible and hidden layers exchanged. Stacked on r, it leaves the
// distribution of the data as it was.
func (r *RBM) TurnedOver() *RBM {
	c := r.Clone()
	return &RBM{
		Visible: c.Hidden, Hidden: c.Visible, Weights: tensors.Transposed(c.Weights),
		VisibleBias: c.HiddenBias, HiddenBias: c.VisibleBias,
	}
}

// In adds the pass from visible to hidden units to a graph, sharing the weights.
func (r *RBM) In(g *gorgonia.ExprGraph) *Encoder { return Stack{r}.In(g) }

// Validate reports what is wrong with an RBM that was put together by hand or read from a file.
func (r *RBM) Validate() error {
	if r == nil {
		return errors.New("the RBM is nil")
	}
	if err := cmp.Or(r.Visible.Validate(), r.Hidden.Validate()); err != nil {
		return err
	}
	if r.Labelled && (len(r.Visible) < 2 || !r.Visible[len(r.Visible)-1].Units.OneHot) {
		return errors.New("a labelled RBM needs a softmax group after its other visible units")
	}
	visible, hidden := r.Visible.Width(), r.Hidden.Width()
	err := cmp.Or(
		checkShape("the weights", r.Weights, visible, hidden),
		checkShape("the visible bias", r.VisibleBias, visible),
		checkShape("the hidden bias", r.HiddenBias, hidden),
	)
	if err == nil && r.Generative != nil {
		return checkShape("the generative weights", r.Generative, hidden, visible)
	}
	return err
}
