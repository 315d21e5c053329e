package neon

import "github.com/dbn/dbn/internal/kernel/_asm/spec"

// Compress moves the non-zero lanes of each vector to the front, with a shuffle from a table.
func (f *File) Compress() string {
	return f.flushingKernel("compress", spec.CompressSignature, func(r *routine) {
		columns, values, spans, count := r.argument("columns"), r.argument("values"), r.argument("spans"), r.argument("next")
		src, srcStride, cols := r.argument("src"), r.argument("srcStride"), r.argument("cols")
		orders, summary := r.clone("$"+f.table("orders", frontOrders()...)), r.register()
		x, column, order, front, marks, firstColumns := r.vector(), r.vector(), r.vector(), r.vector(), r.vector(), r.vector()
		steps := map[int]vector{lanes: r.vector(), 1: r.vector()}
		r.fill(steps[lanes], lanes)
		r.fill(steps[1], 1)
		r.laneNumbers(firstColumns)
		// The chosen lanes' marks add up to their order's offset in the low byte, and to their number above it.
		r.loadTable(marks, "marks", 0x110, 0x120, 0x140, 0x180)

		keep := func(v vector, list register) {
			r.emit("VTBL V%d.B16, [V%d.B16], V%d.B16", order, v, front)
			r.emit("ADD %s<<2, %s, %s", count, list, scratch)
			r.store(front, scratch, 0, lanes)
		}
		r.countDown(r.argument("rows"), 1, func() {
			cursor, first := r.clone(src), r.clone(count)
			r.copy(column, firstColumns)
			r.inSteps(cols, []int{lanes, 1}, func(step int) {
				r.loadNext(x, cursor, step)
				r.isZero(order, x)
				bic(r, order, marks, order)
				r.emit("VADDV V%d.S4, V%d", order, order)
				r.emit("VMOV V%d.S[0], %s", order, summary)
				r.emit("ADD %s.UXTB, %s, %s", summary, orders, scratch)
				r.load(order, scratch, 0, lanes)
				keep(x, values)
				keep(column, columns)
				r.emit("ADD %s>>8, %s", summary, count)
				add(r, column, column, steps[step])
			})
			r.emit("STP.P (%s, %s), 16(%s)", first, count, spans)
			r.emit("ADD %s, %s", srcStride, src)
		})
	})
}

// frontOrders lists, in a vector for each choice of lanes, the positions of those lanes' bytes.
func frontOrders() (words []uint32) {
	for chosen := range 1 << lanes {
		order := make([]uint32, 0, lanes)
		for lane := range uint32(lanes) {
			if chosen>>lane&1 == 1 {
				order = append(order, 0x03020100+lane*0x04040404)
			}
		}
		words = append(words, order[:lanes]...)
	}
	return words
}

// Transpose turns one 4×4 block at a time.
func (f *File) Transpose() string {
	return f.kernel("transpose", spec.TransposeSignature, func(r *routine) {
		dst, dstStride, srcStride := r.argument("dst"), r.argument("dstStride"), r.argument("srcStride")
		cursors := []register{r.argument("src"), r.register(), r.register(), r.register()}
		for i := 1; i < lanes; i++ {
			r.emit("ADD %s, %s, %s", srcStride, cursors[i-1], cursors[i])
		}
		rows, even, odd := r.vectorGroup(lanes), r.vectorGroup(2), r.vectorGroup(2)
		r.countDown(r.argument("cols"), lanes, func() {
			for i, cursor := range cursors {
				r.loadNext(rows[i], cursor, lanes)
			}
			for i := range 2 {
				evenLanes(r, even[i], rows[2*i], rows[2*i+1])
				oddLanes(r, odd[i], rows[2*i], rows[2*i+1])
			}
			for _, halves := range []operation{lowHalves, highHalves} {
				for i, pairs := range [][]vector{even, odd} {
					halves(r, rows[i], pairs[0], pairs[1])
					r.store(rows[i], dst, 0, lanes)
					r.emit("ADD %s, %s", dstStride, dst)
				}
			}
		})
	})
}

// Widen reads a vector's four bytes as one lane.
func (f *File) Widen() string {
	return f.flushingKernel("widen", spec.WidenSignature, func(r *routine) {
		dst, src, x, divisor := r.argument("dst"), r.argument("src"), r.vector(), r.vector()
		r.broadcast(divisor, r.slot("divisor"))
		r.countDown(r.argument("count"), lanes, func() {
			r.loadNext(x, src, 1)
			r.emit("VUXTL V%d.B8, V%d.H8", x, x)
			r.emit("VUXTL V%d.H4, V%d.S4", x, x)
			r.toFloat(x, x)
			fdiv(r, x, x, divisor)
			r.store(x, dst, 0, lanes)
			r.emit("ADD $%d, %s", vectorBytes, dst)
		})
	})
}
