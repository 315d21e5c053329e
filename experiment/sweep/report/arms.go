package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbn/dbn/experiment/sweep"
)

// rowKeys change the rows or the labels that a model is judged on.
var rowKeys = []string{"data", "test", "label", "labels", "split_seed", "test_share", "validation"}

// featureKeys change the values that are modelled, and so the units of reconstruction error and likelihood.
var featureKeys = []string{"binarize", "categorical", "data", "ignore", "label", "scaling", "use"}

func compareWithFirst(rows []*Row) {
	rows = finished(rows)
	for i := 1; i < len(rows); i++ {
		rows[i].Difference = rows[i].less(rows[0])
	}
}

func (r *Report) compareArms() error {
	for i, key := range r.by {
		if slices.Contains(r.by[:i], key) {
			return fmt.Errorf("cannot compare by %q twice; remove one", key)
		}
		if !slices.Contains(r.keys(), key) {
			return fmt.Errorf("cannot compare by %q: the keys of the grid are %q", key, r.keys())
		}
	}
	for _, arm := range group(finished(r.Rows), agreeOn(r.by)) {
		best, err := bestOf(arm)
		if err != nil {
			return fmt.Errorf("cannot choose the best setting for %v: %w", arm[0].only(r.by), err)
		}
		best.Best = true
	}
	for _, rivals := range group(r.winners(), agreeOn(r.by[1:])) {
		compareWithFirst(rivals)
	}
	return nil
}

func bestOf(arm []*Row) (*Row, error) {
	if len(arm) == 1 {
		return arm[0], nil
	}
	for _, row := range arm {
		switch {
		case row.Validation.Count == 0:
			return nil, fmt.Errorf("%v has no validation error, and test error must not choose; "+
				"run the sweep with validation above 0", row.Setting)
		case row.measure.name != arm[0].measure.name:
			return nil, fmt.Errorf("some are judged by %s and some by %s; add the key that tells them apart to --by",
				arm[0].Figure, row.Figure)
		}
	}
	return slices.MinFunc(arm, byValidation), nil
}

// winners returns the best setting of each arm that has a result, in the order of the arms.
func (r *Report) winners() (rows []*Row) {
	for _, arm := range group(r.Rows, agreeOn(r.by)) {
		if i := slices.IndexFunc(arm, func(row *Row) bool { return row.Best }); i >= 0 {
			rows = append(rows, arm[i])
		}
	}
	return rows
}

func agreeOn(keys []string) func(*Row) string {
	return func(row *Row) string { return row.only(keys).String() }
}

// only returns the row's choices for some keys.
func (row *Row) only(keys []string) sweep.Setting {
	return slices.DeleteFunc(slices.Clone(row.Setting), func(c sweep.Choice) bool { return !slices.Contains(keys, c.Key) })
}

// armWarnings says where a choice within an arm is not one of tuning.
func (r *Report) armWarnings() (warnings []string) {
	for _, key := range r.keys() {
		if r.varies(key) && slices.Contains(rowKeys, key) && !slices.Contains(r.by, key) {
			warnings = append(warnings, fmt.Sprintf("Warning: %s changes the data within an arm, so its settings are not judged alike; try --by %s,%[1]s.",
				key, strings.Join(r.by, ",")))
		}
	}
	return warnings
}

// settingWarnings says where the table of settings invites a comparison that does not hold.
func (r *Report) settingWarnings() (warnings []string) {
	rows := finished(r.Rows)
	unvalidated := func(row *Row) bool { return row.Validation.Count == 0 && row.measure.part == "test" }
	if len(rows) > 1 && slices.ContainsFunc(rows, unvalidated) {
		warnings = append(warnings, "Warning: not every setting has validation rows, and one picked by its test figure "+
			"will look better than it is; to pick one, run the sweep with validation above 0.")
	}
	reconstructs := slices.ContainsFunc(rows, func(row *Row) bool { return row.measure.name == reconstruction || row.measure.name == surprise })
	for _, key := range featureKeys {
		if reconstructs && r.varies(key) {
			warnings = append(warnings, fmt.Sprintf("Warning: %s changes what is modelled, so the figures do not compare across its values.", key))
		}
	}
	return warnings
}

func (r *Report) varies(key string) bool { return len(group(r.Rows, agreeOn([]string{key}))) > 1 }
