package pretrain_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/pretrain"
	"github.com/dbn/dbn/train"
)

// One epoch passes its rows up in each step. A run of two stores them, and is stopped here after the first.
func TestStoredActivationsGiveTheSameBits(t *testing.T) {
	s := pretrain.Settings{Epochs: 1, Batch: 7, Labels: true, Centered: true}
	want := kit.Must(pretrain.Greedy(t.Context(), kit.Wide(30), []int{9, 8, 7}, s))
	s.Epochs, s.Callbacks = 2, []train.Callback{func(p *train.Progress) error {
		p.Stopped = p.Event == train.EpochEnded
		return nil
	}}
	got := kit.Must(pretrain.Greedy(t.Context(), kit.Wide(30), []int{9, 8, 7}, s))
	kit.Close(t, "the parameters", kit.Parameters(got...), kit.Parameters(want...), 0)
}

func TestRowsOfAUsersOwnAreReadInEveryEpoch(t *testing.T) {
	var reads atomic.Int64
	data := batch.Generated{Rows: 1000, Columns: 1, Fill: func(dst []float32, row int) {
		reads.Add(1)
		dst[0] = float32(row % 2)
	}}
	kit.Must(pretrain.Greedy(t.Context(), &datasets.Set{Rows: data}, []int{2, 2}, pretrain.Settings{Epochs: 2, Callbacks: []train.Callback{
		func(p *train.Progress) error {
			if p.Event == train.EpochEnded {
				kit.Below(t, "the reads in an epoch of "+p.Name, 999, float64(reads.Swap(0)))
			}
			return nil
		},
	}}))
}

func TestCancellingWhileRowsAreStoredIsAnInterruption(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last train.Event
	_, err := pretrain.Greedy(ctx, datasets.Bars(20, 1), []int{2, 2}, pretrain.Settings{Epochs: 2, Callbacks: []train.Callback{func(p *train.Progress) error {
		if last = p.Event; p.Name == "layer 2" {
			cancel()
		}
		return nil
	}}})
	if !errors.Is(err, context.Canceled) || last != train.Interrupted {
		t.Errorf("the last event is %v, and the error %v", last, err)
	}
}
