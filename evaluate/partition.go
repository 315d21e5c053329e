package evaluate

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

// Estimate is a figure in nats.
type Estimate struct {
	Value    float64
	StdError float64 // of the sampling behind it; 0 if there was none
	Method   string  // Exact, AIS or Bound
}

// The methods of an Estimate.
const (
	Exact = "exact"
	AIS   = "ais"
	Bound = "bound"
)

// String gives the value, its standard error and its method.
func (e Estimate) String() string {
	if e.StdError == 0 {
		return fmt.Sprintf("%.3f nats (%s)", e.Value, e.Method)
	}
	return fmt.Sprintf("%.3f ± %.2g nats (%s)", e.Value, e.StdError, e.Method)
}

// mostStates is the most states that are summed one by one: those of 24 Bernoulli units.
const mostStates = 1 << 24

// LogZ returns the log of an RBM's partition function: exactly if one of its layers has few enough states,
// and otherwise by annealed importance sampling.
func LogZ(ctx context.Context, rbm *layers.RBM, s LikelihoodSettings) (Estimate, error) {
	if err := HasLikelihood(layers.Stack{rbm}); err != nil {
		return Estimate{}, err
	}
	switch {
	case !summable(rbm):
		return AnnealedLogZ(ctx, rbm, s)
	case rbm.Hidden.StateCount() < rbm.Visible.StateCount():
		return sumStates(ctx, rbm.TurnedOver())
	}
	return sumStates(ctx, rbm)
}

func summable(rbm *layers.RBM) bool {
	return min(rbm.Visible.StateCount(), rbm.Hidden.StateCount()) <= mostStates
}

// HasLikelihood returns nil if LogLikelihood can measure a stack, and otherwise says why not.
func HasLikelihood(stack layers.Stack) error {
	if err := stack.Validate(); err != nil {
		return err
	}
	for i, rbm := range stack {
		for _, layer := range []layers.Layer{rbm.Visible, rbm.Hidden} {
			if layer.Has(func(u layers.Units) bool { return u.Approximate }) {
				return fmt.Errorf("layer %d has no likelihood: the draws of %v units follow no exact energy; stepped units do", i+1, layer)
			}
		}
	}
	switch top := stack.Top(); {
	case top.Generative != nil:
		return errors.New("up-down has untied this layer's weights, so only the whole stack has a likelihood")
	case top.Visible.Has(layers.Units.Continuous) && top.Hidden.Has(layers.Units.Continuous):
		return errors.New("both layers of the top RBM are continuous, so its partition function may be infinite")
	}
	return nil
}

// sumStates is log Σ e^(−F(v)) over every visible state.
func sumStates(ctx context.Context, rbm *layers.RBM) (Estimate, error) {
	logZ := math.Inf(-1)
	err := batch.Map(rbm.Dtype(), func(b *graph.Builder, v *graph.Node) *graph.Node {
		return b.Scale(rbm.Nodes(b).FreeEnergy(v), -1)
	}).Each(ctx, func(_ int, chunk datasets.Matrix) {
		logZ = floats.LogSumExp(append(tensors.Converted[float64](chunk.Values), logZ))
	}, rbm.Visible.States())
	return Estimate{Value: logZ, Method: Exact}, err
}
