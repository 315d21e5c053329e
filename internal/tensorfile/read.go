package tensorfile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/nlpodyssey/safetensors"
	"gorgonia.org/tensor"
)

// Read returns what Write saved. It refuses a file that is truncated or fails its checksum, and allocates
// nothing on the word of a header alone.
func Read(path string) (map[string]*tensor.Dense, map[string]string, error) {
	return ReadIf(path, func(map[string]string) error { return nil })
}

// ReadIf is Read for a file whose metadata is accepted. That is asked before the tensors are read or the
// checksum tested, so that a file of another kind or version is not called corrupt.
func ReadIf(path string, accept func(metadata map[string]string) error) (map[string]*tensor.Dense, map[string]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	tensors, metadata, err := decode(file, uint64(info.Size()), accept)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return tensors, metadata, nil
}

func decode(file io.ReaderAt, size uint64, accept func(map[string]string) error) (map[string]*tensor.Dense, map[string]string, error) {
	header, start, err := readHeader(file, size)
	if err != nil {
		return nil, nil, err
	}
	metadata := header.Metadata()
	if err := accept(metadata); err != nil {
		return nil, nil, err
	}
	if err := checkPromise(header, size-start); err != nil {
		return nil, nil, err
	}
	data := make([]byte, size)
	if _, err := file.ReadAt(data, 0); err != nil {
		return nil, nil, err
	}
	contents, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, nil, corrupt(err)
	}

	views := map[string]safetensors.TensorView{}
	for _, named := range contents.Tensors() {
		views[named.Name] = named.TensorView
	}
	stated := metadata[checksumKey]
	if delete(metadata, checksumKey); stated != checksum(views, metadata) {
		return nil, nil, corrupt(errors.New("its checksum does not match"))
	}
	tensors := map[string]*tensor.Dense{}
	for name, view := range views {
		if tensors[name] = tensorOf(view); tensors[name] == nil {
			return nil, nil, corrupt(fmt.Errorf("tensor %.60q has a type or shape that is never saved", name))
		}
	}
	return tensors, metadata, nil
}

// readHeader also returns where the tensors start.
func readHeader(file io.ReaderAt, size uint64) (header safetensors.Metadata, start uint64, err error) {
	var first [lengthBytes + 1]byte
	if size < uint64(len(first)) {
		return header, 0, fmt.Errorf("the file is truncated: it has only %d bytes; copy or save it again", size)
	}
	if _, err := file.ReadAt(first[:], 0); err != nil {
		return header, 0, err
	}
	if first[lengthBytes] != '{' {
		return header, 0, errors.New("it is not a safetensors file, or its header is corrupt")
	}
	length := binary.LittleEndian.Uint64(first[:])
	if length > size-lengthBytes {
		return header, 0, truncated("header", length, size-lengthBytes)
	}
	if err := checkLimits(length, size); err != nil {
		return header, 0, err
	}
	text := make([]byte, length)
	if _, err := file.ReadAt(text, lengthBytes); err != nil {
		return header, 0, err
	}
	if err := json.Unmarshal(text, &header); err != nil {
		return header, 0, corrupt(err)
	}
	return header, lengthBytes + length, nil
}

func checkPromise(header safetensors.Metadata, held uint64) error {
	promised := uint64(0)
	for _, info := range header.Tensors() {
		promised = max(promised, info.DataOffsets[1])
	}
	switch {
	case promised > held:
		return truncated("tensors", promised, held)
	case promised < held:
		return corrupt(fmt.Errorf("%d bytes follow its last tensor", held-promised))
	}
	return nil
}

// tensorOf returns nil for a view that Write cannot have made.
func tensorOf(view safetensors.TensorView) *tensor.Dense {
	if len(view.Shape()) < 1 || len(view.Shape()) > maxAxes || slices.Contains(view.Shape(), 0) {
		return nil
	}
	var shape []int
	for _, size := range view.Shape() {
		shape = append(shape, int(size))
	}
	for dtype, saved := range dtypes {
		if saved == view.DType() {
			t := tensor.New(tensor.Of(dtype), tensor.WithShape(shape...))
			copy(t.Raw, view.Data())
			return t
		}
	}
	return nil
}

func truncated(part string, promised, held uint64) error {
	return fmt.Errorf("the file is truncated or corrupt: it promises %d bytes of %s, but holds %d; copy or save it again", promised, part, held)
}

func corrupt(cause error) error {
	return fmt.Errorf("the file is corrupt: %.200s; copy or save it again", cause)
}
