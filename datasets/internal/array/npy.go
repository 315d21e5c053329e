package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// NPYMagic starts a .npy file.
const NPYMagic = "\x93NUMPY"

// The header is a Python dictionary. It is parsed here because npyio refuses the headers of
// Python 2 and of version 3, panics on corrupt ones, and has no way to read part of an array.
var (
	descrEntry = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([^'"]*)['"]`)
	orderEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\dL,\s]*)\)`)

	errCorruptHeader = errors.New("the .npy header is corrupt or cut short; copy or save the file again")
)

// NPY reads the header of a .npy file of the given size, which is negative if unknown.
func NPY(r io.Reader, size int64) (*Array, error) {
	header, headerSize, err := readNPYHeader(r)
	if err != nil {
		return nil, err
	}
	descr, order, sizes := descrEntry.FindStringSubmatch(header), orderEntry.FindStringSubmatch(header), shapeEntry.FindStringSubmatch(header)
	if descr == nil && strings.Contains(header, "[(") {
		return nil, errors.New("the array has named fields: save it as a plain array, or as CSV")
	}
	if descr == nil || order == nil || sizes == nil {
		return nil, errCorruptHeader
	}
	element, err := parseElement(descr[1])
	if err != nil {
		return nil, err
	}
	var shape []int
	for _, text := range strings.Fields(strings.NewReplacer(",", " ", "L", " ").Replace(sizes[1])) {
		length, err := strconv.Atoi(text)
		if err != nil {
			return nil, errCorruptHeader
		}
		shape = append(shape, length)
	}
	a, err := newArray(r, shape, element, size-int64(headerSize))
	if err != nil {
		return nil, err
	}
	a.fortran = order[1] == "True" && a.width > 1
	return a, nil
}

// readNPYHeader returns the header's dictionary, and the number of bytes before the data.
func readNPYHeader(r io.Reader) (header string, size int, err error) {
	const longest = 1 << 16
	start := make([]byte, len(NPYMagic)+2)
	if _, err := io.ReadFull(r, start); err != nil || !strings.HasPrefix(string(start), NPYMagic) {
		return "", 0, errCorruptHeader
	}
	var length [4]byte
	lengthSize := 4
	switch version := start[len(NPYMagic)]; version {
	case 1:
		lengthSize = 2
	case 2, 3:
	default:
		return "", 0, fmt.Errorf("the .npy format is version %d, and only 1 to 3 can be read", version)
	}
	if _, err := io.ReadFull(r, length[:lengthSize]); err != nil || binary.LittleEndian.Uint32(length[:]) > longest {
		return "", 0, errCorruptHeader
	}
	text := make([]byte, binary.LittleEndian.Uint32(length[:]))
	if _, err := io.ReadFull(r, text); err != nil {
		return "", 0, errCorruptHeader
	}
	return string(text), len(start) + lengthSize + len(text), nil
}

// NPYHeader returns the header of a matrix. Its length is fixed, so it can be written again
// once the number of rows is known.
func NPYHeader(descr string, rows, columns int) []byte {
	const length = 128 - len(NPYMagic) - 4
	dictionary := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d), }", descr, rows, columns)
	header := append([]byte(NPYMagic), 1, 0, byte(length), 0)
	return fmt.Appendf(header, "%-*s\n", length-1, dictionary)
}
