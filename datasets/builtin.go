package datasets

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/dbn/dbn/datasets/internal/idx"
)

//go:embed sample/*.gz
var sampleFiles embed.FS

// MNISTSample returns 10,000 training and 2,000 test digits that are built into the library.
// They come from MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges (CC BY-SA 3.0).
func MNISTSample() (train, test *Set, err error) {
	folder, err := fs.Sub(sampleFiles, "sample")
	if err != nil {
		return nil, nil, err
	}
	return readIDXSets(folder)
}

// MNIST returns the 60,000 training and 10,000 test digits of MNIST, downloading them on first use.
func MNIST(ctx context.Context, cache Cache) (train, test *Set, err error) {
	return fetchSets(ctx, "mnist", cache)
}

// FashionMNIST returns the 60,000 training and 10,000 test images of Fashion-MNIST, downloading
// them on first use. Its classes are "0" to "9".
func FashionMNIST(ctx context.Context, cache Cache) (train, test *Set, err error) {
	return fetchSets(ctx, "fashion-mnist", cache)
}

func fetchSets(ctx context.Context, name string, cache Cache) (train, test *Set, err error) {
	folder, err := cache.Fetch(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	return readIDXSets(os.DirFS(folder))
}

func readIDXSets(folder fs.FS) (train, test *Set, err error) {
	train, err = readIDXSet(folder, idx.TrainImages, idx.TrainLabels)
	if err != nil {
		return nil, nil, err
	}
	test, err = readIDXSet(folder, idx.TestImages, idx.TestLabels)
	return train, test, err
}

func readIDXSet(folder fs.FS, imageFile, labelFile string) (*Set, error) {
	images, err := readIDX(folder, imageFile)
	if err != nil {
		return nil, err
	}
	labels, err := readIDX(folder, labelFile)
	if err != nil {
		return nil, err
	}
	set := &Set{Rows: pixels{images.Values, len(images.Values) / images.Shape[0]}}
	for _, label := range labels.Values {
		set.Labels = append(set.Labels, int(label))
	}
	for class := range 10 {
		set.Classes = append(set.Classes, strconv.Itoa(class))
	}
	return set, nil
}

func readIDX(folder fs.FS, name string) (idx.Array, error) {
	file, err := openPlainOrGzipped(folder, name)
	if err != nil {
		return idx.Array{}, err
	}
	defer closeInput(file)
	array, err := idx.Read(file)
	if err != nil {
		return idx.Array{}, fmt.Errorf("%s: %w", name, err)
	}
	return array, nil
}

func openPlainOrGzipped(folder fs.FS, name string) (fs.File, error) {
	file, err := folder.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return folder.Open(name + ".gz")
	}
	return file, err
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
	return &Set{Rows: bits, Labels: labels, Classes: []string{"left", "right"}}
}
