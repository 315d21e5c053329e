package experiment

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/model"
)

// split is saved with a model, so that its held-out rows can be found again.
type split struct {
	Seed            uint64  `json:"seed"`
	SourceRows      int     `json:"source_rows"`
	TestShare       float64 `json:"test_share"`
	ValidationShare float64 `json:"validation_share"` // of the rows that the test leaves
	// Blind says that the rows were first split with no labels, which later runs must not change.
	Blind    bool   `json:"blind,omitempty"`
	TestHash string `json:"test_hash,omitempty"`
	// Repeats is the share of test rows that happen to equal a training row.
	Repeats float64 `json:"repeats,omitempty"`
}

// splitOf is the zero split for a model that a program put together by hand.
func splitOf(m *model.Model) (s split, err error) {
	if len(m.Info.Split) == 0 {
		return s, nil
	}
	if err := json.Unmarshal(m.Info.Split, &s); err != nil {
		return s, fmt.Errorf("the model's record of its split is damaged: %w", err)
	}
	return s, nil
}

// apply holds out a share of a table. held is nil if that is no row.
func (s split) apply(table *datasets.Table, share float64) (rest, held *datasets.Table) {
	if share == 0 {
		return table, nil
	}
	if s.Blind {
		restSet, heldSet := (&datasets.Set{Rows: rowNumbers(table.Len())}).Split(share, s.Seed)
		rest, held = table.Subset(numbersIn(restSet)), table.Subset(numbersIn(heldSet))
	} else {
		rest, held = table.Split(share, s.Seed)
	}
	return rest, either(held.Len() > 0, held, nil)
}

// rowNumbers is unlabelled rows that each hold their own number, as the bits of a float32.
type rowNumbers int

func (n rowNumbers) Len() int                    { return int(n) }
func (n rowNumbers) Width() int                  { return 1 }
func (n rowNumbers) Read(dst []float32, row int) { dst[0] = math.Float32frombits(uint32(row)) }

func numbersIn(rows datasets.Rows) (numbers []int) {
	for _, bits := range datasets.Collect(rows).Values {
		numbers = append(numbers, int(math.Float32bits(bits)))
	}
	return numbers
}
