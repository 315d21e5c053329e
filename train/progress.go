package train

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/tensors"
)

// Callback follows training, and may stop it by setting Stopped. An error ends training with that error.
type Callback func(p *Progress) error

// Event says why a callback is called.
type Event int

// The events, in order. The last step of an epoch gives EpochEnded in place of Stepped.
const (
	Started Event = iota
	Stepped
	EpochEnded
	Interrupted // the context ended; State can be saved, and training resumed from it
	Finished
)

// Progress is a loop as its callbacks see it.
type Progress struct {
	Name                  string
	Event                 Event
	Epochs, StepsPerEpoch int
	Program               *graph.Program // of the current step
	State
}

// State is all that a loop has done. Restoring it makes a new loop go on exactly as the old one would have.
type State struct {
	Step                 int // the number done
	Stopped              bool
	History              []Figures // one for each finished epoch
	FirstLoss, EpochLoss float64
	// Tensors is the live parameters, solver memory and chains. A callback may add its own when Started.
	Tensors map[string]*tensor.Dense `json:"-"`
}

// Figures is what was measured in an epoch, by name.
type Figures map[string]float64

// String lists the figures in order of name.
func (f Figures) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		parts = append(parts, fmt.Sprintf("%s %.4g", strings.ReplaceAll(name, "_", " "), f[name]))
	}
	return strings.Join(parts, ", ")
}

// Epoch is the number of finished epochs.
func (p *Progress) Epoch() int { return p.Step / p.StepsPerEpoch }

// Steps is the number of steps in all epochs.
func (p *Progress) Steps() int { return p.Epochs * p.StepsPerEpoch }

// Fraction is the share of the steps that are done.
func (p *Progress) Fraction() float64 { return float64(p.Step) / float64(max(p.Steps(), 1)) }

// String says how far training is, with the figures of the last epoch.
func (p *Progress) String() string {
	text := fmt.Sprintf("%s, epoch %d of %d", p.Name, p.Epoch(), p.Epochs)
	if len(p.History) == 0 || len(p.History[len(p.History)-1]) == 0 {
		return text
	}
	return fmt.Sprintf("%s: %v", text, p.History[len(p.History)-1])
}

// Restore continues from the state of an earlier loop with the same settings. Call it when Started.
func (p *Progress) Restore(saved State) error {
	if saved.Step < 0 || saved.Step > p.Steps() || len(saved.History) != saved.Step/p.StepsPerEpoch {
		return fmt.Errorf("the saved state is at step %d after %d epochs, which does not fit this run", saved.Step, len(saved.History))
	}
	for name, live := range p.Tensors {
		if !tensors.HasShape(saved.Tensors[name], live.Shape()...) {
			return fmt.Errorf("the saved state has no %q of shape %v", name, live.Shape())
		}
	}
	for name, live := range p.Tensors {
		tensors.Copy(live, saved.Tensors[name])
	}
	saved.Tensors, saved.History = p.Tensors, slices.Clone(saved.History)
	p.State = saved
	return nil
}
