package kernel

import "slices"

// plan cuts the terms into blocks, and the result into tasks.
func (j *productJob[T]) plan(terms []Term[T]) {
	work, prepared := j.dst.Rows*len(j.epilogue)*elementCost, 0
	j.blocks = j.blocks[:0]
	for _, term := range terms {
		rows, depth := term.shapeOfA()
		method := j.set.methodFor(&term)
		work += int(method.used*float64(rows*depth)) + depth
		prepared += rows * depth
		grain := 1 // rows that are compressed in place are cut between vectors
		if !term.TransposeA {
			grain = j.set.lanes
		}
		for i, parts := 0, ceilDiv(depth, method.maxDepth/grain*grain); i < parts; i++ {
			j.blocks = slices.Grow(j.blocks, 1)[:len(j.blocks)+1] // an earlier call's buffers are reused
			b := &j.blocks[len(j.blocks)-1]
			from, to := share(ceilDiv(depth, grain), parts, i)
			b.Term, b.method = term.stretch(from*grain, min(to*grain, depth)), method
			b.allocate(j.set)
		}
	}
	j.divide(work, prepared)
}

// divide takes the multiply-adds for each column of the result, and the size of the left operands.
func (j *productJob[T]) divide(work, prepared int) {
	cols := roundUp(j.dst.Cols, j.set.lanes)
	j.threads = threadsFor(work * cols)
	j.preparers = min(j.threads, threadsFor(prepared*preparingCost), ceilDiv(j.dst.Rows, bandRows)*len(j.blocks))
	j.panels = ceilDiv(cols, j.set.panelWidth)
	// A weight gradient's block of B is as deep as the batch. Where that nearly fills the first-level cache, a
	// narrower panel leaves room for the weights that stream through.
	if b := &j.blocks[0]; b.sparse && b.TransposeA && b.depth()*4*j.set.panelWidth > level1*7/8 {
		j.panels = ceilDiv(cols, j.set.panelWidth*3/4)
	}
	j.chunks = ceilDiv(j.dst.Rows, chunkRows)
	// A weight gradient goes by rows: then a thread reads the part of Aᵀ that it prepared, and updates the
	// weights that it read for the backward pass.
	j.byRows = j.blocks[0].TransposeA && j.dst.Rows >= j.threads*stripRows
	switch {
	case j.byRows:
		j.chunks = roundUp(j.chunks, j.threads)
	case j.panels >= j.threads:
		j.panels = min(roundUp(j.panels, j.threads), cols/j.set.lanes)
	default:
		if j.threads >= 4*j.panels { // each chunk reads its whole panel of B, so narrow the panels too
			j.panels = ceilDiv(cols, j.set.panelWidth/2)
		}
		j.chunks = min(roundUp(j.chunks, j.threads/j.panels), j.dst.Rows)
	}
}

// panel is the columns of one task: a whole number of vectors.
type panel struct {
	col, width int
	skip, keep int // which of those columns belong to the result
}

func (j *productJob[T]) panel(i int) panel {
	lanes, cols := j.set.lanes, j.dst.Cols
	from, to := share(ceilDiv(cols, lanes), j.panels, i)
	p := panel{col: from * lanes, width: (to - from) * lanes}
	p.keep = min(p.width, cols-p.col)
	// A ragged last panel moves left, so that it can read B in place without passing the edge.
	if p.col > 0 {
		p.skip = p.width - p.keep
		p.col -= p.skip
	}
	return p
}
