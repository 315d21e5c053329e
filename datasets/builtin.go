package datasets

import (
	"context"
	"embed"
	"errors"
	"math/rand/v2"

	"github.com/dbn/dbn/datasets/internal/grid"
)

//go:embed sample/*.gz
var sampleFiles embed.FS

// BuiltIn returns the names that Open takes for built-in sets, not for files.
func BuiltIn() []string { return []string{"mnist-sample", "mnist", "fashion-mnist", "bars"} }

// MNISTSample returns 10,000 training and 2,000 test digits that are built into the library.
// They come from MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges (CC BY-SA 3.0).
func MNISTSample() (train, test *Set, err error) {
	return openSets(context.Background(), "mnist-sample", Cache{})
}

// MNIST returns the 60,000 training and 10,000 test digits of MNIST, downloading them on first use.
func MNIST(ctx context.Context, cache Cache) (train, test *Set, err error) {
	return openSets(ctx, "mnist", cache)
}

// FashionMNIST returns the 60,000 training and 10,000 test images of Fashion-MNIST, downloading
// them on first use. Its classes are "0" to "9".
func FashionMNIST(ctx context.Context, cache Cache) (train, test *Set, err error) {
	return openSets(ctx, "fashion-mnist", cache)
}

func openSets(ctx context.Context, name string, cache Cache) (train, test *Set, err error) {
	trainTable, testTable, err := Open(ctx, name, OpenSettings{Cache: cache})
	if err != nil {
		return nil, nil, err
	}
	schema, _, err := Fit(trainTable, FitSettings{})
	if err != nil {
		return nil, nil, err
	}
	if train, _, err = schema.Encode(trainTable); err != nil {
		return nil, nil, err
	}
	test, _, err = schema.Encode(testTable)
	return train, test, err
}

// Bars returns a toy set: rows alternate between 111000 (class "left") and 000111 (class "right"),
// and each bit is flipped with probability 0.1.
func Bars(rows int, seed uint64) *Set {
	const width, flip = 6, 0.1
	random := rand.New(rand.NewPCG(seed, 0))
	bits := NewMatrix(max(rows, 0), width)
	labels := make([]int, bits.Len())
	for row := range labels {
		labels[row] = row % 2
		for column := range width {
			inBar := column/3 == labels[row]
			if flipped := random.Float64() < flip; inBar != flipped {
				bits.Row(row)[column] = 1
			}
		}
	}
	schema := &Schema{Classes: []string{"left", "right"}, Scaling: ScaleNone, Kind: KindUnit}
	for _, column := range grid.Unnamed(1, width) {
		schema.Columns = append(schema.Columns, Column{Name: column.Name, Role: RoleNumber, Scale: 1})
	}
	schema.Columns = append(schema.Columns, Column{Name: "label", Role: RoleClass})
	return &Set{Rows: bits, Labels: labels, Classes: schema.Classes, Schema: schema}
}

// barsReader is the source called "bars".
type barsReader struct {
	bars *Set
	done int // rows
}

func (r *barsReader) Notes() []string { return nil }

func (r *barsReader) Next(rows int) (*grid.Grid, error) {
	body := grid.NewBuilder(grid.Unnamed(1, r.bars.Width()))
	labels := grid.NewBuilder([]grid.Column{{Name: "label"}})
	bits := make([]float32, r.bars.Width())
	for ; body.Len() < rows && r.done < r.bars.Len(); r.done++ {
		if err := errors.Join(body.AddRow(), labels.AddRow()); err != nil {
			return nil, err
		}
		r.bars.Read(bits, r.done)
		for column, bit := range bits {
			body.SetNumber(column, float64(bit))
		}
		labels.SetWord(0, []byte(r.bars.Classes[r.bars.Labels[r.done]]), r.done+1)
	}
	g := body.Grid()
	g.Labels, g.Classes = g.Attach(labels.Grid()), true
	return g, nil
}
