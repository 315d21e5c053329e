// Package layers holds the parameters of RBMs, stacks and feed-forward nets, and adds their formulas to
// gorgonia graphs. It does no training.
package layers

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/graph"
)

// Node is a node of a gorgonia graph.
type Node = gorgonia.Node

// Units is a type of unit. Given its input x, which includes its bias, a unit takes the state s with
//
//	log P(s | x) = Signal(s)·x − Energy(s) − LogPartition(x)
//
// Gibbs sampling, free energy, contrastive divergence, likelihood and lifting all follow from that, so a
// new type is one value of this struct, in any package.
type Units struct {
	// Name identifies the type in recipes and model files.
	Name string

	// Mean and Draw give states from inputs. Signal(Mean(x)) is the derivative of LogPartition(x).
	Mean, Draw Formula
	// LogPartition and Energy give terms that are added up along each row. A nil Energy is zero.
	LogPartition, Energy Formula
	// Signal is what the weights see of a state. nil means the state itself.
	Signal Formula

	// Own names the type's own parameters, each a vector with one value for each unit.
	Own []string
	// LearnOwn says whether pre-training changes them.
	LearnOwn bool
	// Start gives the first bias and own parameters of a unit whose data has this mean.
	// nil means zeros. Hidden units keep a bias of zero.
	Start func(mean float64) (bias float64, own []float64)

	// Rate is a learning rate that is safe for contrastive divergence.
	Rate float64
	// Gain scales random starting weights, to make up for the slope of Mean. 0 means 1.
	Gain float64
	// Levels is the number of states 0, 1, 2, … of a discrete unit; 0 for a continuous one.
	Levels int
	// OneHot says that exactly one unit of a group is on.
	OneHot bool
	// Approximate says that Draw follows the formula above only roughly, so likelihood is undefined.
	Approximate bool
}

// Formula adds nodes that work on a matrix with a row for each example and a column for each unit.
// own holds the nodes of the type's own parameters.
type Formula func(b *graph.Builder, x *Node, own gorgonia.Nodes) *Node

// Continuous reports whether a unit takes real values, not whole numbers.
func (u Units) Continuous() bool { return u.Levels == 0 }

// String is the type's name.
func (u Units) String() string { return u.Name }

// Binary reports whether each unit is 0 or 1, whatever the others are.
func (u Units) Binary() bool { return u.Levels == 2 && !u.OneHot }

// builtIn is filled at start-up, by the file of each type.
var builtIn = map[string]Units{}

func register(types ...Units) {
	for _, units := range types {
		builtIn[units.Name] = units
	}
}

// UnitsNamed returns the unit type with a name, from among the built-in ones and any others given.
func UnitsNamed(name string, others ...Units) (Units, error) {
	known := maps.Clone(builtIn)
	for _, units := range others {
		known[units.Name] = units
	}
	units, ok := known[name]
	if !ok {
		return Units{}, fmt.Errorf("no unit type is called %q; there are %s", name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
	return units, nil
}
