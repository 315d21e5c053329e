package datasets

import (
	"fmt"
	"math"
)

// digest is a 64-bit hash that takes a word at a time and is the same on every platform.
// Each step is invertible, so changing one word always changes the result.
type digest uint64

func (d *digest) add(word uint64) {
	const golden = 0x9e3779b97f4a7c15
	h := (uint64(*d) ^ word + golden) * 0xbf58476d1ce4e5b9
	*d = digest(h ^ h>>29)
}

func (d *digest) addText(text string) {
	d.add(uint64(len(text)))
	for i := range len(text) {
		d.add(uint64(text[i]))
	}
}

func (d *digest) addRows(rows Rows) {
	d.add(uint64(rows.Len()))
	d.add(uint64(rows.Width()))
	eachRow(rows, func(values []float32) { d.add(hashRow(values)) })
}

// RowHashes returns a fingerprint of each row's values. Under one schema a row has the same one in
// whatever file, place or column order it comes, which tells training rows from new ones.
func RowHashes(rows Rows) []uint64 {
	hashes := make([]uint64, 0, rows.Len())
	eachRow(rows, func(values []float32) { hashes = append(hashes, hashRow(values)) })
	return hashes
}

func hashRow(values []float32) uint64 {
	var d digest
	for ; len(values) >= 2; values = values[2:] {
		d.add(uint64(math.Float32bits(values[0]))<<32 | uint64(math.Float32bits(values[1])))
	}
	for _, v := range values {
		d.add(uint64(math.Float32bits(v)))
	}
	return uint64(d)
}

func (d digest) String() string { return fmt.Sprintf("%016x", uint64(d)) }
