package evaluate

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/guard"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

// AnnealedLogZ estimates log Z by annealed importance sampling. Chains start in a model of independent units,
// whose log Z is known, and are moved to the RBM as β goes from 0 to 1. With too few steps the estimate is too
// low, by more than its standard error shows: check that doubling them changes little.
func AnnealedLogZ(ctx context.Context, rbm *layers.RBM, s LikelihoodSettings) (Estimate, error) {
	if err := cmp.Or(HasLikelihood(layers.Stack{rbm}), s.resolve()); err != nil {
		return Estimate{}, err
	}
	return anneal(ctx, rbm, tensors.Read[float64](rbm.VisibleBias), s)
}

// anneal starts from units with the given visible biases. The closer they are to the RBM, the less the noise.
func anneal(ctx context.Context, model *layers.RBM, baseBias []float64, s LikelihoodSettings) (Estimate, error) {
	b, dtype := graph.NewBuilder(gorgonia.NewGraph(), &graph.Random{Seed: s.Seed}), model.Dtype()
	rbm, base := model.Nodes(b), b.Constant("base bias", dtype, baseBias)
	v := b.Input("chains", dtype, s.Runs, rbm.Visible.Width())
	before, beta := b.Input("β before", dtype, 1), b.Input("β", dtype, 1)

	hiddenInput := rbm.HiddenInput(v)
	towards := func(input, beta *graph.Node) *graph.Node { return b.Add(b.Mul(b.Sub(input, base), beta), base) }
	freeEnergy := func(beta *graph.Node) *graph.Node {
		return b.Sub(rbm.Visible.Energy(b, v, towards(rbm.VisibleBias, beta)), rbm.Hidden.LogPartition(b, b.Mul(hiddenInput, beta)))
	}
	gain := b.Sub(freeEnergy(before), freeEnergy(beta))
	h := rbm.Hidden.Draw(b, b.Mul(hiddenInput, beta))
	next := rbm.Visible.Draw(b, towards(rbm.VisibleInput(h), beta))
	baseLogZ := b.Add(rbm.Visible.LogPartition(b, base), rbm.Hidden.LogPartition(b, b.Input("no input", dtype, 1, rbm.Hidden.Width())))
	if b.Err() != nil {
		return Estimate{}, b.Err()
	}
	program, err := graph.Compile(gorgonia.Nodes{gain, baseLogZ}, graph.Assign(v, next))
	if err != nil {
		return Estimate{}, err
	}

	// Step 0 has β = 0 throughout, so it gains nothing and draws the chains from the base.
	logWeights := make([]float64, s.Runs)
	for step := range s.Steps + 1 {
		tensors.Copy(before.Value().(*tensor.Dense), beta.Value().(*tensor.Dense))
		tensors.Write(beta.Value().(*tensor.Dense), []float64{inverseTemperature(float64(step) / float64(s.Steps))})
		if err := cmp.Or(guard.Ended(ctx), program.Run()); err != nil {
			return Estimate{}, err
		}
		floats.Add(logWeights, program.Float64s(gain))
	}
	return meanWeight(logWeights, program.Float64s(baseLogZ)[0]), nil
}

// inverseTemperature spends steps as Salakhutdinov and Murray did: of 14,500, it takes 500 to reach β = 0.5,
// 4,000 more to reach 0.9, and the rest to reach 1.
func inverseTemperature(done float64) float64 {
	step := 14_500 * done
	return min(0.5*step/500, 0.5+0.4*(step-500)/4000, 0.9+0.1*(step-4500)/10_000)
}

func meanWeight(logWeights []float64, baseLogZ float64) Estimate {
	largest, weights := floats.Max(logWeights), make([]float64, len(logWeights))
	for i, logWeight := range logWeights {
		weights[i] = math.Exp(logWeight - largest)
	}
	mean, spread := stat.MeanStdDev(weights, nil)
	return Estimate{baseLogZ + largest + math.Log(mean), stat.StdErr(spread, float64(len(weights))) / mean, AIS}
}
