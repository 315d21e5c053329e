package main

import (
	"context"
	"fmt"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
)

// workload is one row of the table. The exported fields go to the peers.
type workload struct {
	name, data string
	must, goal float64 // ratios to the fastest peer
	steps      int     // in each timed block

	Kind       string `json:"kind"`
	Widths     []int  `json:"widths"`
	Batch      int    `json:"batch"`
	GibbsSteps int    `json:"gibbs_steps"`
	Persistent bool   `json:"persistent"`
	MeanField  bool   `json:"mean_field"`
	Adam       bool   `json:"adam"`
	Dropout    bool   `json:"dropout"`
	Epochs     int    `json:"epochs"`
	WarmUp     int    `json:"warm_up"` // steps, so that weights and densities are realistic
	RowsFile   string `json:"rows_file"`
	LabelsFile string `json:"labels_file"`
}

func workloads() []workload {
	rbm := func(name, data string, must, goal float64, change func(*workload)) workload {
		w := workload{name: name, data: data, must: must, goal: goal, steps: 100, Kind: "rbm", Widths: []int{500}, Batch: 100, GibbsSteps: 1, WarmUp: 600}
		if change != nil {
			change(&w)
		}
		return w
	}
	net := func(name, kind string, must, goal float64, change func(*workload)) workload {
		w := rbm(name, "mnist", must, goal, func(w *workload) { w.Kind, w.Widths, w.steps, w.WarmUp = kind, []int{500, 500, 2000}, 50, 200 })
		if change != nil {
			change(&w)
		}
		return w
	}
	return []workload{
		rbm("cd1", "mnist", 2.5, 4, nil),
		rbm("cd10", "mnist", 2.5, 4, func(w *workload) { w.GibbsSteps, w.steps, w.WarmUp = 10, 20, 200 }),
		rbm("pcd", "mnist", 2.5, 4, func(w *workload) { w.Persistent = true }),
		rbm("pcd-small", "mnist", 2, 4, func(w *workload) { w.Persistent, w.Widths, w.Batch, w.steps = true, []int{256}, 10, 500 }),
		rbm("cd1-mean-field", "mnist", 1.5, 2.2, func(w *workload) { w.MeanField = true }),
		rbm("cd1-fashion", "fashion-mnist", 1.5, 2.5, nil),
		rbm("cd1-inverted", "inverted", 1.1, 2, nil),
		net("mlp", "mlp", 1.4, 2, nil),
		net("mlp-adam-dropout", "mlp", 2, 3, func(w *workload) { w.Adam, w.Dropout = true, true }),
		net("predict", "predict", 1.2, 2, func(w *workload) { w.Batch, w.steps, w.WarmUp = 1000, 20, 5 }),
		net("predict-one", "predict", 1.2, 2, func(w *workload) { w.Batch, w.steps = 1, 1000 }),
		net("whole-run", "whole", 2, 3, func(w *workload) {
			w.data, w.Adam, w.Dropout, w.Epochs, w.steps, w.WarmUp = "mnist-sample", true, true, 3, 1, 0
		}),
	}
}

func load(name string) (data *datasets.Set, err error) {
	switch name {
	case "mnist-sample":
		data, _, err = datasets.MNISTSample()
	case "fashion-mnist":
		data, _, err = datasets.FashionMNIST(context.Background(), datasets.Cache{})
	case "mnist":
		data, _, err = datasets.MNIST(context.Background(), datasets.Cache{})
	case "inverted":
		if data, err = load("mnist"); err == nil {
			data = inverted(data)
		}
	default:
		err = fmt.Errorf("no data is called %q", name)
	}
	return data, err
}

func inverted(set *datasets.Set) *datasets.Set {
	return &datasets.Set{Labels: set.Labels, Classes: set.Classes, Rows: datasets.Collect(batch.Generated{
		Rows: set.Len(), Columns: set.Width(),
		Fill: func(dst []float32, row int) {
			set.Read(dst, row)
			for i, x := range dst {
				dst[i] = 1 - x
			}
		},
	})}
}
