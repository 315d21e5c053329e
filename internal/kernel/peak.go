package kernel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Peak measures the floating-point operations a second of all cores together, on multiply-adds alone.
// It is 0 where there is no assembly.
func Peak() float64 {
	if set32.peak == nil {
		return 0
	}
	var (
		threads sync.WaitGroup
		total   atomic.Int64
	)
	start := time.Now()
	for range runtime.GOMAXPROCS(0) {
		threads.Go(func() {
			for time.Since(start) < 50*time.Millisecond {
				total.Add(int64(set32.peak(20_000)))
			}
		})
	}
	threads.Wait()
	return 2 * float64(total.Load()) / time.Since(start).Seconds()
}
