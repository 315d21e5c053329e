package pretrain_test

import (
	"testing"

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
