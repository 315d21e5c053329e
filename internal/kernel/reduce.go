package kernel

import (
	"math"
	"slices"
	"sync"
)

// SumColumns sets each element of dst to the sum of a column of x, from the top down.
func SumColumns[T Float](dst []T, x Matrix[T]) {
	const grain = 16 // columns that share a cache line stay with one thread
	Parallel(ceilDiv(x.Cols, grain), grain*x.Rows, func(from, to int) {
		from, to = from*grain, min(to*grain, x.Cols)
		sumColumns(dst[from:to], x.Block(0, from, x.Rows, to-from))
	})
}

func sumColumns[T Float](dst []T, x Matrix[T]) {
	clear(dst)
	sums := Matrix[T]{dst[:x.Cols], x.Rows, x.Cols, 0}
	active[T]().elementwise(Add, operands[T]{dst: sums, x: sums, y: x.Block(0, 0, x.Rows, x.Cols)})
}

// SumRows sets each element of dst to the sum of a row of x.
func SumRows[T Float](dst []T, x Matrix[T]) {
	inBands(x, func(from int, band Matrix[T]) { sumRows(dst[from:], band) })
}

// inBands shares the rows of x among threads.
func inBands[T Float](x Matrix[T], do func(from int, band Matrix[T])) {
	Parallel(x.Rows, x.Cols, func(from, to int) { do(from, x.Block(from, 0, to-from, x.Cols)) })
}

func sumRows[T Float](dst []T, x Matrix[T]) {
	// Vector sums shorten a long row first; float64 keeps the rest of the error small.
	const folded = 32
	w := borrow[T]()
	defer w.release()
	partial := view[T](&w.scratch.sums, folded)
	for i := range x.Rows {
		row, sum := x.Row(i), 0.0
		if folds := len(row) / folded; folds > 2 {
			sumColumns(partial, Dense(row, folds, folded))
			sum, row = total(partial), row[folds*folded:]
		}
		dst[i] = T(sum + total(row))
	}
}

func total[T Float](values []T) (sum float64) {
	for _, x := range values {
		sum += float64(x)
	}
	return sum
}

// Softmax sets each row of dst to eˣ over that row's sum.
func Softmax[T Float](dst, x Matrix[T]) {
	inBands(x, func(from int, x Matrix[T]) {
		dst := dst.Block(from, 0, x.Rows, x.Cols)
		shiftedExp(dst, x)
		for i := range dst.Rows {
			row := dst.Row(i)
			sum := T(total(row))
			for j := range row {
				row[j] /= sum
			}
		}
	})
}

// LogSumExp sets each element of dst to log Σ eˣ over a row.
func LogSumExp[T Float](dst []T, x Matrix[T]) {
	w := borrow[T]()
	defer w.release()
	powers := Dense(view[T](&w.scratch.sums, x.Rows*x.Cols), x.Rows, x.Cols)
	inBands(x, func(from int, x Matrix[T]) {
		powers := powers.Block(from, 0, x.Rows, x.Cols)
		shiftedExp(powers, x)
		for i := range x.Rows {
			dst[from+i] = slices.Max(x.Row(i)) + T(math.Log(total(powers.Row(i))))
		}
	})
}

// shiftedExp takes each row's largest value out of the exponent, so that nothing overflows.
func shiftedExp[T Float](dst, x Matrix[T]) {
	for i := range x.Rows {
		row, shifted := x.Row(i), dst.Row(i)
		largest := slices.Max(row)
		for j, value := range row {
			shifted[j] = value - largest
		}
	}
	active[T]().elementwise(Exp, operands[T]{dst: dst, x: dst})
}

// Categorical sets each row of dst to a single one, placed at random by that row's probabilities.
func Categorical[T Float](dst, probabilities Matrix[T], key Key) {
	draw := key.at(0)
	for i := range dst.Rows {
		chosen, left := 0, draw.uniform(0)
		for j, p := range probabilities.Row(i) {
			if p > 0 && left >= 0 {
				chosen, left = j, left-float64(p)
			}
		}
		clear(dst.Row(i))
		dst.Row(i)[chosen] = 1
		draw.position++
	}
}

// Largest returns the largest magnitude among the values, or NaN if there is one.
func Largest[T Float](values []T) (largest T) {
	if threadsFor(len(values)*elementCost) == 1 {
		return largestOf(values)
	}
	var lock sync.Mutex
	Parallel(len(values), 1, func(from, to int) {
		own := largestOf(values[from:to])
		lock.Lock()
		defer lock.Unlock()
		largest = max(largest, own) // which keeps a NaN
	})
	return largest
}

func largestOf[T Float](values []T) (largest T) {
	for _, x := range values {
		switch {
		case x != x:
			return x
		case x > largest || x < -largest:
			largest = max(x, -x)
		}
	}
	return largest
}

// Finite reports whether the sum of the values is finite, which it is not if any of them is NaN or infinite.
func Finite[T Float](values []T) bool {
	var sum [1]T
	sumRows(sum[:], Dense(values, 1, len(values)))
	return sum[0]*0 == 0
}
