// Command bench times dbn beside PyTorch and scikit-learn, interleaved in one run, and prints the ratios.
//
//	go run ./bench -python ENV/bin/python [-only cd1,mlp]
package main

import (
	"errors"
	"flag"
	"fmt"
	"iter"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/dbn/dbn/internal/kernel"
)

var (
	python  = flag.String("python", "", "a Python with torch and scikit-learn; without it, dbn is timed alone")
	only    = flag.String("only", "", "comma-separated workloads")
	rounds  = flag.Int("rounds", 5, "timed blocks for each contender; the median is reported")
	profile = flag.String("cpuprofile", "", "file for a CPU profile")
)

// contender runs some steps of a workload, and says how long they took.
type contender struct {
	name string
	time func(steps int) (time.Duration, error)
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	chosen := slices.DeleteFunc(workloads(), func(w workload) bool {
		return *only != "" && !slices.Contains(strings.Split(*only, ","), w.name)
	})
	if len(chosen) == 0 || *rounds < 1 {
		return errors.New("nothing to time: check -only and -rounds")
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err == nil {
			err = pprof.StartCPUProfile(file)
		}
		if err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	var others *peers
	if *python != "" {
		if others, err = startPeers(*python); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, others.stop()) }()
	}

	set, err := kernel.InstructionSet()
	if err != nil {
		return err
	}
	fmt.Printf("%s kernels on %d threads; milliseconds a step\n\n", set, runtime.GOMAXPROCS(0))
	fmt.Println("| workload | dbn | ratio to fastest | must | goal | peak GFLOP/s | peers |\n|---|--:|--:|--:|--:|--:|---|")
	for _, w := range chosen {
		if err := compare(w, others); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	return nil
}

func compare(w workload, others *peers) error {
	data, err := load(w.data)
	if err != nil {
		return err
	}
	next, stop := iter.Pull(ours(w, data))
	defer stop()
	contenders := []contender{{"dbn", func(steps int) (time.Duration, error) {
		start := time.Now()
		for range steps {
			if err, _ := next(); err != nil {
				return 0, err
			}
		}
		return time.Since(start), nil
	}}}
	if _, err := contenders[0].time(w.WarmUp); err != nil {
		return err
	}
	if others != nil {
		more, err := others.contenders(w, data)
		if err != nil {
			return err
		}
		contenders = append(contenders, more...)
	}

	times, peak, err := interleave(contenders, w.steps)
	if err != nil {
		return err
	}
	ratio, listed := "", []string(nil)
	for i, c := range contenders[1:] {
		ratio = fmt.Sprintf("%.2f×", slices.Min(times[1:])/times[0])
		listed = append(listed, fmt.Sprintf("%s %.4g", c.name, times[i+1]))
	}
	fmt.Printf("| %s | %.4g | %s | %g | %g | %.0f | %s |\n", w.name, times[0], ratio, w.must, w.goal, peak/1e9, strings.Join(listed, ", "))
	return nil
}

// interleave returns each contender's median milliseconds a step, and the best multiply-add rate between them.
func interleave(contenders []contender, steps int) (medians []float64, peak float64, err error) {
	const settle = 250 * time.Millisecond // OpenMP's threads spin for 200 ms after their last work

	blocks := make([][]float64, len(contenders))
	for range *rounds {
		for i, c := range contenders {
			if i == 0 && len(contenders) > 1 {
				time.Sleep(settle)
			}
			if i == 0 {
				peak = max(peak, kernel.Peak())
			}
			if _, err := c.time(steps / 10); err != nil { // refills the caches
				return nil, 0, err
			}
			took, err := c.time(steps)
			if err != nil {
				return nil, 0, err
			}
			blocks[i] = append(blocks[i], 1000*took.Seconds()/float64(steps))
		}
	}
	for _, times := range blocks {
		slices.Sort(times)
		medians = append(medians, times[len(times)/2])
	}
	return medians, peak, nil
}
