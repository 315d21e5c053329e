package datasets

import (
	"github.com/dbn/dbn/datasets/internal/grid"
	"github.com/dbn/dbn/internal/kernel"
)

// pixels is images kept as bytes, a quarter of their size as float32.
type pixels struct{ grid.Bytes }

func (p pixels) Read(dst []float32, row int) { kernel.Widen(dst, p.Row(row), 255) }
