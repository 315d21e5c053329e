package train

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/dbn/dbn/internal/tensors"
)

// ErrDiverged is wrapped by the error of a run whose numbers blew up.
var ErrDiverged = errors.New("training diverged")

// Sigmoids keep a run finite long after it is lost, so size counts as divergence too.
const (
	largestParameter = 1e4
	largestLossRise  = 50
)

func (p *Progress) diverged(format string, values ...any) error {
	return fmt.Errorf("%w in epoch %d: %s; lower the rate, or scale the data", ErrDiverged, p.Epoch()+1, fmt.Sprintf(format, values...))
}

func (p *Progress) checkParameters() error {
	for _, n := range p.Program.Parameters() {
		if largest := tensors.Largest(p.Tensors[n.Name()]); !(largest < largestParameter) {
			return p.diverged("%q reached %.3g", n.Name(), largest)
		}
	}
	return nil
}

func (p *Progress) checkFigures(figures Figures) error {
	for _, name := range slices.Sorted(maps.Keys(figures)) {
		if value := figures[name]; math.IsNaN(value - value) {
			return p.diverged("the %s is %v", name, value)
		}
	}
	if p.EpochLoss > largestLossRise*max(1, math.Abs(p.FirstLoss)) {
		return p.diverged("the loss rose from %.3g to %.3g", p.FirstLoss, p.EpochLoss)
	}
	return nil
}
