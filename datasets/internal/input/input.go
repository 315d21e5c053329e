// Package input holds what the file formats share: gzip, lines of text, and the limits on size.
package input

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// Limits on what is read, well above real use.
const (
	MaxRows    = math.MaxInt32
	MaxColumns = 1 << 21
	MaxValues  = min(1<<35, math.MaxInt/8)
	MaxLine    = 1 << 27 // bytes
)

// Decompress returns the content of r, which may be gzipped.
func Decompress(r io.Reader) (content *bufio.Reader, gzipped bool, err error) {
	const bufferSize = 1 << 16
	buffered := bufio.NewReaderSize(r, bufferSize)
	if !HasPrefix(buffered, "\x1f\x8b") {
		return buffered, false, nil
	}
	unpacked, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, true, fmt.Errorf("the gzip header is corrupt or cut short: %w", err)
	}
	return bufio.NewReaderSize(unpacked, bufferSize), true, nil
}

// HasPrefix reports whether the next bytes of r are prefix, without consuming them.
func HasPrefix(r *bufio.Reader, prefix string) bool {
	head, _ := r.Peek(len(prefix)) // an error comes back with the next read
	return bytes.Equal(head, []byte(prefix))
}

// CheckShape returns the number of rows and of values in a row of an array, if they are within
// the limits.
func CheckShape(shape []int) (rows, width int, err error) {
	if len(shape) == 0 {
		return 0, 0, errors.New("the array is a single value, not rows")
	}
	rows, width = shape[0], 1
	for _, size := range shape[1:] {
		if size < 1 || size > MaxColumns/width {
			return 0, 0, fmt.Errorf("shape %v: a row must have 1 to %d values", shape, MaxColumns)
		}
		width *= size
	}
	if rows < 0 || rows > MaxRows || rows > MaxValues/width {
		return 0, 0, fmt.Errorf("shape %v is past the limit of %d rows and %d values", shape, MaxRows, MaxValues)
	}
	return rows, width, nil
}

// ReadFull reads the size bytes that a header promised. Past the first 64 MiB it takes memory
// only as bytes arrive, since a compressed file does not say how much it holds.
func ReadFull(r io.Reader, size int) ([]byte, error) {
	var data []byte
	for len(data) < size {
		step := min(size-len(data), max(len(data), 1<<26))
		data = slices.Grow(data, step)
		n, err := io.ReadFull(r, data[len(data):][:step])
		data = data[:len(data)+n]
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}
