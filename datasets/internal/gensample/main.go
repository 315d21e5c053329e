// Gensample remakes the embedded MNIST sample from the four gzipped files of the full set:
//
//	go run ./datasets/internal/gensample "$DBN_DATA/mnist" datasets/sample
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/dbn/dbn/datasets/internal/array"
)

// Rows are taken at even steps, because the two halves of MNIST's test part differ in difficulty.
var steps = map[string]int{array.TrainImages: 6, array.TrainLabels: 6, array.TestImages: 5, array.TestLabels: 5}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: gensample MNIST-FOLDER SAMPLE-FOLDER")
	}
	for name, step := range steps {
		full, err := readGzipped(filepath.Join(os.Args[1], name+".gz"))
		if err == nil {
			err = writeGzipped(filepath.Join(os.Args[2], name+".gz"), thin(full, step))
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// thin returns an IDX file with every step-th row of another.
func thin(full []byte, step int) []byte {
	headerSize := 4 + 4*int(full[3])
	rows := int(binary.BigEndian.Uint32(full[4:]))
	width := (len(full) - headerSize) / rows

	sample := bytes.Clone(full[:headerSize])
	binary.BigEndian.PutUint32(sample[4:], uint32(rows/step))
	for row := range rows / step {
		sample = append(sample, full[headerSize+row*step*width:][:width]...)
	}
	return sample
}

func readGzipped(name string) ([]byte, error) {
	packed, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	content, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(content)
}

func writeGzipped(name string, content []byte) error {
	var packed bytes.Buffer
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return err
	}
	_, err = packer.Write(content)
	return errors.Join(err, packer.Close(), os.WriteFile(name, packed.Bytes(), 0o644))
}
