package datasets

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/dbn/dbn/datasets/internal/grid"
)

//go:embed sample/*.gz
var sampleFiles embed.FS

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

// barsText is the source called "bars": 400 rows in LIBSVM's format, which carries labels.
func barsText() io.Reader {
	bars := Bars(400, 0)
	bits := Collect(bars)
	var text []byte
	for row, label := range bars.Labels {
		text = append(text, bars.Classes[label]...)
		for column, bit := range bits.Row(row) {
			text = fmt.Appendf(text, " %d:%v", column+1, bit)
		}
		text = append(text, '\n')
	}
	return bytes.NewReader(text)
}
