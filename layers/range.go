package layers

import (
	"fmt"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/guard"
)

// checkedRows is enough to catch data on the wrong scale.
const checkedRows = 4096

// CheckRange fails on data of the wrong width, or if a sample of its rows holds a value outside the range
// of a discrete unit.
func (l Layer) CheckRange(data datasets.Rows) error {
	if err := batch.HasRows(data); err != nil {
		return err
	}
	if data.Width() != l.Width() {
		return fmt.Errorf("the data has %d columns, but there are %d visible units", data.Width(), l.Width())
	}
	return guard.Call("reading the data", func() error { return l.checkSample(data) })
}

func (l Layer) checkSample(data datasets.Rows) error {
	sample, row := batch.Sample(data, checkedRows), make([]float32, data.Width())
	for i := range sample.Len() {
		sample.Read(row, i)
		first := 0
		for _, group := range l {
			highest := float32(group.Units.Levels - 1)
			for j, x := range row[first:][:group.Width] {
				if highest > 0 && (x < 0 || x > highest) {
					return fmt.Errorf("column %d holds %v, but %v units take values from 0 to %v; scale the data, or use Gaussian units",
						first+j, x, group.Units, highest)
				}
			}
			first += group.Width
		}
	}
	return nil
}
