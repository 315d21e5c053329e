package kernel

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// job is work that splits into tasks, which may run in any order on any thread.
type job interface {
	do(task int, s *scratch)
}

// threadShare is the least work, in multiply-adds, that repays handing it to another thread.
const threadShare = 150_000

func threadsFor(multiplyAdds int) int {
	if multiplyAdds < 2*threadShare {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), multiplyAdds/threadShare, maxThreads)
}

const maxThreads = 256

// pool is the process's helper threads. One job uses it at a time; a caller that finds it busy works alone.
var pool struct {
	sync.Mutex
	job        job
	seats      [maxThreads]seat // seat 0 is the caller's
	started    atomic.Int32     // the last seat that has a helper
	unfinished atomic.Int32
	failure    atomic.Pointer[error]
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

// work does the tasks of one seat, and then what is left of the others'.
func work(own int, s *scratch) {
	seats := int(pool.started.Load()) + 1
	for i := range seats {
		from := &pool.seats[(own+i)%seats]
		for task, ok := from.take(i == 0); ok; task, ok = from.take(i == 0) {
			perform(task, s)
		}
	}
}

func perform(task int, s *scratch) {
	defer func() {
		if cause := recover(); cause != nil {
			failure := fmt.Errorf("%v", cause)
			pool.failure.Store(&failure)
		}
		if pool.unfinished.Add(-1) == 0 {
			pool.seats[0].wake()
		}
	}()
	pool.job.do(task, s)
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
