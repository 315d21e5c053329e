package train

import (
	"fmt"
	"io"
	"maps"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/tensors"
)

// Log writes a line after each epoch.
func Log(w io.Writer) Callback {
	return func(p *Progress) (err error) {
		if p.Event == EpochEnded {
			_, err = fmt.Fprintln(w, p)
		}
		return err
	}
}

// Record keeps the history of each phase under its name.
func Record(histories map[string][]Figures) Callback {
	return func(p *Progress) error {
		if p.Event != Stepped {
			histories[p.Name] = p.History
		}
		return nil
	}
}

// EarlyStopping stops when a figure has not reached a new low for some epochs, and ends training with the
// parameters of the epoch where it was lowest.
func EarlyStopping(figure string, patience int) Callback {
	const prefix = "best "
	return func(p *Progress) error {
		each := func(do func(current, best *tensor.Dense)) {
			for _, n := range p.Program.Parameters() {
				do(p.Tensors[n.Name()], p.Tensors[prefix+n.Name()])
			}
		}
		switch p.Event {
		case Started:
			p.Tensors = maps.Clone(p.Tensors)
			for _, n := range p.Program.Parameters() {
				current := p.Tensors[n.Name()]
				p.Tensors[prefix+n.Name()] = tensors.Convert(current, current.Dtype())
			}
		case EpochEnded:
			if _, ok := p.History[0][figure]; !ok {
				return fmt.Errorf("early stopping follows %q, but the figures are: %v", figure, p.History[0])
			}
			since := len(p.History) - 1 - BestEpoch(p.History, figure)
			if since == 0 {
				each(func(current, best *tensor.Dense) { tensors.Copy(best, current) })
			}
			p.Stopped = p.Stopped || since >= patience
		case Finished:
			each(tensors.Copy)
		}
		return nil
	}
}

// BestEpoch returns the index of the first epoch in which a figure was at its lowest.
func BestEpoch(history []Figures, figure string) (best int) {
	for epoch, figures := range history {
		if figures[figure] < history[best][figure] {
			best = epoch
		}
	}
	return best
}
