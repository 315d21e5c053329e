package layers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/guard"
	"github.com/dbn/dbn/internal/tensors"
)

// Layer is groups of units, side by side. Most layers are one group.
// Its formulas take and give matrices with a row for each example.
type Layer []Group

// Group is some units of one type.
type Group struct {
	Units Units
	Width int
	Own   []*tensor.Dense // the values of Units.Own
}

// Of returns a layer of this many units. Append one to another to mix types.
func (u Units) Of(width int) Layer {
	group := Group{Units: u, Width: width}
	for i := range u.Own {
		first := 0.0
		if u.Start != nil {
			if _, own := u.Start(0); i < len(own) {
				first = own[i]
			}
		}
		n := max(width, 1) // Validate reports a bad width
		group.Own = append(group.Own, tensors.Of(tensor.Float32, slices.Repeat([]float64{first}, n), n))
	}
	return Layer{group}
}

// For returns a layer for encoded data: these units for its numbers, and a softmax group for each category column.
func (u Units) For(schema *datasets.Schema) (layer Layer) {
	for _, block := range schema.Blocks() {
		units := u
		if block.Kind == datasets.KindOneHot {
			units = Softmax()
		}
		layer = append(layer, units.Of(block.Width)...)
	}
	return layer
}

// Width is the number of units.
func (l Layer) Width() (width int) {
	for _, group := range l {
		width += group.Width
	}
	return width
}

// String lists the groups.
func (l Layer) String() string {
	var groups []string
	for _, group := range l {
		groups = append(groups, fmt.Sprint(group.Width, " ", group.Units))
	}
	return strings.Join(groups, " + ")
}

// As returns a copy with its own parameters, of the given element type.
func (l Layer) As(dtype tensor.Dtype) Layer {
	l = slices.Clone(l)
	for i := range l {
		l[i].Own = slices.Clone(l[i].Own)
		for j, own := range l[i].Own {
			l[i].Own[j] = tensors.Convert(own, dtype)
		}
	}
	return l
}

// Validate reports what is wrong with a layer.
func (l Layer) Validate() error {
	if len(l) == 0 {
		return errors.New("a layer has no units")
	}
	for _, group := range l {
		switch units := group.Units; {
		case group.Width < 1:
			return fmt.Errorf("a layer has %d units; it needs at least one", group.Width)
		case units.Name == "" || units.Mean == nil || units.Draw == nil || units.LogPartition == nil:
			return fmt.Errorf("unit type %q needs a Name, a Mean, a Draw and a LogPartition", units.Name)
		case len(group.Own) != len(units.Own):
			return fmt.Errorf("%s units need their own parameters %v; make the layer with Units.Of", units, units.Own)
		}
		for i, own := range group.Own {
			if !tensors.Plain(own) || !tensors.HasShape(own, group.Width) || !tensors.Finite(own) {
				return fmt.Errorf("%s of %s units must be %d finite numbers", group.Units.Own[i], group.Units, group.Width)
			}
		}
	}
	return nil
}

// Mean is each unit's expected state, given its input.
func (l Layer) Mean(b *graph.Builder, input *Node) *Node {
	return b.Join(l.each(b, input, func(u Units) Formula { return u.Mean })...)
}

// Draw samples each unit's state, given its input.
func (l Layer) Draw(b *graph.Builder, input *Node) *Node {
	return b.StopGradient(b.Join(l.each(b, input, func(u Units) Formula { return u.Draw })...))
}

// Binarized draws 0 or 1 for each binary unit, with its value as the probability. Other units keep theirs.
func (l Layer) Binarized(b *graph.Builder, x *Node) *Node {
	drawn := b.Bernoulli(l.fitted(b, x))
	if drawn == nil || !l.Has(func(u Units) bool { return !u.Binary() }) {
		return drawn
	}
	return b.Choose(l.Mask(b, x.Dtype(), Units.Binary), drawn, x)
}

// Signal is what the weights see of a state.
func (l Layer) Signal(b *graph.Builder, state *Node) *Node {
	if !l.Has(func(u Units) bool { return u.Signal != nil }) {
		return l.fitted(b, state)
	}
	return b.Join(l.each(b, state, func(u Units) Formula {
		if u.Signal == nil {
			return func(_ *graph.Builder, state *Node, _ gorgonia.Nodes) *Node { return state }
		}
		return u.Signal
	})...)
}

