package neon

import "slices"

// tile is the sums that a product keeps in registers, and their way from and to c.
type tile struct {
	*routine
	sums                   [][]vector
	weights                []vector // the part of a row of b that is in use
	c, cStride, accumulate register
	ahead, aheadStrides    [3]register
}

func (r *routine) newTile(rows, vectors int) *tile {
	t := &tile{routine: r, weights: r.vectorGroup(2), c: r.argument("c"), cStride: r.argument("cStride"), accumulate: r.register()}
	r.emit("MOVBU %s, %s", r.slot("accumulate"), t.accumulate)
	for i := range t.ahead {
		t.ahead[i], t.aheadStrides[i] = r.clone(r.item("ahead", i)), r.clone(r.item("aheadStrides", i))
	}
	for range rows {
		t.sums = append(t.sums, r.vectorGroup(vectors))
	}
	return t
}

// start fills the tile with zeros or, to continue a chain of sums, from c.
func (t *tile) start() {
	t.fetchEpilogue()
	for _, sum := range slices.Concat(t.sums...) {
		t.clear(sum)
	}
	t.unlessZero(t.accumulate, func() {
		t.emit("MOVD %s, %s", t.c, scratch)
		for _, row := range t.sums {
			t.loadRow(row, scratch, 0)
			t.emit("ADD %s, %s", t.cStride, scratch)
		}
	})
}

// addRow adds x[i][lane] times the row at b to each row i of the tile.
func (t *tile) addRow(b register, x []vector, lane int) {
	width := len(t.sums[0])
	for first := 0; first < width; first += len(t.weights) {
		weights := t.weights[:min(len(t.weights), width-first)]
		t.loadRow(weights, b, first*vectorBytes)
		for j, w := range weights {
			for i, row := range t.sums {
				t.mulAddLane(row[first+j], w, x[i], lane)
			}
		}
	}
}

// finish writes the tile to c, and moves c past it.
func (t *tile) finish() {
	for _, row := range t.sums {
		t.storeRow(row, t.c)
		t.emit("ADD %s, %s", t.cStride, t.c)
	}
}

// fetchEpilogue asks for the tile's rows of the epilogue's result and operands, where they are not nil,
// so that they arrive while the product is computed. The fourth hint is left to the processor's prefetchers.
func (t *tile) fetchEpilogue() {
	const cacheLine = 64
	lines := (len(t.sums[0])*vectorBytes+cacheLine-1)/cacheLine + 1 // rows need not be aligned
	for i, hint := range []string{"PSTL2KEEP", "PLDL2KEEP", "PLDL2KEEP"} {
		t.unlessZero(t.ahead[i], func() {
			for range t.sums {
				for line := range lines {
					t.emit("PRFM %d(%s), %s", line*cacheLine, t.ahead[i], hint)
				}
				t.emit("ADD %s, %s", t.aheadStrides[i], t.ahead[i])
			}
		})
	}
}
