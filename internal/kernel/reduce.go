package kernel

import "math"

// SumColumns sets each element of dst to the sum of a column of x, from the top down.
func SumColumns[T Float](dst []T, x Matrix[T]) {
	clear(dst)
	sums := Matrix[T]{dst[:x.Cols], x.Rows, x.Cols, 0}
	active[T]().elementwise(Add, operands[T]{dst: sums, x: sums, y: x.Block(0, 0, x.Rows, x.Cols)})
}

// SumRows sets each element of dst to the sum of a row of x.
func SumRows[T Float](dst []T, x Matrix[T]) {
	// Vector sums shorten a long row first; float64 keeps the rest of the error small.
	const folded = 32
	var partial [folded]T
	for i := range x.Rows {
		row, sum := x.Row(i), 0.0
		if folds := len(row) / folded; folds > 2 {
			SumColumns(partial[:], Dense(row, folds, folded))
			sum, row = total(partial[:]), row[folds*folded:]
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

// Softmax sets each row of dst to eˣ over its sum, and logSums to the log of that sum.
// Each row's largest value is taken out first, so that nothing overflows.
func Softmax[T Float](dst Matrix[T], logSums []T, x Matrix[T]) {
	for i := range x.Rows {
		row, shifted := x.Row(i), dst.Row(i)
		largest := row[0]
		for _, value := range row {
			largest = max(largest, value)
		}
		for j, value := range row {
			shifted[j] = value - largest
		}
		logSums[i] = largest
	}
	active[T]().elementwise(Exp, operands[T]{dst: dst, x: dst})
	for i := range x.Rows {
		row := dst.Row(i)
		sum := total(row)
		for j := range row {
			row[j] /= T(sum)
		}
		logSums[i] += T(math.Log(sum))
	}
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

// Finite reports whether no value is NaN or infinite.
func Finite[T Float](values []T) bool {
	for _, x := range values {
		if x*0 != 0 {
			return false
		}
	}
	return true
}