// LogPartition is one column: the log of the sum, over all states, of e^(signal·input − energy).
func (l Layer) LogPartition(b *graph.Builder, input *Node) *Node {
	return b.RowSums(l.logPartitionTerms(b, input))
}

func (l Layer) logPartitionTerms(b *graph.Builder, input *Node) *Node {
	return b.Join(l.each(b, input, func(u Units) Formula { return u.LogPartition })...)
}

// Energy is one column: the units' own energy in a state, less signal·input.
// The input may be a vector, such as a bias.
func (l Layer) Energy(b *graph.Builder, state, input *Node) *Node {
	energy := b.Scale(b.RowSums(b.Mul(l.Signal(b, state), input)), -1)
	for _, own := range l.each(b, state, func(u Units) Formula { return u.Energy }) {
		energy = b.Add(energy, b.RowSums(own))
	}
	return energy
}

// Surprise is one column: −log P(state | input). For Bernoulli and softmax units that is the
// cross-entropy; for linear ones, half the squared error plus a constant.
func (l Layer) Surprise(b *graph.Builder, state, input *Node) *Node {
	return b.Add(l.Energy(b, state, input), l.LogPartition(b, input))
}

// Biases returns the biases under which units with no other input have the given means.
func (l Layer) Biases(means []float64) (biases []float64) {
	for _, group := range l {
		for _, mean := range means[len(biases):][:group.Width] {
			bias := 0.0
			if group.Units.Start != nil {
				bias, _ = group.Units.Start(mean)
			}
			biases = append(biases, bias)
		}
	}
	return biases
}

// Mask adds a row that is 1 for each unit whose type passes a test, and 0 for the others.
func (l Layer) Mask(b *graph.Builder, dtype tensor.Dtype, test func(Units) bool) *Node {
	var mask []float64
	for _, group := range l {
		on := 0.0
		if test(group.Units) {
			on = 1
		}
		mask = append(mask, slices.Repeat([]float64{on}, group.Width)...)
	}
	return b.Constant("mask", dtype, mask)
}

// Has reports whether any group's type passes a test.
func (l Layer) Has(test func(Units) bool) bool {
	return slices.ContainsFunc(l, func(group Group) bool { return test(group.Units) })
}

// Learnables returns the nodes of the units' own parameters that pre-training changes.
func (l Layer) Learnables(b *graph.Builder) (learnables gorgonia.Nodes) {
	for _, group := range l {
		if group.Units.LearnOwn {
			learnables = append(learnables, group.own(b)...)
		}
	}
	return learnables
}

// each applies a formula of each group's type to that group's columns, skipping types that have none.
func (l Layer) each(b *graph.Builder, x *Node, of func(Units) Formula) (results gorgonia.Nodes) {
	x, first := l.fitted(b, x), 0
	for _, group := range l {
		if formula := of(group.Units); formula != nil && b.Err() == nil {
			results = append(results, group.apply(b, formula, b.Columns(x, first, first+group.Width)))
		}
		first += group.Width
	}
	return results
}

func (l Layer) fitted(b *graph.Builder, x *Node) *Node {
	if x == nil {
		return b.Fail(errors.New("a layer's input is nil"))
	}
	if x.Dims() != 2 || x.Shape()[1] != l.Width() {
		return b.Fail(fmt.Errorf("a layer of %v units takes rows of %d values, but %s has shape %v", l, l.Width(), x.Name(), x.Shape()))
	}
	return x
}

// apply adds a formula, which may be a user's.
func (g Group) apply(b *graph.Builder, formula Formula, x *Node) (result *Node) {
	what := fmt.Sprintf("a formula of %v units", g.Units)
	b.Fail(guard.Call(what, func() error {
		if result = formula(b, x, g.own(b)); result == nil {
			return fmt.Errorf("%s gave no node", what)
		}
		return nil
	}))
	return result
}

func (g Group) own(b *graph.Builder) (nodes gorgonia.Nodes) {
	for i, value := range g.Own {
		nodes = append(nodes, b.Parameter(g.Units.Own[i], value))
	}
	return nodes
}
