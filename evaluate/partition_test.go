package evaluate_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/evaluate"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/layers"
)

// exactRBMs puts each exact unit type in an RBM that can be enumerated.
func exactRBMs() []*layers.RBM {
	return []*layers.RBM{
		kit.Stack(5, 3).Top(),
		kit.Stack(3, 5).Top().As(tensor.Float64),
		kit.Labelled(3, 2, 5).Top(),
		kit.RBM(kit.Binary(4), layers.Softmax().Of(3), 1),
		kit.RBM(slices.Concat(layers.Gaussian(0.5).Of(1), kit.Binary(1)), kit.Binary(3), 2),
		kit.RBM(layers.LearnedGaussian().Of(2), kit.Binary(2), 3),
		kit.RBM(kit.Binary(3), layers.Linear().Of(2), 4),
		kit.RBM(kit.Binary(5), layers.Stepped().Of(1), 5),
		kit.RBM(layers.Stepped().Of(1), kit.Binary(3), 6),
	}
}

func wantMethod(t *testing.T, got evaluate.Estimate, method string) {
	t.Helper()
	if got.Method != method {
		t.Errorf("got %v, want method %s", got, method)
	}
}

func TestLogZIsExactAndAnnealingAgrees(t *testing.T) {
	for _, rbm := range exactRBMs() {
		t.Run(rbm.String(), func(t *testing.T) {
			want, s := exact.Of(rbm).Marginal().LogZ, evaluate.LikelihoodSettings{Runs: 100, Steps: 300}
			summed := kit.Must(evaluate.LogZ(t.Context(), rbm, s))
			wantMethod(t, summed, evaluate.Exact)
			kit.Near(t, "summed", summed.Value, want, 1e-4)

			annealed := kit.Must(evaluate.AnnealedLogZ(t.Context(), rbm, s))
			wantMethod(t, annealed, evaluate.AIS)
			kit.Near(t, "annealed", annealed.Value, want, kit.Sigmas*annealed.StdError)
			kit.Below(t, "its standard error", annealed.StdError, 0.05)
		})
	}
}

func TestTheErrorBarIsTheSpreadOverSeeds(t *testing.T) {
	const seeds = 40
	var values, bars []float64
	for seed := range uint64(seeds) {
		estimate := kit.Must(evaluate.AnnealedLogZ(t.Context(), kit.Stack(5, 3).Top(), evaluate.LikelihoodSettings{Runs: 50, Steps: 30, Seed: seed}))
		values, bars = append(values, estimate.Value), append(bars, estimate.StdError)
	}
	kit.Near(t, "the spread over the error bar", stat.StdDev(values, nil)/stat.Mean(bars, nil), 1, kit.Sigmas/math.Sqrt(2*seeds))
}

func TestLogZSumsOverManyChunksOfStates(t *testing.T) {
	rbm := kit.Must(layers.NewRBM(kit.Binary(11), kit.Binary(40), 0, 0))
	kit.Near(t, "log Z", kit.Must(evaluate.LogZ(t.Context(), rbm, evaluate.LikelihoodSettings{})).Value, 51*math.Ln2, 1e-4)
}
