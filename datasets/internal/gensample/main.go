// Gensample remakes the embedded MNIST sample from the four gzipped files of the full set:
//
//	go run ./datasets/internal/gensample "$DBN_DATA/mnist" datasets/sample
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/dbn/dbn/datasets/internal/idx"
)

// Rows are taken at even steps, because MNIST's test part has its harder half first.
var steps = map[string]int{idx.TrainImages: 6, idx.TrainLabels: 6, idx.TestImages: 5, idx.TestLabels: 5}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: gensample MNIST-FOLDER SAMPLE-FOLDER")
	}
	for name, step := range steps {
		name += ".gz"
		if err := thin(filepath.Join(os.Args[2], name), filepath.Join(os.Args[1], name), step); err != nil {
			log.Fatal(err)
		}
	}
}

// thin writes every step-th row of the file src to the file dst.
func thin(dst, src string, step int) error {
	file, err := os.ReadFile(src)
	if err != nil {
		return err
	}
	full, err := idx.Read(bytes.NewReader(file))
	if err != nil {
		return err
	}
	width := len(full.Values) / full.Shape[0]
	sample := idx.Array{Shape: append([]int{0}, full.Shape[1:]...)}
	for row := 0; row < full.Shape[0]; row += step {
		sample.Values = append(sample.Values, full.Values[row*width:][:width]...)
		sample.Shape[0]++
	}

	var packed bytes.Buffer
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return err
	}
	_, err = packer.Write(sample.Bytes())
	return errors.Join(err, packer.Close(), os.WriteFile(dst, packed.Bytes(), 0o644))
}
