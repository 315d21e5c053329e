package train

import (
	"hash/fnv"
	"math"

	"github.com/dbn/dbn/internal/kernel"
)

// Zero says "none" in a setting where 0 means the default: Settings{Momentum: train.Zero}.
const Zero = -1

// Schedule gives the factor on a rate, from the share of the steps that are done.
type Schedule func(done float64) float64

// Constant keeps the rate as it is.
func Constant(float64) float64 { return 1 }

// Linear lowers the rate to zero in a straight line.
func Linear(done float64) float64 { return 1 - done }

// Cosine lowers the rate to zero along half a cosine wave.
func Cosine(done float64) float64 { return (1 + math.Cos(math.Pi*done)) / 2 }

// Subseed derives an independent seed for one purpose.
func Subseed(seed uint64, purpose string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(purpose))
	return uint64(kernel.Key(seed).Split(h.Sum64()))
}
