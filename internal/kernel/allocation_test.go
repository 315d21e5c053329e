//go:build !race

package kernel

import (
	"math/rand/v2"
	"testing"
)

// The race detector empties sync.Pool at random.
func TestWarmKernelsDoNotAllocate(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	dst := newGuarded(r, 101, 129, r.Float32).Matrix
	dense, sparse := randomTerm(r, 101, 129, 1), randomTerm(r, 101, 129, 0.1)
	allocations := testing.AllocsPerRun(10, func() {
		Product(dst, []Term[float32]{dense, sparse}, []Stage[float32]{{Function: Sigmoid}})
		Apply(dst, dst, []Stage[float32]{{Function: Bernoulli}})
	})
	if allocations > 0 {
		t.Errorf("%v allocations a run", allocations)
	}
}
