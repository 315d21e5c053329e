package main

import (
	"fmt"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// table is rows with the same columns. A group has one or more.
type table struct {
	group, caption string
	header         string // in Markdown; the first column is the row's name
	rows           []row
	means          []geometricMean
}

// row measures something, and gives one or more lines of cells.
type row struct {
	name    string
	measure func(s *benchmark) (lines [][]string, err error)
}

// geometricMean is of some rows' ratios to their fastest peers. It is printed if all of them were measured.
type geometricMean struct {
	over string
	rows []string
}

func (t table) print(s *benchmark) error {
	fmt.Printf("\n## %s\n\n%s\n\n%s\n", t.group, t.caption, t.header)
	for _, r := range t.rows {
		lines, err := r.measure(s)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		for _, cells := range lines {
			fmt.Printf("| %s | %s |\n", r.name, strings.Join(cells, " | "))
		}
	}
	for _, mean := range t.means {
		var ratios []float64
		for _, name := range mean.rows {
			if ratio, ok := s.ratios[name]; ok {
				ratios = append(ratios, ratio)
			}
		}
		if len(ratios) == len(mean.rows) {
			fmt.Printf("\nGeometric mean over %s (%d rows): %s\n", mean.over, len(ratios), times(stat.GeometricMean(ratios, nil)))
		}
	}
	return nil
}

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

func milliseconds(seconds float64) string {
	if seconds >= 1 {
		return fmt.Sprintf("%.0f", 1000*seconds)
	}
	return fmt.Sprintf("%.4g", 1000*seconds)
}

func gigaflops(peak float64) string { return unlessZero("%.0f", peak/1e9) }

func unlessZero(format string, x float64) string {
	if x == 0 {
		return ""
	}
	return fmt.Sprintf(format, x)
}
