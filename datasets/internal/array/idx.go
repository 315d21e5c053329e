package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"

	"github.com/dbn/dbn/datasets/internal/input"
)

// IDXMagic starts an IDX file of unsigned bytes, the format in which MNIST is published.
const IDXMagic = "\x00\x00\x08"

// The four files of MNIST. Each may also end in ".gz".
const (
	TrainImages = "train-images-idx3-ubyte"
	TrainLabels = "train-labels-idx1-ubyte"
	TestImages  = "t10k-images-idx3-ubyte"
	TestLabels  = "t10k-labels-idx1-ubyte"
)

// idxName also matches the names in Kaggle's copy of MNIST and in EMNIST.
var idxName = regexp.MustCompile(`^(?:[^.].*[-_])?(train|t10k|test)-(images|labels)[-.]idx\d-ubyte(?:\.gz)?$`)

// IDX reads the header of an IDX file of the given size, which is negative if unknown.
func IDX(r io.Reader, size int64) (*Array, error) {
	var head [4]byte
	if _, err := io.ReadFull(r, head[:]); err != nil || string(head[:3]) != IDXMagic {
		return nil, errors.New("not an IDX file of unsigned bytes")
	}
	lengths := make([]int32, head[3])
	if err := binary.Read(r, binary.BigEndian, lengths); err != nil {
		return nil, errors.New("the IDX header is cut short; copy the file again")
	}
	shape := make([]int, len(lengths))
	for i, length := range lengths {
		shape[i] = int(length)
	}
	return newArray(r, shape, byteElement, size-int64(4+4*len(shape)))
}

// IDXFiles returns the IDX files of a folder by what they hold, such as "train-images".
func IDXFiles(folder fs.FS) (map[string]string, error) {
	entries, err := fs.ReadDir(folder, ".")
	files := map[string]string{}
	for _, entry := range entries {
		match := idxName.FindStringSubmatch(entry.Name())
		if match == nil || entry.IsDir() {
			continue
		}
		role := strings.Replace(match[1], "t10k", "test", 1) + "-" + match[2]
		if files[role] == "" {
			files[role] = entry.Name()
		} else if entry.Name() != files[role]+".gz" {
			return nil, fmt.Errorf("%s and %s hold the same part: keep each set in a folder of its own", files[role], entry.Name())
		}
	}
	return files, err
}

// IDXPart reads the "train" or "test" part of the files that IDXFiles found.
func IDXPart(files map[string]string, part string, open func(name string) (io.Reader, error)) (*Reader, error) {
	var arrays []*Array
	for _, role := range []string{part + "-images", part + "-labels"} {
		name := files[role]
		if name == "" {
			return nil, fmt.Errorf("the %s file is missing: the folder needs %s, %s, %s and %s, plain or gzipped", role, TrainImages, TrainLabels, TestImages, TestLabels)
		}
		file, err := open(name)
		if err != nil {
			return nil, err
		}
		content, _, err := input.Decompress(file)
		if err != nil {
			return nil, inFile(name, err)
		}
		a, err := IDX(content, -1)
		if err != nil {
			return nil, inFile(name, err)
		}
		a.name = name
		arrays = append(arrays, a)
	}
	reader, err := NewReader(arrays[0], arrays[1])
	if err != nil {
		return nil, err
	}
	reader.classes = true
	return reader, nil
}
