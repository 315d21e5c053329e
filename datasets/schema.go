package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dbn/dbn/datasets/internal/input"
)

// Schema says how a user's columns become features, and how results come back. It is plain data,
// to be saved as JSON; check one from a file with Validate. Its methods never change it, so
// several goroutines may call them at once.
//
// The features are the number columns in their order, then a one-hot group for each category column.
type Schema struct {
	// Columns are those of the training table, in its order.
	Columns []Column `json:"columns"`
	// Named is whether the names came from a header. If not, they are x1, x2 and so on.
	Named bool `json:"named,omitempty"`
	// Classes are the class names as typed, in sorted order.
	Classes []string `json:"classes,omitempty"`

	// Scaling is the rule that gave the offsets and scales, and Kind the range that results.
	Scaling Scaling `json:"scaling"`
	Kind    Kind    `json:"kind"`
	// Limit, unless it is 0, clips scaled numbers to ±Limit, so that an outlier cannot swamp a net.
	Limit float64 `json:"limit,omitempty"`
	// Threshold cuts scaled numbers at 0.5: 1 above it, and otherwise 0.
	Threshold bool `json:"threshold,omitempty"`
	// Image is the height, width and channels (last) of a row that is an image, or nil.
	Image []int `json:"image,omitempty"`
}

// Column is one column of the user's data.
type Column struct {
	Name string `json:"name"`
	Role Role   `json:"role"`

	// A number or target v is encoded as (v - Offset) / Scale. Fill stands in for a missing number.
	Offset float64 `json:"offset,omitempty"`
	Scale  float64 `json:"scale,omitempty"`
	Fill   float64 `json:"fill,omitempty"`
	// Time says that the numbers are dates, in seconds since 1970.
	Time bool `json:"time,omitempty"`

	// Categories are sorted, and each has a feature. If Pooled, one more stands for all others.
	Categories []string `json:"categories,omitempty"`
	Pooled     bool     `json:"pooled,omitempty"`
	// Commonest is the category that stands in for a missing one, or an unseen one with no pool.
	Commonest int `json:"commonest,omitempty"`
}

// Role is what a column is used as.
type Role string

// The roles.
const (
	RoleNumber   Role = "number"
	RoleCategory Role = "category"
	RoleClass    Role = "class"
	RoleTarget   Role = "target"
	RoleIgnored  Role = "ignored"
)

// Kind is the range of some features, by which to choose their visible units.
type Kind string

// The kinds.
const (
	KindUnit   Kind = "unit"    // within 0 to 1 in the training rows
	KindReal   Kind = "real"    // any real number
	KindOneHot Kind = "one-hot" // a group in which exactly one is 1
)

// Block is a run of features of one kind.
type Block struct {
	Kind         Kind
	Start, Width int
}

// Feature is one encoded value. A raw v, or Fill if it is missing, becomes (v - Offset) / Scale,
// and then the schema's Limit and Threshold apply. The raw value of "column=category" is 0 or 1.
type Feature struct {
	Name                string
	Offset, Scale, Fill float64
}

// width is the number of features that the column gives.
func (c *Column) width() int {
	switch {
	case c.Role == RoleNumber:
		return 1
	case c.Role != RoleCategory:
		return 0
	case c.Pooled:
		return len(c.Categories) + 1
	}
	return len(c.Categories)
}

func (c *Column) hasCategory(text string) bool {
	_, found := slices.BinarySearch(c.Categories, text)
	return found
}

func (c *Column) isLabel() bool { return c.Role == RoleClass || c.Role == RoleTarget }

// having returns the columns with any of the roles, in their order.
func (s *Schema) having(roles ...Role) (columns []*Column) {
	for i := range s.Columns {
		if slices.Contains(roles, s.Columns[i].Role) {
			columns = append(columns, &s.Columns[i])
		}
	}
	return columns
}

func (s *Schema) labels() []*Column { return s.having(RoleClass, RoleTarget) }

// Names returns the names of the columns with any of the roles, in their order.
func (s *Schema) Names(roles ...Role) (names []string) {
	for _, column := range s.having(roles...) {
		names = append(names, column.Name)
	}
	return names
}

// Task is what the labels are for, or "" if there are none.
func (s *Schema) Task() Task {
	switch {
	case len(s.Classes) > 0:
		return Classify
	case len(s.labels()) > 0:
		return Regress
	}
	return ""
}

