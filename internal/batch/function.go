package batch

import (
	"context"
	"fmt"
	"sync"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/guard"
	"github.com/dbn/dbn/internal/tensors"
)

// Function runs a graph that maps rows to rows, on any number of them. Many goroutines may use it at once.
type Function struct {
	Dtype tensor.Dtype
	Seed  uint64
	// Build returns a matrix with a row for each row of the inputs.
	Build func(b *graph.Builder, inputs gorgonia.Nodes) *graph.Node

	checks bool      // whether its input is finite
	caches sync.Pool // of cache
}

// cache holds the graphs of one goroutine, by their number of rows.
type cache map[int]*compiled

type compiled struct {
	random  graph.Random
	inputs  gorgonia.Nodes
	output  *graph.Node
	program *graph.Program
}

const (
	chunkRows    = 512 // enough to hide the reading of the weights, few enough to stay in cache
	cachedGraphs = 16
)

// Apply returns the function of each row. The inputs have the same number of rows.
func (f *Function) Apply(ctx context.Context, inputs ...datasets.Rows) (result datasets.Matrix, err error) {
	err = f.Each(ctx, func(first int, chunk datasets.Matrix) {
		if first == 0 {
			result = datasets.NewMatrix(inputs[0].Len(), chunk.Columns)
		}
		copy(result.Values[first*chunk.Columns:], chunk.Values)
	}, inputs...)
	return result, err
}

// Means returns the mean of each column of the function, in memory that does not grow with the rows.
func (f *Function) Means(ctx context.Context, inputs ...datasets.Rows) (means []float64, err error) {
	err = f.Each(ctx, func(first int, chunk datasets.Matrix) {
		if first == 0 {
			means = make([]float64, chunk.Columns)
		}
		for i := range chunk.Len() {
			for j, x := range chunk.Row(i) {
				means[j] += float64(x)
			}
		}
	}, inputs...)
	for j := range means {
		means[j] /= float64(inputs[0].Len())
	}
	return means, err
}

// Each visits the function's rows in order, a chunk at a time. The next chunk overwrites the last.
func (f *Function) Each(ctx context.Context, visit func(first int, chunk datasets.Matrix), inputs ...datasets.Rows) error {
	if err := HasRows(inputs[0]); err != nil {
		return err
	}
	graphs, ok := f.caches.Get().(cache)
	if !ok {
		graphs = cache{}
	}
	defer f.caches.Put(graphs)

	total, rows := inputs[0].Len(), []int(nil)
	for chunk := range Count(total, chunkRows) {
		if err := guard.Ended(ctx); err != nil {
			return err
		}
		from, to := Bounds(total, chunkRows, chunk)
		rows = rows[:0]
		for row := from; row < to; row++ {
			rows = append(rows, row)
		}
		c, err := f.compile(graphs, len(rows), inputs)
		if err != nil {
			return err
		}
		c.random.Step = uint64(chunk)
		output, err := c.run(inputs, rows, f.checks)
		if err != nil {
			return err
		}
		visit(from, output)
	}
	return nil
}

func (f *Function) compile(graphs cache, rows int, inputs []datasets.Rows) (*compiled, error) {
	if c, ok := graphs[rows]; ok && c.takes(inputs) {
		return c, nil
	}
	c := &compiled{random: graph.Random{Seed: f.Seed}}
	b := graph.NewBuilder(gorgonia.NewGraph(), &c.random)
	for _, input := range inputs {
		c.inputs = append(c.inputs, b.Input("data", f.Dtype, rows, input.Width()))
	}
	if c.output = f.Build(b, c.inputs); b.Err() != nil {
		return nil, b.Err()
	}
	if c.output == nil || c.output.Dims() != 2 || c.output.Shape()[0] != rows {
		return nil, fmt.Errorf("want a matrix with one row for each of the %d rows of data", rows)
	}
	var err error
	if c.program, err = graph.Compile(gorgonia.Nodes{c.output}); err != nil {
		return nil, err
	}
	if len(graphs) == cachedGraphs {
		clear(graphs)
	}
	graphs[rows] = c
	return c, nil
}

func (c *compiled) takes(inputs []datasets.Rows) bool {
	for i, input := range inputs {
		if c.inputs[i].Value().Shape()[1] != input.Width() {
			return false
		}
	}
	return true
}

func (c *compiled) run(inputs []datasets.Rows, rows []int, checks bool) (datasets.Matrix, error) {
	for i, input := range inputs {
		if err := feed(c.inputs[i], input, rows, checks); err != nil {
			return datasets.Matrix{}, err
		}
	}
	if err := c.program.Run(); err != nil {
		return datasets.Matrix{}, err
	}
	output, columns := c.program.Value(c.output), c.output.Shape()[1]
	if t, ok := output.(*tensor.Dense); ok && tensors.Plain(t) && t.Dtype() == tensor.Float32 {
		return datasets.Matrix{Values: t.Float32s(), Columns: columns}, nil
	}
	return datasets.Matrix{Values: tensors.Converted[float32](c.program.Float64s(c.output)), Columns: columns}, nil
}

// Map is a function of one input.
func Map(dtype tensor.Dtype, build func(b *graph.Builder, x *graph.Node) *graph.Node) *Function {
	return &Function{Dtype: dtype, Build: func(b *graph.Builder, inputs gorgonia.Nodes) *graph.Node { return build(b, inputs[0]) }}
}

// Checked is Map for rows that nothing has checked. It fails as Check does, without a second pass over them.
func Checked(dtype tensor.Dtype, build func(b *graph.Builder, x *graph.Node) *graph.Node) *Function {
	f := Map(dtype, build)
	f.checks = true
	return f
}
