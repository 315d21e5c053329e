package datasets

import (
	"fmt"
	"slices"
)

// Unlabelled marks a row that has no class.
const Unlabelled = -1

// Set is rows as a net sees them, with what should be predicted from each.
type Set struct {
	Rows

	// Labels holds each row's index into Classes, or Unlabelled. It is nil if there are no classes.
	Labels  []int
	Classes []string

	// Targets holds each row's regression targets; a row with a NaN is unlabelled.
	// It is nil if there are no targets.
	Targets Rows

	// Schema says how the rows were encoded from the user's columns. If it is nil, they are as given.
	Schema *Schema
}

// Subset returns the given rows, in that order, as a view: the features are not copied.
// Like a slice index, each must be less than Len.
func (s *Set) Subset(rows []int) *Set {
	part := *s
	part.Rows = newSubset(s.Rows, rows)
	if s.Labels != nil {
		part.Labels = pick(s.Labels, rows)
	}
	if s.Targets != nil {
		part.Targets = newSubset(s.Targets, rows)
	}
	return &part
}

// Split holds out a share of the labelled rows, the same share of each class, or of all rows if
// none has a label. Every class keeps a row in rest. Both parts are views, in the order of the
// set, and depend only on the labels and the seed.
func (s *Set) Split(share float64, seed uint64) (rest, held *Set) {
	restRows, heldRows := split(s.strata(), share, seed)
	return s.Subset(restRows), s.Subset(heldRows)
}

// Labelled returns a view of the rows that have a class or targets.
func (s *Set) Labelled() *Set {
	var rows []int
	for row, stratum := range s.strata() {
		if stratum != Unlabelled {
			rows = append(rows, row)
		}
	}
	return s.Subset(rows)
}

// KeepLabels returns all the rows with only n of their labels, drawn evenly by class.
// With one seed, a larger n keeps the labels that a smaller one does.
func (s *Set) KeepLabels(n int, seed uint64) (*Set, error) {
	groups := shuffledGroups(s.strata(), seed)
	if labelled := totalLen(groups); n > labelled {
		return nil, fmt.Errorf("cannot keep %d labels: only %d rows have one", n, labelled)
	}
	if least := max(len(groups), 1); n < least {
		return nil, fmt.Errorf("cannot keep %d labels: at least %d are needed, one for each class", n, least)
	}
	kept := make([]bool, s.Len())
	for turn := 0; n > 0; turn++ {
		for _, group := range groups {
			if turn < len(group) && n > 0 {
				kept[group[turn]] = true
				n--
			}
		}
	}

	few := *s
	few.Labels = slices.Clone(s.Labels)
	for row := range few.Labels {
		if !kept[row] {
			few.Labels[row] = Unlabelled
		}
	}
	if s.Targets != nil {
		few.Targets = maskedTargets{s.Targets, kept}
	}
	return &few, nil
}

// maskedTargets reads as NaN in the rows that are not kept.
type maskedTargets struct {
	Rows
	kept []bool
}

func (m maskedTargets) Read(dst []float32, row int) {
	if m.kept[row] {
		m.Rows.Read(dst, row)
		return
	}
	for i := range m.Width() {
		dst[i] = nan
	}
}

// strata returns each row's class, 0 for a row with targets, or Unlabelled.
func (s *Set) strata() []int {
	if s.Labels != nil {
		return s.Labels
	}
	if s.Targets == nil {
		return slices.Repeat([]int{Unlabelled}, s.Len())
	}
	strata := make([]int, 0, s.Len())
	eachRow(s.Targets, func(targets []float32) {
		if slices.ContainsFunc(targets, isNaN) {
			strata = append(strata, Unlabelled)
		} else {
			strata = append(strata, 0)
		}
	})
	return strata
}

func isNaN(v float32) bool { return v != v }

// Hash identifies the set's values, labels and targets, however they are stored. It detects
// changed data; it is not a defence against forgery.
func (s *Set) Hash() string {
	var d digest
	d.addRows(s.Rows)
	for _, label := range s.Labels {
		d.add(uint64(label))
	}
	for _, class := range s.Classes {
		d.addText(class)
	}
	if s.Targets != nil {
		d.addRows(s.Targets)
	}
	return d.String()
}

// String describes the set in one line.
func (s *Set) String() string {
	if s == nil || s.Rows == nil {
		return "empty set"
	}
	text := count(s.Len(), "row") + " × " + count(s.Width(), "feature")
	switch {
	case s.Labels != nil:
		text += ", " + count(len(s.Classes), "class")
	case s.Targets != nil:
		text += ", " + count(s.Targets.Width(), "target")
	default:
		return text + ", no labels"
	}
	if labelled := s.Labelled().Len(); labelled < s.Len() {
		text += fmt.Sprintf(", %d labelled", labelled)
	}
	return text
}
