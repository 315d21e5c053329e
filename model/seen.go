package model

import (
	"math"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
)

// maxFingerprints take 512 KiB.
const maxFingerprints = 1 << 16

// Remember stores a 64-bit fingerprint of each training row for Seen, in place of any earlier ones.
// Beyond 65,536 distinct rows it keeps the lowest fingerprints, which makes a random sample.
func (m *Model) Remember(train datasets.Rows) {
	if m.fingerprints = nil; batch.HasRows(train) != nil {
		return
	}
	hashes := datasets.RowHashes(train)
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	m.fingerprints = slices.Clone(hashes[:min(len(hashes), maxFingerprints)])
}

// Seen returns how many of the encoded rows equal one that was given to Remember.
//
// The count is exact if there were fewer than 65,536 distinct training rows. Otherwise it is scaled up from
// the rows that fall in the stored sample: it is still 0 if none was trained on, but a few can be missed.
func (m *Model) Seen(rows datasets.Rows) int {
	if len(m.fingerprints) == 0 || batch.HasRows(rows) != nil {
		return 0
	}
	highest := uint64(math.MaxUint64)
	if len(m.fingerprints) == maxFingerprints {
		highest = m.fingerprints[maxFingerprints-1]
	}
	sampled, seen := 0, 0
	for _, hash := range datasets.RowHashes(rows) {
		if hash <= highest {
			sampled++
		}
		if _, found := slices.BinarySearch(m.fingerprints, hash); found {
			seen++
		}
	}
	return seen * rows.Len() / max(sampled, 1)
}
