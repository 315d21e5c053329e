// Package idx reads and writes the IDX arrays of bytes in which MNIST is published.
package idx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/dbn/dbn/datasets/internal/input"
)

// The four files of an MNIST-like set. Each may also end in ".gz".
const (
	TrainImages = "train-images-idx3-ubyte"
	TrainLabels = "train-labels-idx1-ubyte"
	TestImages  = "t10k-images-idx3-ubyte"
	TestLabels  = "t10k-labels-idx1-ubyte"
)

// Magic starts an IDX file of unsigned bytes.
const Magic = "\x00\x00\x08"

// Array is the content of an IDX file.
type Array struct {
	Shape  []int
	Values []byte
}

// Read reads an array, plain or gzipped.
func Read(r io.Reader) (Array, error) {
	content, err := input.Decompress(r)
	if err != nil {
		return Array{}, err
	}
	shape, err := readShape(content)
	if err != nil {
		return Array{}, err
	}
	rows, width, err := input.CheckShape(shape)
	if err != nil {
		return Array{}, err
	}
	values, err := input.ReadFull(content, rows*width)
	if err != nil {
		return Array{}, err
	}
	// Reading on to the end also makes gzip verify its checksum.
	switch _, err := content.ReadByte(); err {
	case io.EOF:
		return Array{Shape: shape, Values: values}, nil
	case nil:
		return Array{}, fmt.Errorf("the file holds more than its header's shape %v", shape)
	default:
		return Array{}, err
	}
}

func readShape(r io.Reader) ([]int, error) {
	var head [4]byte
	if _, err := io.ReadFull(r, head[:]); err != nil || string(head[:3]) != Magic {
		return nil, errors.New("not an IDX file of unsigned bytes")
	}
	sizes := make([]int32, head[3])
	if err := binary.Read(r, binary.BigEndian, sizes); err != nil {
		return nil, fmt.Errorf("reading the IDX header: %w", err)
	}
	shape := make([]int, len(sizes))
	for i, size := range sizes {
		shape[i] = int(size)
	}
	return shape, nil
}

// Bytes returns the array as an uncompressed file.
func (a Array) Bytes() []byte {
	file := append([]byte(Magic), byte(len(a.Shape)))
	for _, size := range a.Shape {
		file = binary.BigEndian.AppendUint32(file, uint32(size))
	}
	return append(file, a.Values...)
}
