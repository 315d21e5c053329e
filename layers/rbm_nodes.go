package layers

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
)

// RBMNodes is an RBM inside a graph. Its methods add the RBM's formulas, on matrices with a row for each
// example; errors are kept by the builder.
type RBMNodes struct {
	Visible, Hidden                  Layer
	Weights, VisibleBias, HiddenBias *Node
	Generative                       *Node // nil while tied
	Classes                          int

	b *graph.Builder
}

// Nodes adds the RBM's parameters to a builder's graph. They are shared: a solver on that graph trains r.
func (r *RBM) Nodes(b *graph.Builder) RBMNodes {
	if err := r.Validate(); err != nil {
		b.Fail(err)
		return RBMNodes{b: b}
	}
	nodes := RBMNodes{
		Visible: r.Visible, Hidden: r.Hidden, Classes: r.Classes(), b: b,
		Weights:     parameter(b, "weights", r.Weights),
		VisibleBias: parameter(b, "visible bias", r.VisibleBias),
		HiddenBias:  parameter(b, "hidden bias", r.HiddenBias),
	}
	if r.Generative != nil {
		nodes.Generative = parameter(b, "generative weights", r.Generative)
	}
	return nodes
}

func parameter(b *graph.Builder, name string, value *tensor.Dense) *Node {
	if value == nil {
		return b.Fail(fmt.Errorf("a layer has no %s", name))
	}
	if shape := value.Shape(); len(shape) == 2 {
		return b.Parameter(fmt.Sprintf("%s %d×%d", name, shape[0], shape[1]), value)
	}
	return b.Parameter(fmt.Sprint(name, " ", value.Shape()[0]), value)
}

// Builder returns the builder that the formulas are added with.
func (r RBMNodes) Builder() *graph.Builder { return r.b }

// String describes the two layers.
func (r RBMNodes) String() string { return fmt.Sprintf("%v ↔ %v", r.Visible, r.Hidden) }

// Learnables returns every parameter of the free energy: weights, biases, and any learned σ.
func (r RBMNodes) Learnables() gorgonia.Nodes {
	return slices.Concat(gorgonia.Nodes{r.Weights, r.VisibleBias, r.HiddenBias}, r.Visible.Learnables(r.b), r.Hidden.Learnables(r.b))
}

// HiddenInput is c + v·W.
func (r RBMNodes) HiddenInput(v *Node) *Node {
	return r.b.Affine(r.Visible.Signal(r.b, v), r.Weights, r.HiddenBias)
}

// VisibleInput is b + h·Wᵀ.
func (r RBMNodes) VisibleInput(h *Node) *Node {
	h = r.Hidden.Signal(r.b, h)
	if r.Generative != nil {
		return r.b.Affine(h, r.Generative, r.VisibleBias)
	}
	return r.b.Add(r.b.Product(graph.Term{A: h, B: r.Weights, TransposeB: true}), r.VisibleBias)
}

// HiddenMean is the mean of P(h|v): for Bernoulli units, their probabilities.
func (r RBMNodes) HiddenMean(v *Node) *Node { return r.Hidden.Mean(r.b, r.HiddenInput(v)) }

// VisibleMean is the mean of P(v|h).
func (r RBMNodes) VisibleMean(h *Node) *Node { return r.Visible.Mean(r.b, r.VisibleInput(h)) }

// DrawHidden samples P(h|v).
func (r RBMNodes) DrawHidden(v *Node) *Node { return r.Hidden.Draw(r.b, r.HiddenInput(v)) }

// DrawVisible samples P(v|h).
func (r RBMNodes) DrawVisible(h *Node) *Node { return r.Visible.Draw(r.b, r.VisibleInput(h)) }

// GibbsStep draws the hidden units, and from them a new v.
func (r RBMNodes) GibbsStep(v *Node) *Node { return r.DrawVisible(r.DrawHidden(v)) }

// Energy is one column: E(v,h), which for Bernoulli units is −b·v − c·h − vᵀWh.
func (r RBMNodes) Energy(v, h *Node) *Node {
	return r.b.Add(r.Visible.Energy(r.b, v, r.VisibleBias), r.Hidden.Energy(r.b, h, r.HiddenInput(v)))
}

// FreeEnergy is one column: F(v) = −log Σₕ e^(−E(v,h)), so that log P(v) = −F(v) − log Z.
func (r RBMNodes) FreeEnergy(v *Node) *Node {
	return r.b.Sub(r.Visible.Energy(r.b, v, r.VisibleBias), r.Hidden.LogPartition(r.b, r.HiddenInput(v)))
}

// InputFreeEnergy is the free energy of x with the label, if the RBM has one, summed out.
func (r RBMNodes) InputFreeEnergy(x *Node) *Node {
	if r.Classes == 0 {
		return r.FreeEnergy(x)
	}
	return r.b.Sub(r.FreeEnergy(r.b.Pad(x, r.Classes)), r.b.LogSumExp(r.LabelScores(x)))
}

// LabelScores is F(x, no label) − F(x, label), with a column for each label. Their softmax is P(label | x)
// under a labelled RBM. One large product serves all labels.
func (r RBMNodes) LabelScores(x *Node) *Node {
	b := r.b
	if r.Classes == 0 || x == nil {
		return b.Fail(fmt.Errorf("an RBM over %v units has no labels to choose from", r.Visible))
	}
	unlabelled, width := r.HiddenInput(b.Pad(x, r.Classes)), r.Visible.Width()
	scores := make(gorgonia.Nodes, r.Classes)
	for class := range scores {
		only := make([]float64, width)
		only[width-r.Classes+class] = 1
		label := b.Constant(fmt.Sprint("label ", class), x.Dtype(), only)
		labelled := b.Add(unlabelled, b.Product(graph.Term{A: label, B: r.Weights}))
		// Subtracting unit by unit keeps the sum small, and so precise.
		hidden := b.RowSums(b.Sub(r.Hidden.logPartitionTerms(b, labelled), r.Hidden.logPartitionTerms(b, unlabelled)))
		scores[class] = b.Add(hidden, b.RowSums(b.Mul(label, r.VisibleBias)))
	}
	return b.Join(scores...)
}
