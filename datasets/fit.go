package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// FitSettings overrides what Fit would choose. The zero value works.
type FitSettings struct {
	// Scaling is the rule for numbers. The default is to judge by the data.
	Scaling Scaling
	// Threshold cuts the scaled numbers at 0.5.
	Threshold bool
	// Use is columns to learn from, though they look like an ID or a label.
	Use []string
	// Categorical is columns to take as categories, though they hold numbers. In them, a word such
	// as NA is a category too, not a missing cell.
	Categorical []string
}

// Fit learns from training rows how to encode their columns. The notes tell a user of each
// automatic choice, with the setting that overrides it, and of the cells that will be filled.
func Fit(train *Table, settings FitSettings) (schema *Schema, notes []string, err error) {
	if train == nil || train.Len() == 0 {
		return nil, nil, errors.New("there are no rows to train on")
	}
	if err := checkChoice("scaling", &settings.Scaling, scalings...); err != nil {
		return nil, nil, err
	}
	f := &fitter{Table: train, settings: settings, schema: &Schema{Named: train.grid.Named}, said: slices.Clone(train.notes)}
	if err := f.fit(); err != nil {
		return nil, nil, inSource(train.source, err)
	}
	return f.schema, f.said, nil
}

// fitter is the state of one call of Fit. Its schema has a column for each of the table's.
type fitter struct {
	*Table
	settings FitSettings
	schema   *Schema
	profile  []profile
	density  float64
	said     []string

	used, categorical []int // the columns that the settings name
}

func (f *fitter) note(format string, args ...any) {
	f.said = append(f.said, fmt.Sprintf(format, args...))
}

func (f *fitter) fit() (err error) {
	index := indexColumns(f.grid.Columns)
	if f.used, err = index.findAll("use", f.settings.Use); err != nil {
		return err
	}
	if f.categorical, err = index.findAll("categorical", f.settings.Categorical); err != nil {
		return err
	}
	f.profile, f.density = f.profiles()
	f.schema.Columns = make([]Column, len(f.grid.Columns))
	for i, column := range f.grid.Columns {
		f.schema.Columns[i] = Column{Name: column.Name, Role: RoleIgnored}
	}

	if err := f.fitLabels(); err != nil {
		return err
	}
	if err := f.fitRoles(); err != nil {
		return err
	}
	f.fitScaling()
	f.noteMissing()

	// What a format keeps beside its rows is not expected of other files, unless it is the label.
	body := f.grid.Body.Width()
	beside := slices.DeleteFunc(f.schema.Columns[body:], func(c Column) bool { return !c.isLabel() })
	f.schema.Columns = f.schema.Columns[:body+len(beside)]
	return f.schema.Validate()
}

func (f *fitter) fitLabels() error {
	if !slices.ContainsFunc(f.labels, func(column int) bool { return f.profile[column].numbers+f.profile[column].words > 0 }) {
		if len(f.labels) > 0 {
			f.note("no row has a label")
		} else if f.grid.Named {
			f.note("there is no label, so only features are learned (--label names the column to predict)")
		}
		return nil
	}
	if f.taskNote != "" {
		f.note("%s", f.taskNote)
	}
	if f.task == Regress {
		return f.fitTargets()
	}
	label := &f.schema.Columns[f.labels[0]]
	classes, sizes := f.classes()
	switch {
	case len(classes) > maxClasses:
		return fmt.Errorf("column %q has more than %d classes: name another with --label, or --set task=regress", label.Name, maxClasses)
	case len(classes) == 1:
		return fmt.Errorf("column %q has only the class %q: name another with --label, or train without labels by --ignore %q", label.Name, classes[0], label.Name)
	}
	label.Role, f.schema.Classes = RoleClass, classes
	f.noteLookAlikes(label.Name, classes)
	var lone []string
	for i, size := range sizes {
		if size == 1 {
			lone = append(lone, classes[i])
		}
	}
	if len(lone) > 0 {
		f.note("these classes have only one row to learn from: %s", list(lone))
	}
	return nil
}

// fitTargets keeps outliers in the spread, since targets are never clipped.
func (f *fitter) fitTargets() error {
	for _, column := range f.labels {
		target := &f.schema.Columns[column]
		if word := f.profile[column].firstWord; word != nil {
			return fmt.Errorf("%w: correct it, or --set task=classify", notANumber(target.Name, word))
		}
		m := newMoments(f.sample(column), false)
		for i := range f.Len() {
			row := f.row(i)
			m.add(row.Number(column))
		}
		target.Role = RoleTarget
		target.Offset, target.Scale = m.meanAndSpread()
		target.Scale = safeScale(target.Offset, target.Scale)
	}
	return nil
}

func (f *fitter) noteMissing() {
	var missing tally
	for i := range f.schema.Columns {
		missing.add(f.schema.Columns[i].Name, f.missingCells(i))
	}
	if missing.total > 0 {
		f.note("missing cells are filled with their column's median or commonest category: %s (--set 'categorical=[\"NAME\"]' keeps a word such as NA as a category)", missing)
	}
}

// missingCells counts the cells of a column that will be filled.
func (f *fitter) missingCells(column int) (missing int) {
	switch c := (boundColumn{&f.schema.Columns[column], column}); c.Role {
	case RoleNumber:
		return f.Len() - f.profile[column].numbers
	case RoleCategory:
		for i := range f.Len() {
			if row := f.row(i); c.category(&row) == "" {
				missing++
			}
		}
	}
	return missing
}

// safeScale is the spread, or 1 for a column that is constant but for rounding.
func safeScale(mean, spread float64) float64 {
	if spread <= 1e-13*math.Abs(mean) {
		return 1
	}
	return spread
}
