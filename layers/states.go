package layers

import (
	"cmp"
	"math"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
)

// StateCount is the number of the layer's states, which is infinite if any unit is continuous.
func (l Layer) StateCount() float64 {
	count := 1.0
	for _, group := range l {
		if group.Units.OneHot {
			count *= float64(group.Width)
		} else {
			count *= math.Pow(cmp.Or(float64(group.Units.Levels), math.Inf(1)), float64(group.Width))
		}
	}
	return count
}

// States has one row for each state. It is empty if there are more than 2³¹ − 1.
func (l Layer) States() datasets.Rows {
	states := batch.Generated{Columns: l.Width(), Fill: l.writeState}
	if count := l.StateCount(); count <= math.MaxInt32 {
		states.Rows = int(count)
	}
	return states
}

func (l Layer) writeState(dst []float32, number int) {
	clear(dst)
	for _, group := range l {
		if group.Units.OneHot {
			dst[number%group.Width], number = 1, number/group.Width
		} else {
			for i := range group.Width {
				dst[i], number = float32(number%group.Units.Levels), number/group.Units.Levels
			}
		}
		dst = dst[group.Width:]
	}
}
