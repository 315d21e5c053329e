package kernel

import "slices"

// Term is the product op(A)·(Scale·op(B)), where op may transpose.
type Term[T Float] struct {
	A, B                   Matrix[T]
	TransposeA, TransposeB bool
	Scale                  T
}

func (t *Term[T]) shapeOfA() (rows, depth int) {
	if t.TransposeA {
		return t.A.Cols, t.A.Rows
	}
	return t.A.Rows, t.A.Cols
}

func (t *Term[T]) columnsOfB() int {
	if t.TransposeB {
		return t.B.Rows
	}
	return t.B.Cols
}

// stretch returns the part of the term that sums over from ≤ k < to.
func (t Term[T]) stretch(from, to int) Term[T] {
	cut := func(m Matrix[T], alongRows bool) Matrix[T] {
		if alongRows {
			return m.Block(from, 0, to-from, m.Cols)
		}
		return m.Block(0, from, m.Rows, to-from)
	}
	t.A, t.B = cut(t.A, t.TransposeA), cut(t.B, !t.TransposeB)
	return t
}

// stripRows is how many rows are summed before the epilogue takes them.
const stripRows = 17 * denseRows

// Product sets dst to the sum of the terms, passed through the stages of an epilogue while each tile is
// still in cache. It skips the zeros of a left operand that has enough of them.
func Product[T Float](dst Matrix[T], terms []Term[T], epilogue []Stage[T]) {
	w := borrow[T]()
	defer w.release()
	job := &w.product
	job.set, job.dst = w.set, dst
	job.epilogue = append(job.epilogue[:0], epilogue...)
	if len(epilogue) == 0 {
		job.epilogue = append(job.epilogue, scaled[T](1))
	}
	job.plan(terms)
	if slices.ContainsFunc(job.blocks, func(b block[T]) bool { return b.sparse || b.TransposeA }) {
		run((*prepareJob[T])(job), job.preparers, job.preparers, &w.scratch)
	}
	run(job, job.panels*job.chunks, job.threads, &w.scratch)
}

// productJob has one task for each panel of columns in each chunk of rows.
type productJob[T Float] struct {
	set                                *instructionSet[T]
	dst                                Matrix[T]
	blocks                             []block[T]
	epilogue                           []Stage[T]
	threads, preparers, panels, chunks int
	byRows                             bool // whether neighbouring tasks, which one thread takes, share a chunk or a panel
}

func (j *productJob[T]) do(task int, s *scratch) {
	across, down := task/j.chunks, task%j.chunks
	if j.byRows {
		across, down = task%j.panels, task/j.panels
	}
	p := j.panel(across)
	first, last := share(j.dst.Rows, j.chunks, down)
	strip := roundUp(ceilDiv(last-first, ceilDiv(last-first, stripRows)), denseRows) // so that no strip is a stub

	for done := 0; done < len(j.blocks); {
		slab := j.slab(done)
		packed := view[T](&s.panel, slabDepth*p.width)
		for row := first; row < last; row += strip {
			// Sums that one slab completes need no more than a strip.
			rows, kept, at := min(strip, last-row), strip, 0
			if len(slab) < len(j.blocks) {
				kept, at = roundUp(last-first, denseRows), row-first
			}
			sums := Dense(view[T](&s.sums, kept*p.width), kept, p.width)
			j.eachPart(slab, p, packed, last-first <= strip, func(b *block[T], i int, part Matrix[T], col int, inPlace bool) {
				if !inPlace && row == first {
					b.pack(j.set, part, p.col+col)
				}
				var next ahead
				if done+i == len(j.blocks)-1 {
					j.aimAtEpilogue(&next, row, p.col+col)
				}
				// The first strip goes on to the slab's next part, and the last strip to the next slab.
				endsSlab := i == len(slab)-1 && col+part.Cols == p.width
				switch {
				case j.byRows || b.used*float64(rows) < prefetchReuse:
				case !endsSlab && row == first || endsSlab && row+rows == last:
					j.aimAtB(&next, done+i, p, col+part.Cols, part.Cols, rows)
				case !b.sparse && col == 0:
					aimAtRows(&next, &b.plain, row+denseRows, 0, rows, part.Rows, rows) // A, a tile ahead
				}
				c := sums.Block(at, col, roundUp(rows, denseRows), part.Cols)
				if b.sparse {
					j.set.sparse(c, b.entries.rows(row, rows), part, done+i > 0, next)
				} else {
					j.set.dense(c, b.plain.Block(row, 0, rows, part.Rows), part, done+i > 0, next)
				}
			})
			if done+len(slab) == len(j.blocks) {
				tile := sums.Block(at, p.skip, rows, p.keep)
				j.set.chain(j.dst, tile, tile, row, p.col+p.skip, j.epilogue)
			}
		}
		done += len(slab)
	}
}

// slab returns as many blocks, from the given one on, as can be packed together.
func (j *productJob[T]) slab(first int) []block[T] {
	end, depth := first, 0
	for ; end < len(j.blocks) && depth+j.blocks[end].depth() <= j.blocks[end].maxDepth; end++ {
		depth += j.blocks[end].depth()
	}
	return j.blocks[first:end]
}

// eachPart visits the parts of a panel of B that one kernel call takes: in B itself, or one after
// another in packed. If each is needed only once, they can all reuse its start, which stays in the cache.
func (j *productJob[T]) eachPart(slab []block[T], p panel, packed []T, reuse bool, visit func(b *block[T], i int, part Matrix[T], col int, inPlace bool)) {
	lanes := j.set.lanes
	for i := range slab {
		b, parts := &slab[i], 1
		if !b.sparse {
			parts = ceilDiv(p.width, j.set.denseWidth)
		}
		// Past the last column, a kernel may read on into the next row: those sums are dropped.
		depth, whole := b.depth(), b.B
		whole.Data = whole.Data[:cap(whole.Data)]
		inPlace := !b.packed && (depth-1)*whole.Stride+p.col+p.width <= len(whole.Data)
		for n := range parts {
			from, to := share(p.width/lanes, parts, n)
			col, width := from*lanes, (to-from)*lanes
			if inPlace {
				visit(b, i, whole.Block(0, p.col+col, depth, width), col, true)
				continue
			}
			visit(b, i, Dense(packed, depth, width), col, false)
			if !reuse {
				packed = packed[depth*width:]
			}
		}
	}
}
