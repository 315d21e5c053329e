package finetune

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/setting"
	"github.com/dbn/dbn/train"
)

// Settings says how to fine-tune by backprop. The zero value is Adam with a cosine schedule.
// Where 0 means a default, train.Zero means none.
type Settings struct {
	Epochs    int // default 20
	Batch     int // the most rows in a step; default 100
	Optimizer Optimizer
	Rate      float64        // default 0.002 for Adam, 0.1 for SGD
	Schedule  train.Schedule // default train.Cosine
	Momentum  float64        // of SGD; default 0.9
	Decay     float64        // of the weights; default none

	InputDropout float64 // the share of inputs to drop; default none
	Dropout      float64 // the share of hidden units to drop; default none

	// Adversarial moves each training row this far, as a Euclidean distance, the way that most raises its loss.
	Adversarial float64
	// These two make a Classifier learn from all rows, labelled or not. Consistency is the distance within which
	// its answer should not change, and Confidence the weight on that answer's entropy.
	Consistency, Confidence float64

	Frozen       int       // how many of the lowest layers stay as they are
	LayerRates   []float64 // a factor on Rate for each layer of the net, bottom up; default all 1
	ClassWeights []float64 // a factor on the loss of each class; default all 1

	// Validation is held-out rows. With them, training stops once their loss has not improved for Patience
	// epochs, and keeps the weights of the best epoch.
	Validation *datasets.Set
	Patience   int // default 10

	Seed      uint64
	Callbacks []train.Callback
}

// Optimizer names a solver.
type Optimizer int

// The solvers of package graph.
const (
	Adam Optimizer = iota
	SGD
)

func (s Settings) resolved() (Settings, error) {
	rate, known := map[Optimizer]float64{Adam: 0.002, SGD: 0.1}[s.Optimizer]
	if !known {
		return s, fmt.Errorf("optimizer %d is neither Adam nor SGD", s.Optimizer)
	}
	err := cmp.Or(
		setting.Resolve("Epochs", &s.Epochs, 20, setting.NotNegative),
		setting.Resolve("Batch", &s.Batch, 100, setting.Positive),
		setting.Resolve("Rate", &s.Rate, rate, setting.Positive),
		setting.Resolve("Momentum", &s.Momentum, 0.9, setting.Share),
		setting.Resolve("Decay", &s.Decay, 0, setting.NotNegative),
		setting.Resolve("InputDropout", &s.InputDropout, 0, setting.Share),
		setting.Resolve("Dropout", &s.Dropout, 0, setting.Share),
		setting.Resolve("Adversarial", &s.Adversarial, 0, setting.NotNegative),
		setting.Resolve("Consistency", &s.Consistency, 0, setting.NotNegative),
		setting.Resolve("Confidence", &s.Confidence, 0, setting.NotNegative),
		setting.Resolve("Frozen", &s.Frozen, 0, setting.NotNegative),
		setting.Resolve("Patience", &s.Patience, 10, setting.Positive),
	)
	for _, factor := range s.LayerRates {
		err = cmp.Or(err, setting.NotNegative.Check("one of LayerRates", factor))
	}
	for _, weight := range s.ClassWeights {
		err = cmp.Or(err, setting.NotNegative.Check("one of ClassWeights", weight))
	}
	if s.Consistency > 0 && s.InputDropout+s.Dropout == 0 {
		err = cmp.Or(err, errors.New("the setting Consistency starts its search from the noise of dropout; set InputDropout or Dropout"))
	}
	if s.Schedule == nil {
		s.Schedule = train.Cosine
	}
	return s, err
}

func (s Settings) semiSupervised() bool { return s.Consistency > 0 || s.Confidence > 0 }

// solver returns a new solver, and where its rate is set.
func (s Settings) solver() (solver graph.Solver, rate *float64) {
	if s.Optimizer == SGD {
		sgd := &graph.SGD{Rate: s.Rate, Momentum: s.Momentum, Decay: s.Decay}
		return sgd, &sgd.Rate
	}
	adam := &graph.Adam{Rate: s.Rate, Decay: s.Decay}
	return adam, &adam.Rate
}
