package datasets

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dbn/dbn/datasets/internal/grid"
)

// binding says where a table keeps the columns of a schema.
type binding struct {
	*Table
	schema              *Schema
	numbers, categories []boundColumn
	byPosition          bool
}

type boundColumn struct {
	*Column
	at int
}

// category returns a row's text in a category column, or "" if it is missing. A word such as NA
// is missing unless it is one of the categories.
func (c boundColumn) category(row *grid.Row) string {
	if mark := row.Mark(c.at); mark != "" && c.hasCategory(mark) {
		return mark
	}
	return row.Text(c.at)
}

// bind matches columns by name, or by position if either side has no names. The binding's table
// has the schema's labels and task, or none if they are absent.
func bind(s *Schema, table *Table) (*binding, error) {
	t := table.widenedFor(s)
	index := indexColumns(t.grid.Columns)
	places, missing := map[*Column]int{}, []string{}
	for _, column := range s.having(RoleNumber, RoleCategory) {
		if place, ok := index.byName(column.Name); ok {
			places[column] = place
		} else {
			missing = append(missing, column.Name)
		}
	}
	if t.grid.Named {
		t.labels = t.labelsByName(s, index)
	}
	if t.grid.Named && s.Named && len(missing) > 0 {
		return nil, fmt.Errorf("the model needs %s, which the data lacks; its columns are %s", list(missing), index)
	}
	byPosition := !t.grid.Named || len(missing) > 0
	if byPosition {
		var err error
		if places, err = t.matchByPosition(s); err != nil {
			return nil, err
		}
	}
	if t.task = s.Task(); len(t.labels) != len(s.labels()) {
		t.task, t.labels = "", nil
	}

	b := &binding{Table: t, schema: s, byPosition: byPosition}
	for _, column := range s.having(RoleNumber) {
		b.numbers = append(b.numbers, boundColumn{column, places[column]})
	}
	for _, column := range s.having(RoleCategory) {
		b.categories = append(b.categories, boundColumn{column, places[column]})
	}
	return b, nil
}

// withLabelsOf returns the table with the labels that a schema finds in it.
func (t *Table) withLabelsOf(s *Schema) (*Table, error) {
	b, err := bind(s, t)
	if err != nil {
		return nil, err
	}
	return b.Table, nil
}

// labelsByName prefers the schema's names, whose order is that of the targets.
func (t *Table) labelsByName(s *Schema, index columnIndex) (places []int) {
	for _, label := range s.labels() {
		place, ok := index.byName(label.Name)
		if !ok || len(t.labels) > 0 && !slices.Contains(t.labels, place) {
			return t.labels
		}
		places = append(places, place)
	}
	return places
}

// matchByPosition tries the layouts that a file can have: that of the training table, that without
// its labels, and that with only the columns in use. In the first, it finds the labels too.
func (t *Table) matchByPosition(s *Schema) (map[*Column]int, error) {
	var present, wanted []int
	for column := range t.grid.Body.Width() {
		if !slices.Contains(t.labels, column) {
			if present = append(present, column); !slices.Contains(t.ignored, column) {
				wanted = append(wanted, column)
			}
		}
	}
	layouts := [][]*Column{s.having(RoleNumber, RoleCategory, RoleIgnored), s.having(RoleNumber, RoleCategory)}
	if len(t.labels) == 0 && s.labelsHavePositions() {
		layouts = slices.Insert(layouts, 0, s.having(RoleNumber, RoleCategory, RoleIgnored, RoleClass, RoleTarget))
	}
	for _, columns := range [][]int{present, wanted} {
		match := slices.IndexFunc(layouts, func(layout []*Column) bool { return len(layout) == len(columns) })
		if match < 0 {
			continue
		}
		places := map[*Column]int{}
		for i, column := range layouts[match] {
			if places[column] = columns[i]; column.isLabel() {
				t.labels = append(t.labels, columns[i])
			}
		}
		if len(t.labels) > 1 {
			t.labels = slices.Sorted(slices.Values(t.labels)) // as the schema's targets are
		}
		return places, nil
	}
	return nil, wrongWidth(s, len(wanted))
}

func wrongWidth(s *Schema, width int) error {
	used := s.Names(RoleNumber, RoleCategory)
	text := fmt.Sprintf("the model needs %s, but the data has %d", count(len(used), "column"), width)
	if width > len(used) {
		text += ": name any label with --label, and other extra columns with --ignore"
	}
	if s.Named {
		text += "; the model's columns are " + abridge(used)
	}
	return errors.New(text)
}

// labelsHavePositions is false if the labels came beside the rows, as in IDX or LIBSVM files.
// Nothing then says whether a table has them first or last.
func (s *Schema) labelsHavePositions() bool {
	return s.Named || !slices.ContainsFunc(s.labels(), func(label *Column) bool { return label.Name[0] != 'x' })
}

// widenedFor returns a copy of the table. A sparse one gets the schema's columns, because a file
// shows only those in which it has a value.
func (t *Table) widenedFor(s *Schema) *Table {
	wide := *t
	if _, sparse := t.grid.Body.(grid.Sparse); sparse {
		inputs := s.having(RoleNumber, RoleCategory, RoleIgnored)
		first := 1
		if inputs[0].Name == "x0" {
			first = 0
		}
		wide.grid, wide.ignored = t.grid.WithSparseColumns(first, len(inputs)), nil
		if len(t.labels) > 0 {
			wide.labels = wide.grid.Labels
		}
	}
	return &wide
}
