package layers

import (
	"math"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/graph"
)

func init() { register(Stepped()) }

const steppedCopies = 16

// Stepped units count how many of 16 Bernoulli copies are on. The copies share their weights, and their
// biases are offset by −0.5, −1.5, …, so the mean is close to softplus(x) until it levels off at 16.
func Stepped() Units {
	bernoulli := Bernoulli()
	return Units{
		Name:         "stepped",
		Mean:         sumOverCopies(bernoulli.Mean),
		Draw:         sumOverCopies(bernoulli.Draw),
		LogPartition: sumOverCopies(bernoulli.LogPartition),
		Energy:       steppedEnergy,
		Start: func(mean float64) (float64, []float64) {
			return math.Log(math.Expm1(min(max(mean, 0.001), steppedCopies))), nil
		},
		Rate: 0.005, Gain: math.Sqrt2, Levels: steppedCopies + 1,
	}
}

func sumOverCopies(f Formula) Formula {
	return func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node {
		sum := f(b, b.Shift(x, -0.5), nil)
		for n := 2.0; n <= steppedCopies; n++ {
			sum = b.Add(f(b, b.Shift(x, 0.5-n), nil), sum)
		}
		return sum
	}
}

// steppedEnergy is −log Σ e^(−offsets) over all ways for count copies to be on. By the q-binomial theorem,
// with q = 1/e, going from n−1 copies to n adds n − ½ + log((1 − qⁿ)/(1 − q^(17−n))).
func steppedEnergy(b *graph.Builder, count *Node, _ gorgonia.Nodes) *Node {
	energy, slope := b.Scale(count, 0), 0.0
	for n := 1.0; n <= steppedCopies; n++ {
		next := n - 0.5 + math.Log(math.Expm1(-n)/math.Expm1(n-steppedCopies-1))
		energy, slope = b.Add(b.Scale(b.ReLU(b.Shift(count, 1-n)), next-slope), energy), next
	}
	return energy
}
