package viz

import (
	"errors"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Subspace iteration finds the leading components of wide codes without the full decomposition of
// gonum's stat.PC. Directions beyond the two that are wanted make it converge in a few passes.
const (
	searchDirections = 12
	searchPasses     = 6
)

var errNoComponents = errors.New("the principal components did not converge")

// principalPlane centres x in place. It returns the scores of its rows on the first two principal
// components, and the share of the variance that each explains.
func principalPlane(x *mat.Dense) (scores *mat.Dense, shares [2]float64, err error) {
	centre(x)
	basis, err := leadingSubspace(x)
	if err != nil {
		return nil, shares, err
	}
	var reduced, rotation, rotated mat.Dense
	reduced.Mul(x, basis)
	var svd mat.SVD
	if !svd.Factorize(&reduced, mat.SVDFullV) {
		return nil, shares, errNoComponents
	}
	svd.VTo(&rotation)
	rotated.Mul(&reduced, &rotation)
	if total := x.Norm(2); total > 0 {
		for i := range shares {
			part := mat.Norm(rotated.ColView(i), 2) / total
			shares[i] = part * part
		}
	}
	rows, _ := x.Dims()
	return mat.DenseCopyOf(rotated.Slice(0, rows, 0, 2)), shares, nil
}

func centre(x *mat.Dense) {
	rows, width := x.Dims()
	mean := make([]float64, width)
	for i := range rows {
		floats.Add(mean, x.RawRowView(i))
	}
	for i := range mean {
		mean[i] /= float64(rows)
	}
	for i := range rows {
		floats.Sub(x.RawRowView(i), mean)
	}
}

// leadingSubspace returns orthonormal columns along which the rows of x vary most.
func leadingSubspace(x *mat.Dense) (*mat.Dense, error) {
	_, width := x.Dims()
	directions := min(searchDirections, width)
	random := rand.New(rand.NewPCG(1, 2)) // fixed, so that the same codes give the same picture
	start := make([]float64, width*directions)
	for i := range start {
		start[i] = random.NormFloat64()
	}
	basis := mat.NewDense(width, directions, start)

	var scores, pulled mat.Dense
	for range searchPasses {
		scores.Mul(x, basis)
		pulled.Mul(x.T(), &scores)
		var svd mat.SVD
		if !svd.Factorize(&pulled, mat.SVDThinU) {
			return nil, errNoComponents
		}
		svd.UTo(basis)
	}
	return basis, nil
}
