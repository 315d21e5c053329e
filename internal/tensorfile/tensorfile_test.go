package tensorfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gorgonia.org/tensor"
)

var (
	someMetadata = map[string]string{"note": "<é>\n"}
	someTensors  = map[string]*tensor.Dense{
		"weights": tensor.New(tensor.WithShape(2, 3), tensor.WithBacking([]float32{1, 2, 3, 4, 5, 6})),
		"single":  tensor.New(tensor.WithShape(1), tensor.WithBacking([]float64{0.1})),
		"column":  tensor.New(tensor.WithShape(2, 1), tensor.WithBacking([]uint64{1 << 63, 2})),
	}
)

func someFile(t testing.TB) []byte {
	data, err := encode(someTensors, someMetadata)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decodeBytes(data []byte) (map[string]*tensor.Dense, map[string]string, error) {
	return decode(bytes.NewReader(data), uint64(len(data)), func(map[string]string) error { return nil })
}

func sameTensor(a, b *tensor.Dense) bool {
	return a.Dtype() == b.Dtype() && slices.Equal(a.Shape(), b.Shape()) && bytes.Equal(a.Raw, b.Raw)
}

func TestRoundTrip(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := Write(path, someTensors, someMetadata); err != nil {
		t.Fatal(err)
	}
	tensors, metadata, err := Read(path)
	if err != nil || !maps.EqualFunc(tensors, someTensors, sameTensor) || !maps.Equal(metadata, someMetadata) {
		t.Errorf("got %v, %v, %v", tensors, metadata, err)
	}
	refusal := errors.New("not mine")
	if _, _, err := ReadIf(path, func(map[string]string) error { return refusal }); !errors.Is(err, refusal) {
		t.Errorf("got %v, want the refusal", err)
	}
}

func TestWhatCannotComeBackIsNotWritten(t *testing.T) {
	transposed := someTensors["weights"].Clone().(*tensor.Dense)
	if err := transposed.T(); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "file")
	for name, err := range map[string]error{
		"nil":        Write(path, map[string]*tensor.Dense{"t": nil}, nil),
		"transposed": Write(path, map[string]*tensor.Dense{"t": transposed}, nil),
		"booleans":   Write(path, map[string]*tensor.Dense{"t": tensor.New(tensor.WithBacking([]bool{true, false}))}, nil),
		"Latin-1":    Write(path, nil, map[string]string{"note": "\xe9"}),
		"reserved":   Write(path, nil, map[string]string{checksumKey: "0"}),
	} {
		if _, absent := os.Stat(path); err == nil || absent == nil {
			t.Errorf("%s was written", name)
		}
	}
}

func TestEveryFlippedByteAndTruncationIsCaught(t *testing.T) {
	whole := someFile(t)
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1 << (i % 8)
		if _, _, err := decodeBytes(flipped); err == nil {
			t.Errorf("flipping byte %d went unnoticed", i)
		}
		if _, _, err := decodeBytes(whole[:i]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("the first %d bytes gave %v", i, err)
		}
	}
}

func TestPromisesCostNoMemory(t *testing.T) {
	withHeader := func(length uint64, header string) []byte {
		return append(binary.LittleEndian.AppendUint64(nil, length), header...)
	}
	const huge = `{"t":{"dtype":"F32","shape":[1000000000],"data_offsets":[0,4000000000]}}`
	for want, file := range map[string]struct {
		start []byte
		size  uint64
	}{
		"promises 4000000000 bytes of tensors": {withHeader(uint64(len(huge)), huge), 1 << 30},
		"promises 90000000 bytes of header":    {withHeader(90_000_000, "{}"), 10},
		"limit of 100000000":                   {withHeader(1<<29, "{}"), 1 << 30},
		"limit of 16 GiB":                      {withHeader(2, "{}"), 1 << 40},
		"not a safetensors file":               {[]byte("a,b,c\n1,2,3\n"), 12},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := decode(bytes.NewReader(file.start), file.size, func(map[string]string) error { return nil })
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), want) || used > 1<<20 {
			t.Errorf("got %v after taking %d bytes, want %q", err, used, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(someFile(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		tensors, metadata, err := decodeBytes(data)
		if err != nil {
			return
		}
		if _, err := encode(tensors, metadata); err != nil {
			t.Errorf("what was read cannot be written: %v", err)
		}
	})
}
