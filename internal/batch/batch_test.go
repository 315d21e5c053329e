package batch_test

import (
	"math"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/kit"
)

func counting(rows int) datasets.Rows {
	return batch.Generated{Rows: rows, Columns: 1, Fill: func(dst []float32, row int) { dst[0] = float32(row) }}
}

func TestBatchesCoverTheRowsEvenly(t *testing.T) {
	for rows := 1; rows < 40; rows++ {
		for size := 1; size < 12; size++ {
			count, next := batch.Count(rows, size), 0
			for i := range count {
				from, to := batch.Bounds(rows, size, i)
				if from != next || to-from > min(size, rows/count+1) || to-from < rows/count {
					t.Fatalf("batch %d of %d rows by %d runs from %d to %d", i, rows, size, from, to)
				}
				next = to
			}
			kit.Near(t, "rows covered", float64(next), float64(rows), 0)
		}
	}
}

func TestASampleTakesOneRowFromEachStretch(t *testing.T) {
	odd := 0
	for i, row := range datasets.Collect(batch.Sample(counting(2000), 200)).Values {
		kit.Near(t, "the row", float64(row), float64(10*i)+4.5, 4.5)
		odd += int(row) % 2
	}
	kit.Near(t, "odd rows", float64(odd), 100, kit.Sigmas*math.Sqrt(50))
}

func TestAFunctionServesManyGoroutinesAndRowCounts(t *testing.T) {
	for _, dtype := range []tensor.Dtype{tensor.Float32, tensor.Float64} {
		double := batch.Map(dtype, func(b *graph.Builder, x *graph.Node) *graph.Node { return b.Add(x, x) })
		var group sync.WaitGroup
		for _, rows := range []int{1, 7, 7, 513, 1500} {
			group.Go(func() {
				want := kit.Flat(datasets.Collect(counting(rows)))
				floats.Scale(2, want)
				kit.Close(t, "rows", kit.Flat(kit.Must(double.Apply(t.Context(), counting(rows)))), want, 0)
				kit.Close(t, "mean", kit.Must(double.Means(t.Context(), counting(rows))), []float64{float64(rows - 1)}, 0)
			})
		}
		group.Wait()
	}
}

func TestCheckNamesTheFirstBadValueOnAnyThread(t *testing.T) {
	m := datasets.NewMatrix(4000, 100)
	m.Row(1900)[7], m.Row(2001)[0] = float32(math.Inf(-1)), float32(kit.NaN)
	kit.Refused(t,
		kit.Says("row 1900, column 7 of the data (counting from 0) is -Inf", batch.Check(m)),
		kit.Says("reading the data panicked", batch.Check((*datasets.Matrix)(nil))),
		kit.Says("broken reader", batch.Check(kit.Panicking(4000, 100))),
	)
}
