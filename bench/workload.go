package main

import (
	"cmp"
	"context"
	"sync"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/pretrain"
	"github.com/dbn/dbn/train"
)

// kind says what a step is.
type kind string

// In these, a step trains on one batch.
const (
	rbm              kind = "rbm" // the last of the widths, over the others
	mlp              kind = "mlp"
	autoencoder      kind = "autoencoder"
	upDown           kind = "up-down"
	ownGraphOnTape   kind = "own-graph-tape"
	ownGraphCompiled kind = "own-graph-compiled"
)

// In these, a step is a whole call.
const (
	wholeRun   kind = "whole"
	predict    kind = "predict"
	freeEnergy kind = "free-energy"
	sample     kind = "sample"
	complete   kind = "complete"
	anneal     kind = "ais"
)

// workload is a task that every contender does. The exported fields go to the peers.
type workload struct {
	name       string
	data       source
	must, goal float64 // ratios to the fastest peer

	Kind       kind    `json:"kind"`
	Widths     []int   `json:"widths"` // of the hidden layers
	Batch      int     `json:"batch"`  // rows or chains
	Rate       float64 `json:"rate"`   // of everything but Adam
	Visible    string  `json:"visible"`
	Hidden     string  `json:"hidden"`
	GibbsSteps int     `json:"gibbs_steps"`
	Persistent bool    `json:"persistent"`
	MeanField  bool    `json:"mean_field"`
	Adam       bool    `json:"adam"`
	Dropout    bool    `json:"dropout"`
	Epochs     int     `json:"epochs"` // of each phase of a whole run
}

var deep = []int{500, 500, 2000}

// withDefaults fills in what a workload leaves open: CD-1 with 500 Bernoulli units on MNIST, or else the deep net.
func (w workload) withDefaults() workload {
	w.Kind, w.Batch, w.Rate, w.GibbsSteps = cmp.Or(w.Kind, rbm), cmp.Or(w.Batch, 100), cmp.Or(w.Rate, 0.05), cmp.Or(w.GibbsSteps, 1)
	w.Visible, w.Hidden = cmp.Or(w.Visible, "bernoulli"), cmp.Or(w.Hidden, "bernoulli")
	if w.data.load == nil {
		w.data = mnist
	}
	if w.Widths == nil {
		if w.Widths = deep; w.Kind == rbm {
			w.Widths = []int{500}
		}
	}
	return w
}

// warmUpSteps is enough training to make the weights, and so the share of zeros among the draws, realistic.
func (w workload) warmUpSteps() int {
	if w.Kind == rbm || w.Kind == upDown {
		return 600
	}
	return 0
}

// job is a workload with its data, and the model that it starts from if it needs one.
type job struct {
	workload
	set   *datasets.Set
	model *model.Model
}

func (w workload) prepare(s *benchmark) (j job, err error) {
	j.workload = w.withDefaults()
	if j.set, err = j.data.load(s.folder); err != nil {
		return j, err
	}
	switch j.Kind {
	case predict:
		j.model = &model.Model{}
		if j.model.Stack, err = j.untrainedStack(); err == nil {
			j.model.Net, err = finetune.Classifier(context.Background(), j.model.Stack, j.set, finetune.Settings{Epochs: train.Zero})
		}
	case upDown, freeEnergy, sample, complete, anneal:
		j.model, err = labelJoint()
	}
	return j, err
}

func (j job) untrainedStack() (layers.Stack, error) {
	return pretrain.Greedy(context.Background(), j.set, j.Widths, pretrain.Settings{Epochs: train.Zero, ForLayer: func(layer int, s *pretrain.Settings) {
		if j.Kind == autoencoder && layer == len(j.Widths) {
			s.Hidden = layers.Linear()
		}
	}})
}

// labelJoint is the deep net after one epoch on MNIST, so that its draws are about as sparse as a trained one's.
var labelJoint = sync.OnceValues(func() (*model.Model, error) {
	digits, err := loadMNIST()
	if err != nil {
		return nil, err
	}
	stack, err := pretrain.Greedy(context.Background(), digits, deep, pretrain.Settings{Epochs: 1, Rate: 0.05, WarmEpochs: train.Zero, Labels: true})
	return &model.Model{Stack: stack}, err
})
