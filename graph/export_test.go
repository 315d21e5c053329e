package graph

import (
	"math/rand/v2"

	"gorgonia.org/gorgonia"
)

// OffsetsWithOneHash finds two numbers by which Shift, unsalted, would give x nodes with the same hash.
func OffsetsWithOneHash(x *Node) (first, second float64) {
	seen := map[uint32]float64{}
	for source := rand.New(rand.NewPCG(1, 2)); ; {
		second = source.Float64()
		o := op{name: linearName(1, second), dtype: x.Dtype(), shape: x.Shape(), operands: gorgonia.Nodes{x}}
		hash := o.nodeHash()
		if first, ok := seen[hash]; ok {
			return first, second
		}
		seen[hash] = second
	}
}
