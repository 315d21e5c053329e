package generate_test

import (
	"testing"

	"github.com/dbn/dbn/generate"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/layers"
)

func TestChainsThatRunAwayAreRefused(t *testing.T) {
	stack := layers.Stack{kit.RBM(layers.Gaussian(1).Of(3), layers.Rectified().Of(4), 1)}
	kit.Scale(5, stack[0].Weights)
	_, sampling := generate.Samples(t.Context(), stack, 4, generate.Settings{Steps: 50})
	_, completing := generate.Complete(t.Context(), stack, kit.Repeated(2, 1, kit.NaN, kit.NaN), generate.CompleteSettings{})
	kit.Refused(t, kit.Says("ran away", sampling), kit.Says("ran away", completing))
}
