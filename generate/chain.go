// Package generate draws samples from a deep belief net, and fills in missing values with it.
package generate

import (
	"context"
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/guard"
	"github.com/dbn/dbn/internal/tensors"
)

// chainRows is the most Markov chains that run side by side.
const chainRows = 256

// chains is a graph whose inputs hold the state of some Markov chains.
type chains struct {
	*graph.Builder
	dtype       tensor.Dtype
	first, rows int // which rows of the result they give
}

// eachChunk splits the rows into chunks of chains, each with its own graph and randomness.
func eachChunk(rows int, dtype tensor.Dtype, seed uint64, do func(chains) error) error {
	for chunk := range batch.Count(rows, chainRows) {
		from, to := batch.Bounds(rows, chainRows, chunk)
		random := &graph.Random{Seed: seed, Step: uint64(chunk) << 32}
		if err := do(chains{graph.NewBuilder(gorgonia.NewGraph(), random), dtype, from, to - from}); err != nil {
			return err
		}
	}
	return nil
}

// state adds an input that holds zeros.
func (c chains) state(name string, width int) *graph.Node {
	return c.Input(name, c.dtype, c.rows, width)
}

// given adds an input that holds these chains' rows of the data.
func (c chains) given(name string, data datasets.Rows) *graph.Node {
	input, rows := c.state(name, data.Width()), make([]int, c.rows)
	for i := range rows {
		rows[i] = c.first + i
	}
	if c.Err() == nil {
		c.Fail(batch.Feed(input, data, rows))
	}
	return input
}

// repeat makes the assignments, all at once, a number of times.
func (c chains) repeat(ctx context.Context, times int, assignments ...graph.Update) {
	if c.Err() != nil {
		return
	}
	program, err := graph.Compile(nil, assignments...)
	for ; err == nil && times > 0; times-- {
		if err = guard.Ended(ctx); err == nil {
			err = program.Run()
		}
	}
	c.Fail(err)
}

// checkBounded fails if the chains' hidden units have run away. They can where both layers are unbounded,
// as Gaussian and rectified ones are, since such an RBM need not have a distribution.
func (c chains) checkBounded(hidden *graph.Node) {
	const largest = 100
	if c.Err() != nil {
		return
	}
	if reached := tensors.Largest(hidden.Value().(*tensor.Dense)); !(reached < largest) {
		c.Fail(fmt.Errorf("the chains ran away, to %.3g: this RBM is no generative model; train one with persistent chains and Bernoulli hidden units", reached))
	}
}

// write runs a node, and copies its value into these chains' rows of the result.
func (c chains) write(ctx context.Context, result datasets.Matrix, n *graph.Node) error {
	value := c.state("result", result.Columns)
	if c.repeat(ctx, 1, graph.Assign(value, n)); c.Err() == nil {
		copy(result.Values[c.first*result.Columns:], tensors.Read[float32](value.Value().(*tensor.Dense)))
	}
	return c.Err()
}
