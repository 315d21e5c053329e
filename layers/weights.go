package layers

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/tensors"
)

// maxWeights is the most weights between two layers: 4 GiB of float32. Random streams index them in 32 bits.
const maxWeights = 1 << 30

func fitsInMemory(from, to Layer) error {
	if err := cmp.Or(from.Validate(), to.Validate()); err != nil {
		return err
	}
	if from.Width() > maxWeights/to.Width() {
		return fmt.Errorf("%d × %d weights pass the limit of %d between two layers; use fewer units", from.Width(), to.Width(), maxWeights)
	}
	return nil
}

func randomWeights(from, to Layer, seed uint64, draw func(*rand.Rand) float64) *tensor.Dense {
	weights, r := tensors.Zeros(tensor.Float32, from.Width(), to.Width()), rand.New(rand.NewPCG(seed, 0))
	values := weights.Float32s()
	for i := range values {
		values[i] = float32(draw(r))
	}
	return weights
}

func checkShape(name string, t *tensor.Dense, shape ...int) error {
	if !tensors.Plain(t) || !tensors.HasShape(t, shape...) {
		return fmt.Errorf("%s must be a contiguous float32 or float64 tensor of shape %v", name, tensor.Shape(shape))
	}
	return nil
}
