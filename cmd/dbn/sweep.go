package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dbn/dbn/experiment/sweep"
	"github.com/dbn/dbn/experiment/sweep/report"
	"github.com/dbn/dbn/train"
)

type sweepCommand struct {
	File   string   `arg:"" optional:"" help:"A TOML file with a recipe, seeds and a grid."`
	Sbatch []string `arg:"" optional:"" help:"After --, your own options for sbatch."`
	Out    string   `placeholder:"DIR" help:"The sweep's folder. Only what it lacks is trained."`
	Jobs   *int     `placeholder:"N" help:"The most trials to train at once (default: 1; with --slurm, no limit)."`
	Slurm  bool     `xor:"mode" help:"Submit the sweep to Slurm as job arrays."`
	Count  bool     `xor:"mode" help:"Check the trials, and print how many there are."`
	Index  *int     `xor:"mode" placeholder:"I" help:"Train only this trial, counting from 0."`

	// A sweep starts its own processes with these.
	Task     string `xor:"mode" hidden:""`
	UntilEOF bool   `hidden:"" name:"until-eof"`
}

func (c *sweepCommand) Run(ctx context.Context) (err error) {
	options := sweep.Options{Cache: cache(), Note: note, Callbacks: []train.Callback{trainingProgress()}}
	if c.Task != "" {
		return c.runTask(ctx, options)
	}
	if err := c.check(); err != nil {
		return err
	}
	if c.Jobs != nil {
		options.Jobs = *c.Jobs
	}
	if options.Program, err = os.Executable(); err != nil {
		return err
	}
	s, err := sweep.Read(c.File)
	if err != nil {
		return err
	}
	plan, err := s.Check(ctx, options)
	if err != nil {
		return err
	}
	note(plan.String())

	switch {
	case c.Count:
		_, err = fmt.Println(plan.Count())
	case c.Index != nil:
		err = plan.RunIndex(ctx, c.Out, *c.Index, options)
	case c.Slurm:
		err = c.submit(ctx, plan, options)
	default:
		err = c.runHere(ctx, plan, options)
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w; to go on, run the same command again", err)
	}
	return err
}

func (c *sweepCommand) check() error {
	switch {
	case c.File == "":
		return errors.New("give a sweep file, as in: dbn sweep SWEEP.toml --out DIR")
	case len(c.Sbatch) > 0 && !c.Slurm:
		return fmt.Errorf("unexpected %q: give one sweep file, and options for sbatch only with --slurm", c.Sbatch[0])
	case c.Out == "" && !c.Count:
		return errors.New("give the sweep's folder as --out")
	case c.Jobs != nil && *c.Jobs < 1:
		return fmt.Errorf("--jobs is %d; it must be at least 1", *c.Jobs)
	}
	return nil
}

func (c *sweepCommand) runHere(ctx context.Context, plan *sweep.Plan, options sweep.Options) error {
	if err := plan.Run(ctx, c.Out, options); err != nil {
		return err
	}
	r, err := showReport(c.Out)
	if err == nil && !slices.ContainsFunc(r.Rows, func(row *report.Row) bool { return row.Score.Count > 0 }) {
		return errors.New("every trial failed; the report gives the reasons")
	}
	return err
}

func (c *sweepCommand) submit(ctx context.Context, plan *sweep.Plan, options sweep.Options) error {
	jobs, err := plan.Submit(ctx, c.Out, c.Sbatch, options)
	if err == nil {
		_, err = fmt.Println(strings.Join(jobs, "\n"))
	}
	return err
}

func (c *sweepCommand) runTask(ctx context.Context, options sweep.Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if c.UntilEOF {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin) // an input that breaks has ended too
			stop()
		}()
	}
	return sweep.RunTask(ctx, c.Task, options)
}
