// Package batch moves rows into and out of graphs, whose batch size gorgonia fixes.
package batch

import (
	"sync/atomic"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/guard"
	"github.com/dbn/dbn/internal/kernel"
)

// Feed copies the chosen rows into an input node that has as many.
func Feed(input *graph.Node, data datasets.Rows, rows []int) error {
	return feed(input, data, rows, false)
}

func feed(input *graph.Node, data datasets.Rows, rows []int, checks bool) error {
	var suspect atomic.Bool
	value, width := input.Value().(*tensor.Dense), data.Width()
	err := inParallel(len(rows), width, func(from, to int) {
		read := func(dst []float32, i int) {
			if data.Read(dst, rows[i]); checks && !kernel.Finite(dst) {
				suspect.Store(true)
			}
		}
		if value.Dtype() == tensor.Float32 {
			for i, values := from, value.Float32s(); i < to; i++ {
				read(values[i*width:][:width], i)
			}
			return
		}
		row, values := make([]float32, width), value.Float64s()
		for i := from; i < to; i++ {
			read(row, i)
			for j, x := range row {
				values[i*width+j] = float64(x)
			}
		}
	})
	if err == nil && suspect.Load() {
		return checkFinite(data, rows[0], rows[len(rows)-1]+1)
	}
	return err
}

// inParallel shares the reading of rows among threads. Their Read may be a user's.
func inParallel(rows, width int, read func(from, to int)) error {
	return guard.Call("reading the data", func() error {
		kernel.Parallel(rows, width, read)
		return nil
	})
}

// Count is the number of batches that hold the rows, with at most size in each.
func Count(rows, size int) int { return (rows + size - 1) / size }

// Bounds returns one batch's range of rows. Batches differ by at most one row, so that no step
// follows the noise of a small remainder, and two graphs serve them all.
func Bounds(rows, size, batch int) (from, to int) {
	count := Count(rows, size)
	least, larger := rows/count, rows%count
	return batch*least + min(batch, larger), (batch+1)*least + min(batch+1, larger)
}
