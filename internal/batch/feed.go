// Package batch moves rows into and out of graphs, whose batch size gorgonia fixes.
package batch

import (
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/guard"
	"github.com/dbn/dbn/internal/kernel"
)

// Feed copies the chosen rows into an input node that has as many.
func Feed(input *graph.Node, data datasets.Rows, rows []int) error {
	value, width := input.Value().(*tensor.Dense), data.Width()
	return inParallel(len(rows), width, func(from, to int) {
		if value.Dtype() == tensor.Float32 {
			for i := from; i < to; i++ {
				data.Read(value.Float32s()[i*width:][:width], rows[i])
			}
			return
		}
		row, values := make([]float32, width), value.Float64s()
		for i := from; i < to; i++ {
			data.Read(row, rows[i])
			for j, x := range row {
				values[i*width+j] = float64(x)
			}
		}
	})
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
