package sweep

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/train"
)

// Options says how to run a sweep, and who hears of its progress. None changes a result. The zero value works.
type Options struct {
	// Jobs is the most trials that train at once. For Run the default is 1, and the limit is GOMAXPROCS.
	// For Submit the default is as many as Slurm allows.
	Jobs int
	// Program is the dbn command, which Submit needs. With it, Run gives each job a process and an equal share
	// of the cores. Without it, jobs are goroutines, of which only one at a time can use several cores.
	Program string

	Cache datasets.Cache
	// Note hears of automatic choices, and of each task that ends. Calls never overlap.
	Note func(text string)
	// Callbacks follow the training that is done in this process, from as many goroutines as there are jobs.
	Callbacks []train.Callback
}

func (o Options) note(text string) {
	if o.Note != nil {
		o.Note(text)
	}
}

// Run trains the stacks that a folder lacks, and then the trials. One that diverges is recorded as failed, which
// is no error. After any other fault the rest go on too, and the first is returned. If the context ends,
// trials save checkpoints, from which the next Run goes on.
func (p *Plan) Run(ctx context.Context, dir string, options Options) error {
	if err := p.start(dir); err != nil {
		return err
	}
	missing := p.missing(dir)
	options.note(fmt.Sprintf("%d of %d trials to run", len(missing), p.Count()))
	stacksErr := runAll(ctx, dir, untrainedStacks(dir, missing), options)
	trialsErr := runAll(ctx, dir, trialTasks(p.missing(dir)), options) // none whose stack has just diverged
	return cmp.Or(context.Cause(ctx), stacksErr, trialsErr)
}

// RunIndex trains one trial, from 0 to Count-1, unless it is done. Any number of processes may do so at once in
// one folder; of those that need the same stack, one trains it and the others wait.
func (p *Plan) RunIndex(ctx context.Context, dir string, index int, options Options) error {
	if index < 0 || index >= p.Count() {
		return fmt.Errorf("the index is %d; it must be from 0 to %d", index, p.Count()-1)
	}
	if err := p.start(dir); err != nil {
		return err
	}
	trial := p.distinct[index]
	options.note(fmt.Sprintf("trial %d is %v", index, trial))
	if failure := trial.outcome(dir).Failure; failure != "" {
		options.note("failed: " + failure)
		return nil
	}
	if err := trial.task().run(ctx, dir, options); err != nil {
		return fmt.Errorf("%v: %w", trial, err)
	}
	return nil
}

// runAll does tasks side by side, and returns the first fault.
func runAll(ctx context.Context, dir string, tasks []task, options Options) (first error) {
	cores := runtime.GOMAXPROCS(0)
	jobs := min(max(options.Jobs, 1), cores, len(tasks))
	queue := make(chan task, len(tasks))
	for _, t := range tasks {
		queue <- t
	}
	close(queue)

	var ended int
	var turn sync.Mutex
	tell := func(t task, err error) {
		turn.Lock()
		defer turn.Unlock()
		ended++
		options.note(fmt.Sprintf("[%d/%d] %s: %s", ended, len(tasks), t.name, t.ending(dir, err)))
		if err != nil && first == nil {
			first = fmt.Errorf("%s: %w", t.name, err)
		}
	}

	var workers sync.WaitGroup
	for job := range jobs {
		workers.Go(func() {
			for t := range queue {
				switch {
				case ctx.Err() != nil:
				case jobs > 1 && options.Program != "":
					tell(t, t.runInProcess(ctx, dir, options, (cores+job)/jobs)) // the shares add up to cores
				default:
					tell(t, t.run(ctx, dir, Options{Cache: options.Cache, Callbacks: options.Callbacks}))
				}
			}
		})
	}
	workers.Wait()
	return first
}

func (t task) ending(dir string, err error) string {
	if err != nil {
		return "stopped: " + err.Error()
	}
	if failure := t.failure(dir); failure != "" {
		return "failed: " + failure
	}
	return "done"
}

// runInProcess stops its child by closing the child's input. Unlike a signal, that works on every system,
// never doubles a terminal's Ctrl-C, and also happens if this process is killed.
func (t task) runInProcess(ctx context.Context, dir string, options Options, threads int) error {
	if err := t.save(dir); err != nil {
		return err
	}
	child := options.command(ctx, options.Program, "sweep", "--task="+t.path(dir), "--until-eof")
	child.Env = append(child.Env, fmt.Sprint("GOMAXPROCS=", threads))
	input, err := child.StdinPipe()
	if err != nil {
		return err
	}
	child.Cancel = input.Close
	var messages bytes.Buffer
	child.Stderr = &messages
	if err = child.Run(); err == nil {
		return nil
	}
	if _, message, ok := strings.Cut("\n"+messages.String(), "\ndbn: "); ok {
		return errors.New(strings.TrimSpace(message))
	}
	return err
}

// command is a program that will find the built-in sets where this process does.
func (o Options) command(ctx context.Context, program string, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, arguments...)
	if cmd.Env = os.Environ(); o.Cache.Dir != "" {
		cmd.Env = append(cmd.Env, "DBN_DATA="+o.Cache.Dir)
	}
	return cmd
}
