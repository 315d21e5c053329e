package layers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/tensors"
)

// Dense is a feed-forward layer: the mean of To's units, given the signal of From's.
type Dense struct {
	From, To      Layer
	Weights, Bias *tensor.Dense

	unused int // trailing inputs that are left off: the label units of a stack
}

// NewDense returns a float32 layer with zero biases and Glorot's random weights, times the gain of its units.
func NewDense(from, to Layer, seed uint64) (*Dense, error) {
	if err := fitsInMemory(from, to); err != nil {
		return nil, err
	}
	limit := cmp.Or(to[0].Units.Gain, 1) * math.Sqrt(6/float64(from.Width()+to.Width()))
	return &Dense{
		From: from.As(tensor.Float32), To: to.As(tensor.Float32),
		Weights: randomWeights(from, to, seed, func(r *rand.Rand) float64 { return 2 * limit * (r.Float64() - 0.5) }),
		Bias:    tensors.Zeros(tensor.Float32, to.Width()),
	}, nil
}

// Input adds the layer's affine map: for softmax units, the logits.
func (d *Dense) Input(b *graph.Builder, x *Node) *Node {
	weights, bias := d.Nodes(b)
	return b.Affine(d.From.Signal(b, b.Pad(x, d.unused)), weights, bias)
}

// Forward adds the layer's output.
func (d *Dense) Forward(b *graph.Builder, x *Node) *Node { return d.To.Mean(b, d.Input(b, x)) }

// Nodes adds the layer's parameters to a builder's graph. They are shared: a solver on that graph trains d.
func (d *Dense) Nodes(b *graph.Builder) (weights, bias *Node) {
	return parameter(b, "weights", d.Weights), parameter(b, "bias", d.Bias)
}

// String describes the two layers.
func (d *Dense) String() string { return fmt.Sprintf("%v → %v", d.From, d.To) }

// As returns a copy with the given element type: tensor.Float32 or tensor.Float64.
func (d *Dense) As(dtype tensor.Dtype) *Dense {
	return &Dense{From: d.From.As(dtype), To: d.To.As(dtype), Weights: tensors.Convert(d.Weights, dtype), Bias: tensors.Convert(d.Bias, dtype)}
}

func (d *Dense) validate() error {
	if d == nil {
		return errors.New("it is nil")
	}
	return cmp.Or(d.From.Validate(), d.To.Validate(),
		checkShape("the weights", d.Weights, d.From.Width(), d.To.Width()), checkShape("the bias", d.Bias, d.To.Width()))
}

// Net is a feed-forward net, bottom up. Slice it to stop at a lower layer: net[:2].
type Net []*Dense

// Top returns the last layer.
func (n Net) Top() *Dense { return n[len(n)-1] }

// Dtype is the element type of the parameters.
func (n Net) Dtype() tensor.Dtype { return n[0].Weights.Dtype() }

// String describes each layer on a line.
func (n Net) String() string { return lines(n) }

// Clone returns a copy that shares nothing.
func (n Net) Clone() Net { return mapped(n, func(d *Dense) *Dense { return d.As(d.Weights.Dtype()) }) }

// As returns a copy with the given element type: tensor.Float32 or tensor.Float64.
func (n Net) As(dtype tensor.Dtype) Net {
	return mapped(n, func(d *Dense) *Dense { return d.As(dtype) })
}

// Validate reports what is wrong with a net that was put together by hand or read from a file.
func (n Net) Validate() error {
	if len(n) == 0 {
		return errors.New("the net has no layers")
	}
	for i, d := range n {
		if err := d.validate(); err != nil {
			return fmt.Errorf("layer %d: %w", i+1, err)
		}
		if takes := d.From.Width() - d.unused; i > 0 && takes != n[i-1].To.Width() {
			return fmt.Errorf("layer %d takes %d values, but layer %d gives %d", i+1, takes, i, n[i-1].To.Width())
		}
	}
	return nil
}

// Forward adds the net's output.
func (n Net) Forward(b *graph.Builder, x *Node) *Node {
	for _, d := range n {
		x = d.Forward(b, x)
	}
	return x
}

// Predict returns the net's output for each row: class probabilities, targets or a reconstruction.
// It compiles a graph on each call; to answer many small requests, use a model.Model.
func (n Net) Predict(rows datasets.Rows) (datasets.Matrix, error) { return apply(n, rows, n.Forward) }

type parameters interface {
	Validate() error
	Dtype() tensor.Dtype
}

func apply(p parameters, rows datasets.Rows, build func(*graph.Builder, *Node) *Node) (datasets.Matrix, error) {
	if err := p.Validate(); err != nil {
		return datasets.Matrix{}, err
	}
	return batch.Checked(p.Dtype(), build).Apply(context.Background(), rows)
}
