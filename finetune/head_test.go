package finetune_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/train"
)

// trainOwnHead trains a linear head on a lifted stack, and returns the head's weights.
func trainOwnHead(ctx context.Context, callbacks []train.Callback) ([]float32, error) {
	net, err := finetune.Lift(kit.Stack(6, 3))
	if err != nil {
		return nil, err
	}
	weights := tensors.Zeros(net.Dtype(), 3, 2)
	head := finetune.Head{Targets: finetune.Labels(nil), Loss: func(b *graph.Builder, pass finetune.Pass) *graph.Node {
		return b.SoftmaxCrossEntropy(b.Product(graph.Term{A: pass.Forward(pass.Inputs), B: pass.Parameter("w", weights)}), pass.Targets)
	}}
	err = finetune.Backprop(ctx, net, head, datasets.Bars(40, 1), finetune.Settings{Epochs: 3, Batch: 10, Callbacks: callbacks})
	return tensors.Read[float32](weights), err
}

func TestAnOwnHeadResumesFromCheckpoints(t *testing.T) {
	want, err := trainOwnHead(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	folder, steps := t.TempDir(), 0
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	count := func(p *train.Progress) error {
		if p.Event == train.Stepped || p.Event == train.EpochEnded {
			if steps++; steps == 5 {
				cancel()
			}
		}
		return nil
	}
	if _, err := trainOwnHead(ctx, train.Checkpointed(folder, time.Hour, count)); !errors.Is(err, context.Canceled) {
		t.Fatalf("the first run ended with %v", err)
	}
	got, err := trainOwnHead(t.Context(), train.Checkpointed(folder, time.Hour, count))
	if err != nil || steps != 12 || !slices.Equal(got, want) {
		t.Errorf("after %d steps in all: %v, %v; want %v", steps, got, err, want)
	}
}
