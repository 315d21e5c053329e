package kernel

import (
	"os"
	"runtime"
	"slices"
	"testing"
)

func TestTheLimitLowersTheInstructionSet(t *testing.T) {
	for _, want := range testedSets {
		if got, err := choose(want.name); err != nil || got.name != want.name {
			t.Errorf("limit %s: got %s, %v", want.name, got.name, err)
		}
	}
}

func TestALimitMustBelongToThisArchitecture(t *testing.T) {
	for _, limit := range []string{"portable", "avx2", "avx512", "neon", "sse"} {
		_, err := choose(limit)
		if want := slices.Contains(setNames(runtime.GOARCH), limit); (err == nil) != want {
			t.Errorf("limit %s on %s: error %v", limit, runtime.GOARCH, err)
		}
	}
}

// All other tests pass on the portable twin alone, so a run that is meant for one set has to name it.
func TestTheExpectedSetRuns(t *testing.T) {
	want := os.Getenv("DBN_EXPECT_ISA")
	if want == "" {
		t.Skip("DBN_EXPECT_ISA is not set")
	}
	if got, err := InstructionSet(); got != want || err != nil {
		t.Errorf("the kernels are %s, want %s (error: %v)", got, want, err)
	}
}

// On arm64 only macOS reports cache sizes. Elsewhere the blocks are those of the smallest caches.
func TestBlocksHoldEveryPanel(t *testing.T) {
	for _, set := range testedSets {
		if 4*set.panelWidth > widestPanel {
			t.Errorf("%s: a panel of %d columns is over %d bytes", set.name, set.panelWidth, widestPanel)
		}
		for _, value := range []float32{0, 1} {
			term := Term[float32]{A: Dense(slices.Repeat([]float32{value, value, 1, 0}, 2500), 100, 100), Scale: 1}
			if m := set.methodFor(&term); m.maxDepth < 4*set.lanes || m.maxDepth > slabDepth {
				t.Errorf("%s: blocks of depth %d in a slab of %d", set.name, m.maxDepth, slabDepth)
			}
		}
	}
}

func TestPeakCountsWholeVectors(t *testing.T) {
	for _, set := range testedSets[1:] {
		if one, ten := set.peak(1), set.peak(10); one <= 0 || one%set.lanes != 0 || ten != 10*one {
			t.Errorf("%s: %d multiply-adds in one round, and %d in ten", set.name, one, ten)
		}
	}
}
