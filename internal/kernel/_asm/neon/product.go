package neon

import (
	"fmt"
	"math"

	"github.com/dbn/dbn/internal/kernel/_asm/spec"
)

// Dense fills all 32 registers at its widest: 24 sums, four values of k for each row of a, and two of b.
func (f *File) Dense(height, vectors int) string {
	return f.flushingKernel(fmt.Sprintf("dense%dx%d", height, vectors), spec.DenseSignature, func(r *routine) {
		t := r.newTile(height, vectors)
		a, aStride, bStride := r.argument("a"), r.argument("aStride"), r.argument("bStride")
		rows, depth := r.argument("rows"), r.argument("depth")
		x := r.vectorGroup(height)
		r.countDown(rows, height, func() {
			t.start()
			cursors, b := r.denseRowStarts(height, a, aStride, rows), r.argument("b")
			r.emit("ADD %s, %s, %s", aStride, cursors[height-1], a)
			r.inSteps(depth, []int{lanes, 1}, func(step int) {
				for i, cursor := range cursors {
					r.loadNext(x[i], cursor, step)
				}
				for lane := range step {
					t.addRow(b, x, lane)
					r.emit("ADD %s, %s", bStride, b)
				}
			})
			t.finish()
		})
	})
}

// denseRowStarts points at each row of a in a tile. Past the last row, it repeats that row.
func (r *routine) denseRowStarts(height int, a, stride, rows register) []register {
	starts := []register{r.clone(a)}
	for i := 1; i < height; i++ {
		start := r.register()
		r.emit("ADD %s, %s, %s", stride, starts[i-1], start)
		r.emit("CMP $%d, %s", i, rows)
		r.emit("CSEL GT, %s, %s, %s", start, starts[i-1], start)
		starts = append(starts, start)
	}
	return starts
}

// Sparse adds up rows of b in a tile of one row.
func (f *File) Sparse(vectors int) string {
	return f.flushingKernel(fmt.Sprint("sparse", vectors), spec.SparseSignature, func(r *routine) {
		t := r.newTile(1, vectors)
		columns, values, spans := r.argument("columns"), r.argument("values"), r.argument("spans")
		b, bStride := r.argument("b"), r.argument("bStride")
		column, value, entries, row := r.register(), r.register(), r.register(), r.register()
		x := r.vectorGroup(1)
		r.countDown(r.argument("rows"), 1, func() {
			t.start()
			r.emit("LDP.P 16(%s), (%s, %s)", spans, scratch, entries)
			r.emit("SUB %s, %s", scratch, entries)
			r.emit("ADD %s<<2, %s, %s", scratch, columns, column)
			r.emit("ADD %s<<2, %s, %s", scratch, values, value)
			r.unlessZero(entries, func() {
				r.countDown(entries, 1, func() {
					r.emit("MOVW.P 4(%s), %s", column, row)
					r.emit("MADD %s, %s, %s, %s", bStride, b, row, row)
					r.loadNext(x[0], value, 1)
					t.addRow(row, x, 0)
				})
			})
			t.finish()
		})
	})
}

// Peak has as many sums as the dense tile.
func (f *File) Peak() string {
	chains := spec.DenseRows * f.Shape().DenseVectors
	return f.flushingKernel("peak", spec.PeakSignature, func(r *routine) {
		sums, x, rounds := r.vectorGroup(chains), r.vector(), r.argument("rounds")
		for _, sum := range sums {
			r.fill(sum, math.Float32bits(1))
		}
		r.fill(x, math.Float32bits(1e-3))
		r.emit("MOVD $%d, %s", chains*lanes, scratch)
		r.emit("MUL %s, %s", rounds, scratch)
		r.emit("MOVD %s, %s", scratch, address(r.signature.Results().Lookup("multiplyAdds")))
		r.countDown(rounds, 1, func() {
			for _, sum := range sums {
				fmla(r, sum, x, x)
			}
		})
	})
}