// Width is the number of features.
func (s *Schema) Width() (width int) {
	for i := range s.Columns {
		width += s.Columns[i].width()
	}
	return width
}

// Blocks divides the features by kind: the numbers, if there are any, and then each group.
func (s *Schema) Blocks() (blocks []Block) {
	start := len(s.having(RoleNumber))
	if start > 0 {
		blocks = append(blocks, Block{s.Kind, 0, start})
	}
	for _, column := range s.having(RoleCategory) {
		blocks = append(blocks, Block{KindOneHot, start, column.width()})
		start += column.width()
	}
	return blocks
}

// Features describes each feature, in order.
func (s *Schema) Features() (features []Feature) {
	for _, column := range s.having(RoleNumber) {
		features = append(features, Feature{column.Name, column.Offset, column.Scale, column.Fill})
	}
	for _, column := range s.having(RoleCategory) {
		for i, category := range slices.Concat(column.Categories, []string{"(other)"})[:column.width()] {
			feature := Feature{Name: column.Name + "=" + category, Scale: 1}
			if i == column.Commonest {
				feature.Fill = 1
			}
			features = append(features, feature)
		}
	}
	return features
}

// String describes the schema in one line.
func (s *Schema) String() string {
	text := fmt.Sprintf("%s as %s, scaling %s", count(len(s.having(RoleNumber, RoleCategory)), "column"), count(s.Width(), "feature"), s.Scaling)
	if task := s.Task(); task != "" {
		text += fmt.Sprintf(", to %s %s", task, list(s.Names(RoleClass, RoleTarget)))
	}
	return text
}

// Validate reports whether the schema is one that Fit could have made, and so is safe to use.
func (s *Schema) Validate() error {
	if s == nil {
		return errors.New("there is no schema")
	}
	if err := s.validate(); err != nil {
		return fmt.Errorf("the schema is corrupt: %w", err)
	}
	return nil
}

func (s *Schema) validate() error {
	names := make([]string, len(s.Columns))
	for i := range s.Columns {
		names[i] = s.Columns[i].Name
		if err := s.Columns[i].validate(); err != nil {
			return fmt.Errorf("column %q %w", names[i], err)
		}
	}
	classColumns := len(s.having(RoleClass))
	switch width := s.Width(); {
	case width < 1 || width > input.MaxColumns:
		return fmt.Errorf("it has %d features, not 1 to %d", width, input.MaxColumns)
	case !distinct(names) || !distinct(s.Classes):
		return errors.New("a column or class name is empty or repeated")
	case classColumns != min(len(s.Classes), 1) || classColumns == 1 && len(s.labels()) > 1 || len(s.Classes) > maxClasses:
		return errors.New("its classes and label columns do not agree")
	case !slices.Contains(scalings, s.Scaling) || s.Kind != KindUnit && s.Kind != KindReal:
		return fmt.Errorf("its scaling %q or kind %q is unknown", s.Scaling, s.Kind)
	case !finite(s.Limit) || s.Limit < 0:
		return fmt.Errorf("its limit is %v", s.Limit)
	case s.Image != nil && !isImageShape(s.Image, width):
		return fmt.Errorf("image shape %v does not fit %s", s.Image, count(width, "feature"))
	}
	return nil
}

func (c *Column) validate() error {
	switch c.Role {
	case RoleNumber, RoleTarget:
		if !finite(c.Offset) || !finite(c.Fill) || !finite(c.Scale) || c.Scale <= 0 {
			return fmt.Errorf("has offset %v, scale %v and fill %v", c.Offset, c.Scale, c.Fill)
		}
	case RoleCategory:
		if c.Commonest < 0 || c.Commonest >= len(c.Categories) || !slices.IsSorted(c.Categories) || !distinct(c.Categories) {
			return errors.New("has categories that are missing, repeated or out of order")
		}
	case RoleClass, RoleIgnored:
	default:
		return fmt.Errorf("has the unknown role %q", c.Role)
	}
	return nil
}

func isImageShape(shape []int, width int) bool {
	if len(shape) != 3 || shape[2] != 1 && shape[2] != 3 {
		return false
	}
	_, size, err := input.CheckShape(append([]int{1}, shape...))
	return err == nil && size == width
}

// distinct reports whether no name is empty or repeated.
func distinct(names []string) bool {
	sorted := slices.Sorted(slices.Values(names))
	return !slices.Contains(sorted, "") && len(slices.Compact(sorted)) == len(names)
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
