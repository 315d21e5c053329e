// Command bench times dbn beside PyTorch, scikit-learn and ONNX Runtime, interleaved in one run, and prints
// Markdown tables.
//
//	go run ./bench -python ENV/bin/python [-groups targets,shapes | -only cd1,mlp]
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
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
	python  = flag.String("python", "", "a Python with torch, scikit-learn, safetensors, onnx and onnxruntime; without it, dbn is timed alone")
	groups  = flag.String("groups", "targets", "comma-separated groups: targets, features, shapes, interfaces, scaling, or all")
	only    = flag.String("only", "", "comma-separated rows of any group, in place of -groups")
	rounds  = flag.Int("rounds", 5, "timed blocks for each contender, and fewer in long rows; the median is reported")
	block   = flag.Duration("block", 100*time.Millisecond, "the length of a timed block, which holds at least one step")
	epochs  = flag.Int("epochs", 20, "of each phase in the run that the interfaces share")
	profile = flag.String("cpuprofile", "", "file for a CPU profile")
	serve   = flag.String("serve", "", "run steps of this row on request; the benchmark starts such processes itself")
)

// benchmark is what the rows of one run share.
type benchmark struct {
	folder string
	peers  *process           // started by the first row that needs them
	shared string             // the data that the peers have files of
	ratios map[string]float64 // to the fastest peer, by row
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	if *serve != "" {
		return serveSteps(*serve)
	}
	if *rounds < 1 || *epochs < 1 || *block <= 0 {
		return errors.New("-rounds, -epochs and -block must be positive")
	}
	tables, err := chosenTables()
	if err != nil {
		return err
	}
	set, err := kernel.InstructionSet()
	if err != nil {
		return err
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
	s := &benchmark{ratios: map[string]float64{}}
	if s.folder, err = os.MkdirTemp("", "dbn-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.peers.stop(), os.RemoveAll(s.folder)) }()

	fmt.Printf("%s kernels on %d threads\n", set, runtime.GOMAXPROCS(0))
	for _, t := range tables {
		if err := t.print(s); err != nil {
			return err
		}
	}
	return nil
}

// chosenTables returns the tables that the flags ask for, with only the rows that they ask for.
func chosenTables() (chosen []table, err error) {
	wanted, known := strings.Split(cmp.Or(*only, *groups), ","), []string{"all"}
	for _, t := range []table{targets(), features(), shapes(), interfaces(), ownGraphs(), scaling()} {
		t.rows = slices.DeleteFunc(t.rows, func(r row) bool {
			known = append(known, t.group, r.name)
			return !slices.ContainsFunc(wanted, func(name string) bool { return name == r.name || name == t.group || name == "all" })
		})
		if len(t.rows) > 0 {
			chosen = append(chosen, t)
		}
	}
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no group or row is called %q", name)
		}
	}
	return chosen, nil
}
