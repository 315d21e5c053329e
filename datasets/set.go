package datasets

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
}
