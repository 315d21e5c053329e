package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/generate"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/train"
)

type completeCommand struct {
	rowFlags
	Draw   bool   `help:"Give one draw of each missing value, instead of its mean."`
	Layers string `default:"1" placeholder:"N|all" help:"How many RBMs to infer with: 1 (the default) is exact, and 0 or all is the whole generative stack."`
	Steps  int    `default:"250" help:"Gibbs steps for each row."`
	Seed   uint64 `placeholder:"N" help:"The seed of the chains."`
}

func (c *completeCommand) Run(ctx context.Context) error {
	if c.Steps < 1 {
		return fmt.Errorf("--steps is %d, but must be at least 1", c.Steps)
	}
	m, err := c.load()
	if err != nil {
		return err
	}
	stack, err := c.stack(m)
	if err != nil {
		return err
	}
	noteWeakDensity(m)
	done := 0
	return c.eachChunk(ctx, m, nil, true, func(chunk *datasets.Chunk, out *tableOutput) (err error) {
		inferred := datasets.NewMatrix(0, chunk.Width())
		if chunk.Len() > 0 {
			settings := generate.CompleteSettings{Steps: c.Steps, Draw: c.Draw, Seed: train.Subseed(c.Seed, fmt.Sprint("row ", done))}
			if inferred, err = generate.Complete(ctx, stack, chunk, settings); err != nil {
				return err
			}
		}
		done += chunk.Len()
		header, records, err := chunk.Complete(inferred)
		if err != nil {
			return err
		}
		return out.write(header, records, nil)
	})
}

func (c *completeCommand) stack(m *model.Model) (layers.Stack, error) {
	if c.Layers == "all" || c.Layers == "0" {
		return m.Generative(), nil
	}
	depth, err := strconv.Atoi(c.Layers)
	if err != nil || depth < 1 || depth > len(m.Stack) {
		return nil, fmt.Errorf("--layers is %q, but must be all, or from 1 to %d for this model", c.Layers, len(m.Stack))
	}
	return m.Stack[:depth], nil
}
