package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
)

// source is labelled data, made when a row needs it. It may keep files in a folder.
type source struct {
	name string
	load func(folder string) (*datasets.Set, error)
}

var loadMNIST = sync.OnceValues(func() (*datasets.Set, error) {
	return trainingPart(datasets.MNIST(context.Background(), datasets.Cache{}))
})

var (
	mnist       = source{"mnist", func(string) (*datasets.Set, error) { return loadMNIST() }}
	mnistSample = source{"mnist-sample", func(string) (*datasets.Set, error) { return trainingPart(datasets.MNISTSample()) }}
	fashion     = source{"fashion", func(string) (*datasets.Set, error) {
		return trainingPart(datasets.FashionMNIST(context.Background(), datasets.Cache{}))
	}}

	inverted     = mnist.mapped("inverted", func(x float32, _ int) float32 { return 1 - x })
	standardised = fashion.mapped("standardised", func(x float32, _ int) float32 { return (x - 0.286) / 0.353 })
	// holed lacks the central 14×14 pixels.
	holed = mnist.mapped("holed", func(x float32, pixel int) float32 {
		if row, column := pixel/28, pixel%28; min(row, column) >= 7 && max(row, column) < 21 {
			return float32(math.NaN())
		}
		return x
	})
)

func trainingPart(set, _ *datasets.Set, err error) (*datasets.Set, error) { return set, err }

func (s source) mapped(name string, change func(x float32, column int) float32) source {
	return source{name, func(folder string) (*datasets.Set, error) {
		set, err := s.load(folder)
		if err != nil {
			return nil, err
		}
		rows := datasets.Collect(set)
		for row := range rows.Len() {
			for column, x := range rows.Row(row) {
				rows.Values[row*rows.Columns+column] = change(x, column)
			}
		}
		return &datasets.Set{Rows: rows, Labels: set.Labels, Classes: set.Classes}, nil
	}}
}

// patterns is rows that each copy one of 100 prototypes, with a quarter of the values drawn afresh. The given
// percentage of the values are not zero, and those lean towards 1 as ink does.
func patterns(rows, width int, percent float64) source {
	const prototypes, classes = 100, 10
	return source{fmt.Sprintf("patterns-%dx%d-%g", rows, width, percent), func(string) (*datasets.Set, error) {
		value := func(bits uint32) float32 {
			if float64(bits>>8) >= percent/100*(1<<24) {
				return 0
			}
			return 1 - float32(bits%16*(bits%16))/256
		}
		set, originals, random := &datasets.Set{}, datasets.NewMatrix(prototypes, width), rand.New(rand.NewPCG(0, 0))
		for i := range originals.Values {
			originals.Values[i] = value(random.Uint32())
		}
		for class := range classes {
			set.Classes = append(set.Classes, fmt.Sprint(class))
		}
		for row := range rows {
			set.Labels = append(set.Labels, row%classes)
		}
		var err error
		set.Rows, err = batch.Collect(batch.Generated{Rows: rows, Columns: width, Fill: func(dst []float32, row int) {
			noise := rand.NewPCG(1, uint64(row))
			for i, x := range originals.Row(row % prototypes) {
				if bits := noise.Uint64(); bits>>62 == 0 {
					x = value(uint32(bits))
				}
				dst[i] = x
			}
		}})
		return set, err
	}}
}
