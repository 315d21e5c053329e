package pretrain

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/setting"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/train"
)

// Settings says how to pre-train. The zero value is CD-1 with the customary settings.
// Where 0 means a default, train.Zero means none.
type Settings struct {
	Epochs   int            // for each layer; default 10. With train.Zero, Greedy gives Glorot's random weights.
	Batch    int            // the most rows in a step; default 100
	Rate     float64        // default: the lowest Rate of the RBM's unit types; more for persistent chains of real values
	Schedule train.Schedule // default train.Constant, or train.Linear if Persistent
	Decay    float64        // of the weights; default 0.0002, or none if Persistent

	Momentum     float64 // default 0.9, or none if Persistent
	WarmMomentum float64 // the most momentum in the first WarmEpochs; default 0.5
	WarmEpochs   int     // default 5

	GibbsSteps     int  // default 1
	Persistent     bool // carry the chains from batch to batch: slower to give features, far better to generate from
	Exact          bool // run no chain, but sum over every hidden state: the likelihood's true gradient, for a tiny RBM
	Reconstruction Reconstruction
	Centered       bool    // take the statistics about running means of both layers
	Sparsity       float64 // the mean activity to push hidden units towards; default none
	SparsityCost   float64 // the strength of that push; default 1
	DrawData       bool    // train on 0s and 1s drawn afresh from the data in each step

	// The next six are for Greedy.
	Visible   layers.Layer // default: Bernoulli for data within 0 to 1, otherwise Gaussian
	Hidden    layers.Units // default Bernoulli
	Labels    bool         // join the labels of a *datasets.Set to the top RBM
	TurnOver  bool         // start each RBM that has the shape for it as the one below, turned over
	PassDraws bool         // train upper RBMs on draws of the layer below, not on its means
	// ForLayer, if set, changes the settings of one layer. Layers count from 1.
	ForLayer func(layer int, s *Settings)

	Seed uint64
	// Validation is held-out rows for the figure "free_energy_gap". They are never trained on.
	Validation datasets.Rows
	Callbacks  []train.Callback
}

// Reconstruction says what the chain's visible units are.
type Reconstruction int

const (
	// Automatic is Sampled, but for Gaussian and linear units of fixed σ in a chain that starts from the
	// data: their noise would drown the statistics.
	Automatic Reconstruction = iota
	// Sampled draws the visible units.
	Sampled
	// MeanField leaves them as means.
	MeanField
)

func (s Settings) safeRate(visible, hidden layers.Layer) float64 {
	rate := 0.1
	for _, group := range slices.Concat(visible, hidden) {
		rate = min(rate, cmp.Or(group.Units.Rate, 0.001))
	}
	if s.Persistent && visible.Has(layers.Units.Continuous) && !hidden.Has(func(u layers.Units) bool { return !u.Binary() }) {
		// The rate of continuous units allows for momentum, and would hardly move the weights without it.
		// Over binary hidden units, steps begin to overshoot at about 6 / units.
		stride := min(0.02, 2.5/float64(visible.Width()+hidden.Width()))
		rate = max(rate, math.Round(1e4*stride*(1-s.Momentum))/1e4)
	}
	return rate
}

// Resolved returns the values that an RBM with these layers trains with, or names a setting that is out of
// range. In the result 0 means zero, so it is for reading, not for passing on.
func (s Settings) Resolved(visible, hidden layers.Layer) (Settings, error) {
	momentum, decay := 0.9, 0.0002
	if s.Persistent { // with momentum the weights outrun the chains, and the likelihood falls by some 15 nats on MNIST
		momentum, decay = 0, 0
	}
	err := cmp.Or(
		setting.Resolve("Epochs", &s.Epochs, 10, setting.NotNegative),
		setting.Resolve("Batch", &s.Batch, 100, setting.Positive),
		setting.Resolve("Decay", &s.Decay, decay, setting.NotNegative),
		setting.Resolve("Momentum", &s.Momentum, momentum, setting.Share),
		setting.Resolve("WarmMomentum", &s.WarmMomentum, 0.5, setting.Share),
		setting.Resolve("WarmEpochs", &s.WarmEpochs, 5, setting.NotNegative),
		setting.Resolve("GibbsSteps", &s.GibbsSteps, 1, setting.Steps),
		setting.Resolve("Sparsity", &s.Sparsity, 0, setting.Share),
		setting.Resolve("SparsityCost", &s.SparsityCost, 1, setting.NotNegative),
	)
	err = cmp.Or(err, setting.Resolve("Rate", &s.Rate, s.safeRate(visible, hidden), setting.Positive))
	if s.Exact {
		err = cmp.Or(err, checkExact(visible, hidden))
	}
	if s.Schedule == nil {
		if s.Schedule = train.Constant; s.Persistent {
			s.Schedule = train.Linear
		}
	}
	noisy := visible.Has(layers.Units.Continuous)
	learnsNoise := visible.Has(func(u layers.Units) bool { return u.LearnOwn })
	switch {
	case s.Reconstruction < Automatic || s.Reconstruction > MeanField:
		err = cmp.Or(err, errors.New("Reconstruction must be Automatic, Sampled or MeanField")) //nolint:staticcheck // a field's name
	case s.Reconstruction == MeanField && learnsNoise:
		err = cmp.Or(err, errors.New("a learned σ needs sampled reconstructions, not mean-field ones"))
	case s.Reconstruction == Automatic && noisy && !learnsNoise && !s.Persistent:
		s.Reconstruction = MeanField
	}
	return s, err
}
