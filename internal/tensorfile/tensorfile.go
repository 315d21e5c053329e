// Package tensorfile keeps named tensors and text in one safetensors file, with a checksum.
package tensorfile

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/moby/sys/atomicwriter"
	"github.com/nlpodyssey/safetensors"
	"gorgonia.org/tensor"
)

const (
	lengthBytes    = 8           // a file starts with the length of its header
	maxHeaderBytes = 100_000_000 // as in every safetensors reader
	maxFileBytes   = 16 << 30
	maxAxes        = 8

	checksumKey = "checksum"
)

// dtypes are the element types that a file may hold. Elements are copied as they lie in memory, which is
// the format's byte order on every little-endian processor.
var dtypes = map[tensor.Dtype]safetensors.DType{
	tensor.Float32: safetensors.F32, tensor.Float64: safetensors.F64,
	tensor.Int64: safetensors.I64, tensor.Uint64: safetensors.U64, tensor.Uint8: safetensors.U8,
}

// Write saves tensors and metadata atomically. The same contents give the same bytes.
// The metadata key "checksum" is the file's own.
func Write(path string, tensors map[string]*tensor.Dense, metadata map[string]string) error {
	data, err := encode(tensors, metadata)
	if err == nil {
		err = atomicwriter.WriteFile(path, data, 0o644)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func encode(tensors map[string]*tensor.Dense, metadata map[string]string) (data []byte, err error) {
	views := map[string]safetensors.TensorView{}
	for name, t := range tensors {
		if views[name], err = viewOf(t); err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
	}
	signed := map[string]string{checksumKey: checksum(views, metadata)}
	for key, text := range metadata {
		if key == checksumKey || !utf8.ValidString(key) || !utf8.ValidString(text) {
			return nil, fmt.Errorf("metadata %q is reserved, or is not valid UTF-8", key)
		}
		signed[key] = text
	}
	if data, err = safetensors.Serialize(views, signed); err != nil {
		return nil, err
	}
	return data, checkLimits(binary.LittleEndian.Uint64(data), uint64(len(data)))
}

func viewOf(t *tensor.Dense) (safetensors.TensorView, error) {
	if t == nil || t.RequiresIterator() || !t.DataOrder().IsRowMajor() || t.Dims() < 1 || t.Dims() > maxAxes || t.Size() < 1 {
		return safetensors.TensorView{}, fmt.Errorf("it must be contiguous and not empty, with 1 to %d axes", maxAxes)
	}
	dtype, ok := dtypes[t.Dtype()]
	if !ok {
		return safetensors.TensorView{}, fmt.Errorf("elements of type %v cannot be saved", t.Dtype())
	}
	var shape []uint64
	for _, size := range t.Shape() {
		shape = append(shape, uint64(size))
	}
	return safetensors.NewTensorView(dtype, shape, t.Raw)
}

func checkLimits(header, file uint64) error {
	switch {
	case header > maxHeaderBytes:
		return fmt.Errorf("a header of %d bytes passes the limit of %d", header, maxHeaderBytes)
	case file > maxFileBytes:
		return fmt.Errorf("a file of %d bytes passes the limit of %d GiB", file, maxFileBytes>>30)
	}
	return nil
}

// checksum covers all that a file means, and not how its header is laid out.
func checksum(views map[string]safetensors.TensorView, metadata map[string]string) string {
	sum := uint32(0)
	add := func(field []byte) {
		sum = crc32.Update(sum, crc32.IEEETable, binary.LittleEndian.AppendUint64(nil, uint64(len(field))))
		sum = crc32.Update(sum, crc32.IEEETable, field)
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		add([]byte(key))
		add([]byte(metadata[key]))
	}
	for _, name := range slices.Sorted(maps.Keys(views)) {
		view := views[name]
		add([]byte(name))
		add(fmt.Appendf(nil, "%s %d", view.DType(), view.Shape()))
		add(view.Data())
	}
	return fmt.Sprintf("%08x", sum)
}
