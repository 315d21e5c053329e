// Package batch moves rows into and out of graphs, whose batch size gorgonia fixes.
package batch

import (
	"fmt"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/kernel"
	"github.com/dbn/dbn/internal/tensors"
)

// Feed copies the chosen rows into an input node that has as many.
func Feed(input *graph.Node, data datasets.Rows, rows []int) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("reading %s: %v", input.Name(), cause)
		}
	}()
	value, width := input.Value().(*tensor.Dense), data.Width()
	values := value.Float32s()
	if value.Dtype() != tensor.Float32 {
		values = make([]float32, len(rows)*width)
		defer tensors.Write(value, values)
	}
	kernel.Parallel(len(rows), width, func(from, to int) {
		for i := from; i < to; i++ {
			data.Read(values[i*width:][:width], rows[i])
		}
	})
	return nil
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
