package kernel

import (
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// job is work that splits into tasks, which may run in any order on any thread.
type job interface {
	do(task int, s *scratch)
}

// Work is counted in multiply-adds.
const (
	// threadShare is the least work that repays handing it to another thread.
	threadShare = 150_000
	// handOver is what each thread adds to a job's length, since they are started and counted off one by one.
	// It is an estimate: a few passes of a cache line between cores.
	handOver = 15_000
)

// threadsFor stops where one more thread would cost more than it saves.
func threadsFor(work int) int {
	if work < 2*threadShare {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), work/threadShare, int(math.Sqrt(float64(work/handOver))), maxThreads)
}

const maxThreads = 256

// pool is the process's helper threads. One job uses it at a time; a caller that finds it busy works alone.
var pool struct {
	sync.Mutex
	job        job
	started    atomic.Int32 // the last seat that has a helper
	failure    atomic.Pointer[error]
	_          [2 * cacheLine]byte // processors fetch lines in pairs
	seats      [maxThreads]seat    // seat 0 is the caller's
	unfinished atomic.Int32
	_          [2 * cacheLine]byte
}

// seat holds one thread's range of tasks. A seat gets the same range step after step, so that its
// weights stay in its core's cache, but any thread that is idle may take from the far end.
type seat struct {
	tasks    atomic.Uint64 // next<<32 | end
	sleeping atomic.Bool
	alarm    chan struct{}
	_        [2*cacheLine - 24]byte
}

// run does a job's tasks on at most the given number of threads, the caller's among them.
func run(j job, tasks, threads int, s *scratch) {
	threads = min(threads, tasks)
	if threads <= 1 || !pool.TryLock() {
		for task := range tasks {
			j.do(task, s)
		}
		return
	}
	defer pool.Unlock()
	startHelpers(threads)

	pool.job = j
	pool.failure.Store(nil) // that of a caller whose own goroutine ended
	pool.unfinished.Store(int32(tasks))
	for i := range threads {
		from, to := share(tasks, threads, i)
		pool.seats[i].tasks.Store(uint64(from)<<32 | uint64(to))
		pool.seats[i].wake()
	}
	work(0, s)
	pool.seats[0].await(func() bool { return pool.unfinished.Load() == 0 })
	pool.job = nil
	if failure := pool.failure.Swap(nil); failure != nil {
		panic(*failure) // on the caller's goroutine, where it can be recovered
	}
}

// HoldPool makes jobs run on their callers' threads until it is released.
func HoldPool() (release func()) {
	if !pool.TryLock() {
		return func() {}
	}
	return releasePool
}

func releasePool() { pool.Unlock() }

func startHelpers(threads int) {
	if pool.seats[0].alarm == nil {
		pool.seats[0].alarm = make(chan struct{}, 1)
	}
	for i := int(pool.started.Load()) + 1; i < threads; i++ {
		own := &pool.seats[i]
		own.alarm = make(chan struct{}, 1)
		pool.started.Store(int32(i))
		go func() {
			var s scratch
			for {
				own.await(own.hasTasks)
				work(i, &s)
			}
		}()
	}
}

// work does the tasks of one seat, and then what is left of the others'. A helper looks only at the next
// seat, so that idle threads do not crowd every cache line. The caller looks at all, since it must see them done.
func work(own int, s *scratch) {
	seats, taken := int(pool.started.Load())+1, int32(0)
	defer func() { // even if a task ends its goroutine, as a test's Fatal does
		if taken > 0 && pool.unfinished.Add(-taken) == 0 {
			pool.seats[0].wake()
		}
	}()
	for i := 0; i < seats && (i < 2 || own == 0); i++ {
		from := &pool.seats[(own+i)%seats]
		for task, ok := from.take(i == 0); ok; task, ok = from.take(i == 0) {
			taken++
			perform(task, s)
		}
	}
}

func perform(task int, s *scratch) {
	finished := false
	defer func() {
		if !finished {
			cause := recover()
			if cause == nil {
				cause = "a task ended its goroutine"
			}
			failure := fmt.Errorf("%v", cause)
			pool.failure.Store(&failure)
		}
	}()
	pool.job.do(task, s)
	finished = true
}

func (s *seat) hasTasks() bool {
	tasks := s.tasks.Load()
	return uint32(tasks>>32) < uint32(tasks)
}

func (s *seat) take(front bool) (task int, ok bool) {
	for {
		tasks := s.tasks.Load()
		next, end := uint32(tasks>>32), uint32(tasks)
		switch {
		case next >= end:
			return 0, false
		case front && s.tasks.CompareAndSwap(tasks, tasks+1<<32):
			return int(next), true
		case !front && s.tasks.CompareAndSwap(tasks, tasks-1):
			return int(end - 1), true
		}
	}
}

// spinTime bridges the gaps within a training step, which are shorter than waking a thread takes.
const spinTime = 100 * time.Microsecond

// await spins briefly, then sleeps, until ready is true. Whoever makes it true calls wake.
func (s *seat) await(ready func() bool) {
	for start := time.Now(); time.Since(start) < spinTime; {
		for range 32 {
			if ready() {
				return
			}
			pause()
		}
	}
	for !ready() {
		s.sleeping.Store(true)
		if !ready() || !s.sleeping.CompareAndSwap(true, false) {
			<-s.alarm
		}
	}
}

func (s *seat) wake() {
	if s.sleeping.Load() && s.sleeping.CompareAndSwap(true, false) {
		s.alarm <- struct{}{}
	}
}

// Parallel calls do on ranges that together cover n items, each of which touches about size elements.
func Parallel(n, size int, do func(from, to int)) {
	threads := min(n, threadsFor(n*size*elementCost))
	run(rangeJob{n, threads, do}, threads, threads, nil)
}

type rangeJob struct {
	n, parts int
	body     func(from, to int)
}

func (j rangeJob) do(part int, _ *scratch) { j.body(share(j.n, j.parts, part)) }
