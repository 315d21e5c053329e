package pretrain

import (
	"context"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/guard"
	"github.com/dbn/dbn/train"
)

// mostStored is the most activations that are kept from epoch to epoch: 128 MiB.
const mostStored = 1 << 25

// worthStoring reports whether the layers below give the same activations in several epochs, and those fit.
func (t *trainer) worthStoring(data datasets.Rows) bool {
	fixed := datasets.Fixed(data) && !t.DrawData && !t.PassDraws
	return fixed && len(t.below) > 0 && t.Epochs > 1 && data.Len() <= mostStored/t.rbm.Inputs().Width()
}

// onStored returns a trainer of the RBM alone, and its data: the bits that the layers below would give in each step.
func (t *trainer) onStored(ctx context.Context, data datasets.Rows) (*trainer, datasets.Rows) {
	stored := datasets.Matrix{Columns: t.rbm.Inputs().Width()}
	alone := *t
	alone.below = nil
	alone.Callbacks = append(slices.Clip(t.Callbacks), func(p *train.Progress) error {
		if p.Event != train.Started || p.Step == p.Steps() { // a checkpoint may have left nothing to do
			return nil
		}
		*t.store = slices.Grow(*t.store, data.Len()*stored.Columns)
		stored.Values = *t.store
		err := batch.Map(t.rbm.Dtype(), t.below.Up).Each(ctx, func(_ int, chunk datasets.Matrix) {
			stored.Values = append(stored.Values, chunk.Values...)
		}, data)
		if guard.Ended(ctx) != nil { // the loop will see that too, and tell its callbacks
			return nil
		}
		return err
	})
	return &alone, batch.Generated{Rows: data.Len(), Columns: stored.Columns, Fill: func(dst []float32, row int) { stored.Read(dst, row) }}
}
