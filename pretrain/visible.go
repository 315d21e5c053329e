package pretrain

import (
	"context"
	"fmt"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/layers"
)

// VisibleFor returns the default visible layer: Bernoulli units for data within 0 to 1, otherwise Gaussian.
// Each category column of a set with a schema is a softmax group. With no data it is nil.
func VisibleFor(data datasets.Rows) layers.Layer {
	if batch.HasRows(data) != nil {
		return nil
	}
	if set, ok := data.(*datasets.Set); ok && set.Schema != nil && set.Schema.Width() == set.Width() && len(set.Schema.Names(datasets.RoleCategory)) > 0 {
		numbers := layers.Gaussian(1)
		if set.Schema.Kind == datasets.KindUnit {
			numbers = layers.Bernoulli()
		}
		return numbers.For(set.Schema)
	}
	if binary := layers.Bernoulli().Of(data.Width()); binary.CheckRange(data) == nil {
		return binary
	}
	return layers.Gaussian(1).Of(data.Width())
}

// largestTypical is how far from zero a real-valued column may typically lie, in units of its σ.
// Beyond it, hidden units saturate at once and learn nothing.
const largestTypical = 20

// checkRange refuses, from a sample of the rows, data that the units cannot model.
func checkRange(visible layers.Layer, data datasets.Rows) error {
	if err := visible.CheckRange(data); err != nil || !visible.Has(layers.Units.Continuous) {
		return err
	}
	sizes, err := batch.Map(tensor.Float32, func(b *graph.Builder, v *graph.Node) *graph.Node {
		signal := visible.As(tensor.Float32).Signal(b, v)
		return b.Sqrt(b.Mul(signal, signal))
	}).Means(context.Background(), batch.Sample(data, startingRows))
	if err != nil {
		return err
	}
	for column, typical := range sizes {
		if typical > largestTypical {
			return fmt.Errorf("column %d is typically %.3g from zero, which would saturate the hidden units; standardise the data, as datasets.Fit does",
				column, typical)
		}
	}
	return nil
}
