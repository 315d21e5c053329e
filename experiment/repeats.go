package experiment

import (
	"math"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/model"
)

// This file keeps training rows from being passed off as test rows.

// memory tells the rows that a model learns from.
type memory struct {
	model *model.Model
	// repeats is the share of honest test rows that equal a training row, as some do where features take few values.
	repeats float64
	note    func(format string, values ...any)
}

// screenTest holds the rows of --test to the rules of Evaluate. Rows that came with the data are all kept.
func (j *job) screenTest() {
	learned := learnedFrom{j.train, j.validation}
	j.model.Remember(learned)
	if j.test == nil {
		return
	}
	m := memory{model: j.model, note: j.note}
	if j.recipe.has("test") {
		m.repeats = repeatedShare(learned)
		if j.part, j.test = m.withoutSeenRows(j.test); j.part == trainPart {
			j.test = nil
		}
	} else {
		j.part, m.repeats = testPart, float64(m.tellRepeats(j.test))/float64(j.test.Len())
	}
	if j.split.Repeats = m.repeats; j.part == testPart {
		j.split.TestHash = j.test.Hash()
	}
}

// repeatedShare is the share of rows that equal another. It estimates the chance that a new row does.
func repeatedShare(rows datasets.Rows) float64 {
	hashes, repeated := datasets.RowHashes(rows), 0
	slices.Sort(hashes)
	for i, hash := range hashes {
		if i > 0 && hashes[i-1] == hash || i+1 < len(hashes) && hashes[i+1] == hash {
			repeated++
		}
	}
	return float64(repeated) / float64(len(hashes))
}

// tellRepeats counts the honest test rows that equal a training row.
func (m memory) tellRepeats(test datasets.Rows) int {
	seen := m.model.Seen(test)
	if seen > 0 {
		m.note("%d of the %d test rows equal a training row, since the data repeats rows; they are kept, and may flatter the figures", seen, test.Len())
	}
	return seen
}

// withoutSeenRows returns the rows to judge, and what they are to the model.
func (m memory) withoutSeenRows(set *datasets.Set) (part string, _ *datasets.Set) {
	seen, tooMany := m.seenTooOften(set)
	if !tooMany {
		m.tellRepeats(set)
		return testPart, set
	}
	var unseen []int
	row := datasets.NewMatrix(1, set.Width())
	for i := range set.Len() {
		if set.Read(row.Values, i); m.model.Seen(row) == 0 {
			unseen = append(unseen, i)
		}
	}
	switch {
	case len(unseen) == 0:
		m.note("all the rows to be judged are training rows, so the figures are not those of a test")
		return trainPart, set
	case set.Len()-len(unseen) < seen: // the model remembers only a sample of its rows
		m.note("about %d of the %d rows to be judged are training rows, so the figures are not those of a test", seen, set.Len())
		return mixedPart, set
	}
	m.note("%d of the rows to be judged are training rows, so only the other %d count", seen, len(unseen))
	return testPart, set.Subset(unseen)
}

// seenTooOften counts the rows that the model learns from, and says whether chance fails to explain them.
func (m memory) seenTooOften(rows datasets.Rows) (seen int, tooMany bool) {
	seen, expected := m.model.Seen(rows), m.repeats*float64(rows.Len())
	return seen, seen == rows.Len() || float64(seen) > expected+3*math.Sqrt(expected*(1-m.repeats))
}
