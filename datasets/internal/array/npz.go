package array

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// NPZMagic starts a .npz file, which is a zip archive.
const NPZMagic = "PK\x03\x04"

// The usual names of arrays, in lower case.
var (
	featureNames = []string{"x", "data", "features", "images", "inputs", "arr_0"}
	labelNames   = []string{"y", "labels", "label", "target", "targets", "arr_1"}
)

// archive is the arrays of a .npz file, by their names in lower case.
type archive map[string]*zip.File

// NPZ finds the rows and labels of an archive, and those of its test part if it has one.
// If label names one of its arrays, that holds the labels, and used is true.
func NPZ(r io.ReaderAt, size int64, label string) (train, test *Reader, used bool, err error) {
	zipped, err := zip.NewReader(r, size)
	if err != nil {
		return nil, nil, false, fmt.Errorf("the archive is corrupt or cut short: %w", err)
	}
	arrays := archive{}
	for _, file := range zipped.File {
		if name, ok := strings.CutSuffix(strings.ToLower(file.Name), ".npy"); ok {
			arrays[name] = file
		}
	}
	if len(arrays) == 0 {
		return nil, nil, false, errors.New("the archive holds no NumPy arrays: unpack it, or save a spreadsheet as CSV")
	}
	if arrays["indptr"] != nil || arrays["format"] != nil && arrays["shape"] != nil {
		return nil, nil, false, errors.New("the archive is a SciPy sparse matrix: save it with sklearn.datasets.dump_svmlight_file")
	}
	all := slices.Sorted(maps.Keys(arrays))

	labels := arrays.take(strings.ToLower(label))
	used = labels != nil
	features := arrays.take(append(inPart("train", featureNames), featureNames...)...)
	if labels == nil {
		labels = arrays.take(append(inPart("train", labelNames), labelNames...)...)
	}
	if features == nil && len(arrays) == 1 {
		features = arrays.take(all...)
	}
	if features == nil {
		return nil, nil, false, fmt.Errorf("cannot tell which of the arrays %s holds the rows: call it x and the labels y, or name the labels with --label", strings.Join(all, ", "))
	}
	if train, err = openPair(features, labels); err != nil {
		return nil, nil, false, err
	}
	if features := arrays.take(inPart("test", featureNames)...); features != nil {
		test, err = openPair(features, arrays.take(inPart("test", labelNames)...))
	}
	if len(arrays) > 0 {
		train.notes = []string{"these arrays are not read: " + strings.Join(slices.Sorted(maps.Keys(arrays)), ", ")}
	}
	return train, test, used, err
}

// inPart returns names such as x_train and train_x.
func inPart(part string, names []string) (joined []string) {
	for _, name := range names {
		joined = append(joined, name+"_"+part, part+"_"+name, name+part, part+name)
	}
	return joined
}

// take removes and returns the first of the named arrays that there is.
func (a archive) take(names ...string) *zip.File {
	for _, name := range names {
		if file := a[name]; file != nil {
			delete(a, name)
			return file
		}
	}
	return nil
}

func openPair(features, labels *zip.File) (*Reader, error) {
	x, err := openMember(features)
	if err != nil {
		return nil, err
	}
	var y *Array
	if labels != nil {
		if y, err = openMember(labels); err != nil {
			return nil, err
		}
	}
	return NewReader(x, y)
}

func openMember(file *zip.File) (*Array, error) {
	content, err := file.Open() // holds nothing that needs closing
	if err != nil {
		return nil, inFile(file.Name, err)
	}
	a, err := NPY(bufio.NewReader(content), int64(file.UncompressedSize64))
	if err != nil {
		return nil, inFile(file.Name, err)
	}
	a.name = file.Name
	return a, nil
}
