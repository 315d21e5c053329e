package evaluate

import (
	"context"
	"fmt"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
)

// Reconstruction is squared error, summed over features and averaged over rows.
type Reconstruction struct {
	Error    float64
	Baseline float64 // of always giving the mean of these rows
}

// Reconstruct measures a function such as Stack.Reconstruct, in memory that does not grow with the rows.
func Reconstruct(ctx context.Context, reconstruct func(datasets.Rows) (datasets.Matrix, error), rows datasets.Rows) (r Reconstruction, err error) {
	const chunkValues = 1 << 20
	if err := batch.HasRows(rows); err != nil {
		return r, err
	}
	sums, chunkRows := make([]errorSums, rows.Width()), max(chunkValues/rows.Width(), 1)
	for first := 0; first < rows.Len(); first += chunkRows {
		if err := ctx.Err(); err != nil {
			return r, err
		}
		chunk := datasets.NewMatrix(min(chunkRows, rows.Len()-first), rows.Width())
		for i := range chunk.Len() {
			rows.Read(chunk.Row(i), first+i)
		}
		rebuilt, err := reconstruct(chunk)
		if err != nil {
			return r, err
		}
		if rebuilt.Len() != chunk.Len() || rebuilt.Width() != chunk.Width() {
			return r, fmt.Errorf("the reconstruction of %v is %v", chunk, rebuilt)
		}
		for i := range chunk.Len() {
			for column, x := range rebuilt.Row(i) {
				sums[column].add(x, chunk.Row(i)[column], first+i+1)
			}
		}
	}
	for _, s := range sums {
		r.Error += s.squared / float64(rows.Len())
		r.Baseline += s.scatter / float64(rows.Len())
	}
	return r, nil
}
