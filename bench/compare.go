package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
)

// againstPeers is a table with a row for each workload.
func againstPeers(group string, workloads []workload, means ...geometricMean) table {
	t := table{
		group: group, caption: "Milliseconds a step. Above 1×, dbn is faster than every peer.", means: means,
		header: "| workload | dbn | ratio to fastest | must | goal | peak GFLOP/s | share of peak | rounds | peers |\n|---|--:|--:|--:|--:|--:|--:|--:|---|",
	}
	for _, w := range workloads {
		t.rows = append(t.rows, row{w.name, w.compare})
	}
	return t
}

func (w workload) compare(s *benchmark) ([][]string, error) {
	j, err := w.prepare(s)
	if err != nil {
		return nil, err
	}
	ours, stop := stepwise("dbn", j.run)
	defer stop()
	others, err := s.peersFor(j)
	if err != nil {
		return nil, err
	}
	if w.Kind != wholeRun {
		for _, peer := range others {
			least := 0 // only the speed of a sparse peer depends on its weights
			if strings.HasSuffix(peer.name, "sparse") {
				least = j.warmUpSteps()
			}
			if err := peer.warmUp(least); err != nil {
				return nil, err
			}
		}
		if err := ours.warmUp(j.warmUpSteps()); err != nil {
			return nil, err
		}
	}
	t, err := interleave(usualRound, append([]*contender{ours}, others...)...)
	if err != nil {
		return nil, err
	}

	var (
		listed []string
		share  float64
	)
	for i, peer := range others {
		s.ratios[w.name] = slices.Min(t.seconds[1:]) / t.seconds[0]
		listed = append(listed, peer.name+" "+milliseconds(t.seconds[i+1]))
	}
	if t.peak > 0 {
		share = 100 * j.unavoidableFlops() / t.seconds[0] / t.peak
	}
	return [][]string{{
		milliseconds(t.seconds[0]), unlessZero("%.2f×", s.ratios[w.name]), unlessZero("%g×", w.must), unlessZero("%g×", w.goal),
		gigaflops(t.peak), unlessZero("%.0f%%", share), fmt.Sprint(t.rounds), strings.Join(listed, ", "),
	}}, nil
}

// unavoidableFlops counts the products of a step whose only zeros are those of the data. It is 0 where draws or
// dropout decide how much can be skipped.
func (j job) unavoidableFlops() float64 {
	widths, firstPasses, otherPasses := append(slices.Clone(j.Widths), len(j.set.Classes)), 2.0, 3.0
	switch {
	case j.Dropout:
		return 0
	case j.Kind == predict:
		firstPasses, otherPasses = 1, 1
	case j.Kind == freeEnergy: // the labels need sums, but no products
		widths, firstPasses, otherPasses = j.Widths, 1, 1
	case j.Kind == autoencoder:
		widths = append([]int{j.set.Width()}, j.Widths...)
		slices.Reverse(widths)
		widths = slices.Concat(j.Widths, widths[1:])
	case j.Kind != mlp && j.Kind != ownGraphOnTape && j.Kind != ownGraphCompiled:
		return 0
	}
	multiplyAdds := firstPasses * nonZerosInRow(j.set) * float64(widths[0])
	for i := range widths[1:] {
		multiplyAdds += otherPasses * float64(widths[i]*widths[i+1])
	}
	return 2 * multiplyAdds * float64(j.Batch)
}

func nonZerosInRow(rows datasets.Rows) float64 {
	sample := datasets.Collect(batch.Sample(rows, 2000))
	count := float64(sample.Len())
	return float64(len(slices.DeleteFunc(sample.Values, func(x float32) bool { return x == 0 }))) / count
}
