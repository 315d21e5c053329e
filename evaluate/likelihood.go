package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/setting"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/train"
)

// LikelihoodSettings says how much sampling to do. The zero value works.
type LikelihoodSettings struct {
	Runs  int // of annealed importance sampling; default 100
	Steps int // in each run; default 14,500
	Draws int // of the hidden layers, or of binary data, for each row; default 10
	Seed  uint64
}

func (s *LikelihoodSettings) resolve() error {
	return cmp.Or(
		setting.Resolve("Runs", &s.Runs, 100, setting.Several),
		setting.Resolve("Steps", &s.Steps, 14_500, setting.Positive),
		setting.Resolve("Draws", &s.Draws, 10, setting.Several),
	)
}

// LogLikelihood returns the mean log P(row). For one RBM its method is that of LogZ. For a deeper stack it is
// the variational lower bound. Labels are summed out. Where a Bernoulli unit's value lies between 0 and 1,
// it is taken as the probability of a 1, and drawn.
func LogLikelihood(ctx context.Context, stack layers.Stack, data datasets.Rows, s LikelihoodSettings) (Estimate, error) {
	if err := cmp.Or(HasLikelihood(stack), batch.Check(data), s.resolve()); err != nil {
		return Estimate{}, err
	}
	if err := stack[0].Inputs().CheckRange(data); err != nil {
		return Estimate{}, err
	}
	means := make([]float64, s.Draws)
	for draw := range means {
		f := batch.Map(stack.Dtype(), func(b *graph.Builder, x *graph.Node) *graph.Node { return unnormalised(b, stack, x) })
		f.Seed = train.Subseed(s.Seed, fmt.Sprint("draw ", draw))
		mean, err := f.Means(ctx, data)
		if err != nil {
			return Estimate{}, err
		}
		means[draw] = mean[0]
	}
	logZ, err := topLogZ(ctx, stack, data, s)
	if err != nil {
		return Estimate{}, err
	}
	mean, spread := stat.MeanStdDev(means, nil)
	if spread < 1e-6*math.Abs(mean) { // rounding: the draws made no difference
		spread = 0
	}
	estimate := Estimate{mean - logZ.Value, math.Hypot(logZ.StdError, stat.StdErr(spread, float64(s.Draws))), logZ.Method}
	if len(stack) > 1 {
		estimate.Method = Bound
	}
	return estimate, nil
}

// unnormalised adds log P(v|h) + log P*(h) − log Q(h|v), for one draw of the directed layers from Q.
// For one RBM that is just −F(v).
func unnormalised(b *graph.Builder, stack layers.Stack, x *graph.Node) *graph.Node {
	v := stack[0].Inputs().Binarized(b, x)
	var gains gorgonia.Nodes
	for _, layer := range stack[:len(stack)-1] {
		rbm := layer.Nodes(b)
		h := rbm.DrawHidden(v)
		gains = append(gains, b.Sub(rbm.Hidden.Surprise(b, h, rbm.HiddenInput(v)), rbm.Visible.Surprise(b, v, rbm.VisibleInput(h))))
		v = h
	}
	return b.RowSums(b.Join(append(gains, b.Scale(stack.Top().Nodes(b).InputFreeEnergy(v), -1))...))
}

// topLogZ is LogZ, annealed from the means of the data if it must be annealed at all.
func topLogZ(ctx context.Context, stack layers.Stack, data datasets.Rows, s LikelihoodSettings) (Estimate, error) {
	top := stack.Top()
	if summable(top) {
		return LogZ(ctx, top, s)
	}
	means, err := batch.Map(stack.Dtype(), func(b *graph.Builder, x *graph.Node) *graph.Node {
		return b.Pad(stack[:len(stack)-1].Up(b, x), top.Classes())
	}).Means(ctx, data)
	if err != nil {
		return Estimate{}, err
	}
	return anneal(ctx, top, top.Visible.Biases(means), s)
}

// FreeEnergies returns one column: each row's free energy. The higher it is, the stranger the row.
func FreeEnergies(ctx context.Context, rbm *layers.RBM, data datasets.Rows) (datasets.Matrix, error) {
	if err := cmp.Or(rbm.Validate(), batch.Check(data)); err != nil {
		return datasets.Matrix{}, err
	}
	return batch.Map(rbm.Dtype(), func(b *graph.Builder, x *graph.Node) *graph.Node { return rbm.Nodes(b).InputFreeEnergy(x) }).Apply(ctx, data)
}

// flippedUnits is how many units of each row PseudoLikelihood tries.
const flippedUnits = 32

// PseudoLikelihood returns the mean of Σᵢ log P(vᵢ | the other units), which needs no partition function.
// It is exact up to 32 Bernoulli visible units; beyond, each row tries 32 of them and the sum is scaled up.
// Values between 0 and 1 are drawn, as in LogLikelihood.
func PseudoLikelihood(ctx context.Context, rbm *layers.RBM, data datasets.Rows, seed uint64) (float64, error) {
	if err := cmp.Or(rbm.Validate(), batch.Check(data)); err != nil {
		return 0, err
	}
	visible := rbm.Inputs()
	if visible.Has(func(u layers.Units) bool { return !u.Binary() }) {
		return 0, errors.New("pseudo-likelihood needs Bernoulli visible units")
	}
	if err := cmp.Or(HasLikelihood(layers.Stack{rbm}), visible.CheckRange(data)); err != nil {
		return 0, err
	}
	surprise := &batch.Function{Dtype: rbm.Dtype(), Seed: seed, Build: func(b *graph.Builder, inputs gorgonia.Nodes) *graph.Node {
		v, nodes := b.Bernoulli(inputs[0]), rbm.Nodes(b)
		flipped := b.Choose(inputs[1], b.Shift(b.Scale(v, -1), 1), v)
		return b.Softplus(b.Sub(nodes.InputFreeEnergy(v), nodes.InputFreeEnergy(flipped)))
	}}
	width, total := visible.Width(), 0.0
	tries := min(width, flippedUnits)
	for try := range tries {
		means, err := surprise.Means(ctx, data, batch.Generated{Rows: data.Len(), Columns: width, Fill: func(dst []float32, row int) {
			clear(dst)
			dst[(row+try*width/tries)%width] = 1
		}})
		if err != nil {
			return 0, err
		}
		total -= means[0]
	}
	return total * float64(width) / float64(tries), nil
}
