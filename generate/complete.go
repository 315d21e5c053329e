package generate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/setting"
	"github.com/dbn/dbn/layers"
)

// CompleteSettings says how to fill in missing values. The zero value works.
type CompleteSettings struct {
	Steps int  // of the chain, of which the first fifth is not counted; default 250
	Draw  bool // give one draw of the missing values, instead of their means
	Seed  uint64
}

// Complete returns the rows with each NaN inferred from the other values, which stay exactly as they were.
//
// For one RBM, such as stack[:1], the chain is Gibbs sampling with the known values clamped, and converges on
// the exact posterior. In a deeper stack each step passes up to the top and down again, which is approximate.
func Complete(ctx context.Context, stack layers.Stack, rows datasets.Rows, s CompleteSettings) (datasets.Matrix, error) {
	if err := cmp.Or(stack.Validate(), setting.Resolve("Steps", &s.Steps, 250, setting.Positive)); err != nil {
		return datasets.Matrix{}, err
	}
	result, err := batch.Collect(rows)
	if err != nil {
		return datasets.Matrix{}, err
	}
	if want := stack[0].Inputs().Width(); rows.Width() != want {
		return datasets.Matrix{}, fmt.Errorf("the data has %d columns, but the stack takes %d", rows.Width(), want)
	}
	var gaps []int
	for i := range result.Len() {
		if slices.ContainsFunc(result.Row(i), func(x float32) bool { return math.IsInf(float64(x), 0) }) {
			return datasets.Matrix{}, fmt.Errorf("row %d (counting from 0) holds an infinity; mark a missing value with NaN", i)
		}
		if slices.ContainsFunc(result.Row(i), isMissing) {
			gaps = append(gaps, i)
		}
	}

	incomplete, inferred := (&datasets.Set{Rows: result}).Subset(gaps), datasets.NewMatrix(len(gaps), result.Columns)
	err = eachChunk(len(gaps), stack.Dtype(), s.Seed, func(c chains) error { return complete(ctx, c, stack, incomplete, inferred, s) })
	if err != nil {
		return datasets.Matrix{}, err
	}
	for i, row := range gaps {
		for j, x := range result.Row(row) {
			if isMissing(x) {
				result.Row(row)[j] = inferred.Row(i)[j]
			}
		}
	}
	return result, nil
}

func isMissing(x float32) bool { return x != x }

func complete(ctx context.Context, c chains, stack layers.Stack, rows datasets.Rows, inferred datasets.Matrix, s CompleteSettings) error {
	b, bottom, top := c.Builder, stack[0].Nodes(c.Builder), stack.Top().Nodes(c.Builder)
	data, known := c.given("data", rows), c.given("known", whereKnown(rows))
	h, total := c.state("top hidden", top.Hidden.Width()), c.state("total", rows.Width())

	// Down from the top hidden units, to the input of the visible ones.
	topInput := top.VisibleInput(h)
	input := topInput
	if len(stack) > 1 {
		below := b.Columns(top.Visible.Mean(b, topInput), 0, stack.Top().Inputs().Width())
		input = bottom.VisibleInput(stack[1:len(stack)-1].Down(b, below))
	}
	visible := stack[0].Inputs()
	input = excludeKnown(b, visible, b.Columns(input, 0, rows.Width()), data, known)
	v := b.Choose(known, data, visible.Draw(b, input))

	// And up again, beside a label drawn on the way down.
	up := stack[:len(stack)-1].Up(b, v)
	if width := top.Visible.Width(); top.Classes > 0 {
		up = b.Join(up, b.Columns(top.Visible.Draw(b, topInput), width-top.Classes, width))
	}
	step := graph.Assign(h, top.DrawHidden(up))

	if s.Draw {
		c.repeat(ctx, s.Steps, step)
		c.checkBounded(h)
		return c.write(ctx, inferred, v)
	}
	settling := s.Steps / 5
	c.repeat(ctx, settling, step)
	c.repeat(ctx, s.Steps-settling, step, graph.Assign(total, b.Add(visible.Mean(b, input), total)))
	c.checkBounded(h)
	return c.write(ctx, inferred, b.Scale(total, 1/float64(s.Steps-settling)))
}

// excludeKnown makes the known units of a one-hot group certain, since they constrain the missing ones.
func excludeKnown(b *graph.Builder, visible layers.Layer, input, data, known *graph.Node) *graph.Node {
	const certain = 1e4
	oneHot := func(u layers.Units) bool { return u.OneHot }
	if !visible.Has(oneHot) || input == nil {
		return input
	}
	push := b.Gate(b.Scale(b.Shift(data, -0.5), certain), known)
	return b.Add(input, b.Gate(push, visible.Mask(b, input.Dtype(), oneHot)))
}

func whereKnown(rows datasets.Rows) datasets.Rows {
	return batch.Generated{Rows: rows.Len(), Columns: rows.Width(), Fill: func(dst []float32, row int) {
		rows.Read(dst, row)
		for i, x := range dst {
			if dst[i] = 1; isMissing(x) {
				dst[i] = 0
			}
		}
	}}
}
