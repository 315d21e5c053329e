package exact

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

// RBM is a copy of an RBM's parameters.
type RBM struct {
	Visible, Hidden         Layer
	weights, generative     []float64
	visibleBias, hiddenBias []float64
}

// Of copies an RBM.
func Of(rbm *layers.RBM) RBM {
	generative := rbm.Generative
	if generative == nil {
		generative = tensors.Transposed(rbm.Weights)
	}
	return RBM{
		NewLayer(rbm.Visible), NewLayer(rbm.Hidden),
		tensors.Read[float64](rbm.Weights), tensors.Read[float64](generative),
		tensors.Read[float64](rbm.VisibleBias), tensors.Read[float64](rbm.HiddenBias),
	}
}

func affine(x, weights, bias []float64) []float64 {
	sum := slices.Clone(bias)
	for i, value := range x {
		floats.AddScaled(sum, value, weights[i*len(bias):][:len(bias)])
	}
	return sum
}

func (r RBM) hiddenInput(v []float64) []float64 {
	return affine(r.Visible.Signal(v), r.weights, r.hiddenBias)
}

// Up is P(h|v).
func (r RBM) Up(v []float64) Distribution { return r.Hidden.Given(r.hiddenInput(v)) }

// Down is P(v|h).
func (r RBM) Down(h []float64) Distribution {
	return r.Visible.Given(affine(r.Hidden.Signal(h), r.generative, r.visibleBias))
}

// Energy is E(v,h).
func (r RBM) Energy(v, h []float64) float64 {
	return r.Visible.Energy(v, r.visibleBias) + r.Hidden.Energy(h, r.hiddenInput(v))
}

// FreeEnergy is −log Σₕ e^(−E(v,h)).
func (r RBM) FreeEnergy(v []float64) float64 {
	return -r.Hidden.boltzmann(func(h []float64) float64 { return r.Energy(v, h) }).LogZ
}

// Marginal is P(v), with the RBM's log Z.
func (r RBM) Marginal() Distribution { return r.Visible.boltzmann(r.FreeEnergy) }

// LogLikelihood is the mean of log P(v) over the data.
func (r RBM) LogLikelihood(data Distribution) float64 {
	return -data.Average(r.FreeEnergy) - r.Marginal().LogZ
}

// Gradient is that of LogLikelihood: for the weights, then the visible bias, then the hidden bias.
func (r RBM) Gradient(data Distribution) []float64 {
	gradient := r.Statistics(data)
	floats.Sub(gradient, r.Statistics(r.Marginal()))
	return gradient
}

// Statistics is one phase of Gradient: the expectations of v·hᵀ, v and h.
func (r RBM) Statistics(visible Distribution) []float64 {
	return visible.Expect(func(state []float64) []float64 {
		v, h := r.Visible.Signal(state), r.Up(state).Expect(r.Hidden.Signal)
		return slices.Concat(Outer(v, h), v, h)
	})
}

// Outer is x·yᵀ, row after row.
func Outer(x, y []float64) (product []float64) {
	for _, factor := range x {
		product = append(product, floats.ScaleTo(make([]float64, len(y)), factor, y)...)
	}
	return product
}

// Generated is the distribution of a stack's data, given that of its top RBM's visible layer.
func Generated(stack layers.Stack, top Distribution) Distribution {
	d := top.First(stack.Top().Inputs().Width())
	for _, rbm := range slices.Backward(stack[:len(stack)-1]) {
		d = d.Then(Of(rbm).Down)
	}
	return d
}

// LogLikelihood is the mean of log P(v) over discrete data, with any labels summed out.
func LogLikelihood(stack layers.Stack, data Distribution) float64 {
	model := Generated(stack, Of(stack.Top()).Marginal())
	return data.Average(func(v []float64) float64 { return math.Log(model.Of(v)) })
}

// Bound is the mean over discrete data of E_Q[log P(v|h) + log P(h) − log Q(h|v)], layer upon layer.
func Bound(stack layers.Stack, data Distribution) float64 {
	if len(stack) == 1 {
		return LogLikelihood(stack, data)
	}
	rbm := Of(stack[0])
	return Bound(stack[1:], data.Then(rbm.Up)) + data.Average(func(v []float64) float64 {
		q := rbm.Up(v)
		return q.Average(func(h []float64) float64 { return math.Log(rbm.Down(h).Of(v) / q.Of(h)) })
	})
}
