package main

import (
	"fmt"
	"slices"
)

// targets is the workloads that have speed targets.
func targets() table {
	workloads := []workload{
		{name: "cd1", must: 2.5, goal: 4},
		{name: "cd10", must: 2.5, goal: 4, GibbsSteps: 10},
		{name: "pcd", must: 2.5, goal: 4, Persistent: true},
		{name: "pcd-small", must: 2, goal: 4, Persistent: true, Widths: []int{256}, Batch: 10},
		{name: "cd1-mean-field", must: 1.5, goal: 2.2, MeanField: true},
		{name: "cd1-fashion", must: 1.5, goal: 2.5, data: fashion},
		{name: "cd1-inverted", must: 1.1, goal: 2, data: inverted},
		{name: "mlp", must: 1.4, goal: 2, Kind: mlp},
		{name: "mlp-adam-dropout", must: 2, goal: 3, Kind: mlp, Adam: true, Dropout: true},
		{name: "predict", must: 1.2, goal: 2, Kind: predict, Batch: 1000},
		{name: "predict-one", must: 1.2, goal: 2, Kind: predict, Batch: 1},
		{name: "whole-run", must: 2, goal: 3, Kind: wholeRun, Adam: true, Dropout: true, Epochs: 3, data: mnistSample},
	}
	full := workload{name: "whole-run-full", must: 2, goal: 3, Kind: wholeRun, Adam: true, Dropout: true, Epochs: 3}
	return againstPeers("targets", append(workloads, full), geometricMean{"the targets, with one whole run", names(workloads)})
}

// features is the rest of what the library does.
func features() table {
	return againstPeers("features", []workload{
		{name: "upper-500x500", Widths: deep[:2]},
		{name: "upper-500x2000", Widths: deep},
		{name: "gaussian", data: standardised, Visible: "gaussian", MeanField: true, Rate: 0.001},
		{name: "gaussian-relu", data: standardised, Visible: "gaussian", Hidden: "relu", MeanField: true, Rate: 0.001},
		{name: "up-down", Kind: upDown, GibbsSteps: 3},
		{name: "autoencoder", Kind: autoencoder, Widths: []int{1000, 500, 250, 30}, Adam: true},
		{name: "sample", Kind: sample, GibbsSteps: 250},
		{name: "complete", Kind: complete, GibbsSteps: 250, data: holed},
		{name: "ais", Kind: anneal, GibbsSteps: 500},
		{name: "free-energy", Kind: freeEnergy, Batch: 1000},
	})
}

// shapes is sizes, batches and densities far from MNIST's. Rates are lower where 0.05 would saturate the units.
func shapes() table {
	tiny := []workload{
		{name: "cd1-11x16", data: patterns(60_000, 11, 50), Widths: []int{16}},
		{name: "cd1-64x100", data: patterns(60_000, 64, 50), Widths: []int{100}},
	}
	sizes := []workload{
		{name: "cd1-1001x333", data: patterns(30_000, 1001, 50), Widths: []int{333}},
		{name: "cd1-3072x4000", data: patterns(10_000, 3072, 50), Widths: []int{4000}, Rate: 0.01},
		{name: "cd1-20000-sparse", data: asLIBSVM(patterns(10_000, 20_000, 0.5)), Rate: 0.01},
	}
	var varied []workload
	for _, size := range []int{1, 10, 37, 512, 4096} {
		data := patterns(50_000/size*size, 784, 20) // an epoch's batches shrink to divide its rows
		varied = append(varied, workload{name: fmt.Sprint("cd1-batch-", size), data: data, Batch: size, Rate: min(0.05, 0.001*float64(size))})
	}
	for _, percent := range []float64{1, 5, 20, 50, 100} {
		varied = append(varied, workload{name: fmt.Sprint("cd1-density-", percent), data: patterns(50_000, 784, percent)})
	}
	nets := []workload{
		{name: "mlp-64-100-batch-10", Kind: mlp, data: patterns(60_000, 64, 100), Widths: []int{100}, Batch: 10},
		{name: "mlp-1001-333-77-batch-37", Kind: mlp, data: patterns(37_000, 1001, 50), Widths: []int{333, 77}, Batch: 37},
		{name: "mlp-3072-1024-1024-batch-512", Kind: mlp, data: patterns(30*512, 3072, 100), Widths: []int{1024, 1024}, Batch: 512},
	}
	for _, size := range []int{10, 37, 4096} {
		nets = append(nets, workload{name: fmt.Sprint("predict-batch-", size), Kind: predict, Batch: size})
	}
	return againstPeers("shapes", slices.Concat(tiny, sizes, varied, nets),
		geometricMean{"CD-1 on the sizes of at least 100,000 weights", names(sizes)},
		geometricMean{"those, the batches and the densities", names(slices.Concat(sizes, varied))})
}

// ownGraphs is a user's graph with our layers and solver in it, against PyTorch's autograd.
func ownGraphs() table {
	return againstPeers("interfaces", []workload{
		{name: "own-graph-tape", Kind: ownGraphOnTape},
		{name: "own-graph-compiled", Kind: ownGraphCompiled},
	})
}

func names(workloads []workload) (names []string) {
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}
