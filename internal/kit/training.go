package kit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/train"
)

// Training runs from the start, with a callback, and returns the trained parameters.
type Training func(ctx context.Context, callback train.Callback) ([]float64, error)

func ignore(*train.Progress) error { return nil }

// checkpoint is the last state of each phase.
type checkpoint map[string]train.State

func (c checkpoint) follow(p *train.Progress) error {
	if saved, ok := c[p.Name]; ok && p.Event == train.Started {
		return p.Restore(saved)
	}
	if p.Event == train.Interrupted || p.Event == train.Finished {
		state := p.State
		state.History, state.Tensors = slices.Clone(p.History), maps.Clone(p.Tensors)
		for name, live := range p.Tensors {
			state.Tensors[name] = tensors.Convert(live, live.Dtype())
		}
		c[p.Name] = state
	}
	return nil
}

// Resumes checks that a run interrupted after any step, and restored, ends as an unbroken one does.
func Resumes(t *testing.T, run Training) {
	t.Helper()
	counting := func(c checkpoint, steps *int, each func()) train.Callback {
		return func(p *train.Progress) error {
			if p.Event == train.Stepped || p.Event == train.EpochEnded {
				*steps++
				each()
			}
			return c.follow(p)
		}
	}
	unbroken, total := checkpoint{}, 0
	want := Must(run(t.Context(), counting(unbroken, &total, func() {})))
	Below(t, "steps to interrupt", 2, float64(total))

	for stop := 1; stop < total; stop++ {
		saved, steps := checkpoint{}, 0
		ctx, cancel := context.WithCancel(t.Context())
		_, err := run(ctx, counting(saved, &steps, func() {
			if steps == stop {
				cancel()
			}
		}))
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Fatalf("cancelling after step %d gave error %v", stop, err)
		}
		Close(t, fmt.Sprint("resumed after step ", stop), Must(run(t.Context(), counting(saved, &steps, func() {}))), want, 0)
		Near(t, "steps in both parts", float64(steps), float64(total), 0)
		for name, state := range unbroken {
			if !reflect.DeepEqual(saved[name].History, state.History) {
				t.Errorf("resumed after step %d, %s has history %v, want %v", stop, name, saved[name].History, state.History)
			}
		}
	}
}

// SameOnAnyThreads checks that 1, 2 and 7 threads give the same bits.
func SameOnAnyThreads(t *testing.T, run Training) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := Must(run(t.Context(), ignore))
	for _, threads := range []int{2, 7} {
		runtime.GOMAXPROCS(threads)
		Close(t, fmt.Sprint(threads, " threads"), Must(run(t.Context(), ignore)), want, 0)
	}
}

// BytesPerStep is what a warm step allocates: the least of any, since the kernels' pooled scratch space
// is made anew whenever a step moves to another thread or the collector has emptied the pool.
func BytesPerStep(t *testing.T, run Training) float64 {
	if raceDetector {
		t.Skip("the race detector empties pools at random")
	}
	var (
		before, after runtime.MemStats
		bytes         []float64
	)
	Must(run(t.Context(), func(p *train.Progress) error {
		if runtime.ReadMemStats(&after); p.Event == train.Stepped && p.Step > 1 {
			bytes = append(bytes, float64(after.TotalAlloc-before.TotalAlloc))
		}
		before = after
		return nil
	}))
	t.Logf("bytes in each step: %v", bytes)
	return slices.Min(bytes)
}
