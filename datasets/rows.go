package datasets

// Rows is a matrix that is read one row at a time. Implement it to train on data of your own,
// such as a memory-mapped file.
type Rows interface {
	// Len is the number of rows.
	Len() int
	// Width is the number of values in a row.
	Width() int
	// Read fills dst, which has Width values, with one row. Several goroutines may call it at once.
	Read(dst []float32, row int)
}

// Matrix is Rows held in memory, one row after another.
type Matrix struct {
	Values  []float32
	Columns int
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, columns int) Matrix {
	return Matrix{Values: make([]float32, rows*columns), Columns: columns}
}

// Len is the number of rows.
func (m Matrix) Len() int { return len(m.Values) / max(m.Columns, 1) }

// Width is the number of columns.
func (m Matrix) Width() int { return m.Columns }

// Row returns one row, without copying it.
func (m Matrix) Row(row int) []float32 { return m.Values[row*m.Columns:][:m.Columns] }

// Read copies one row into dst.
func (m Matrix) Read(dst []float32, row int) { copy(dst, m.Row(row)) }
