package report

import (
	"bytes"
	"encoding/csv"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// settingsCSV has a record for each row, with figures unrounded and errors as fractions.
func (r *Report) settingsCSV() ([]byte, error) {
	header := slices.Concat([]string{"setting"}, r.keys(), strings.Fields(
		"figure count mean sd validation_mean validation_sd best difference_from pairs difference difference_low difference_high"))
	records := [][]string{header}
	for _, row := range r.Rows {
		record := slices.Concat(
			[]string{strconv.Itoa(row.number)}, values(row.Setting), []string{row.Figure, strconv.Itoa(row.Score.Count)},
			numbers(row.Score.Mean, row.Score.SD, row.Validation.Mean, row.Validation.SD), []string{strconv.FormatBool(row.Best)})
		if d := row.Difference; d != nil {
			record = append(record, numbers(float64(d.From.number), float64(d.Count), d.Mean, d.Low, d.High)...)
		}
		records = append(records, record)
	}
	return encodeCSV(records)
}

// trialsCSV has a record for each trial, with every figure of its result.
func (r *Report) trialsCSV() ([]byte, error) {
	all := map[string]float64{}
	for _, result := range results(r.trials) {
		maps.Copy(all, result.Figures)
	}
	figures := slices.Sorted(maps.Keys(all))

	records := [][]string{slices.Concat(r.keys(), []string{"seed", "status", "folder", "failure"}, originHeader, figures)}
	for _, trial := range r.trials {
		record := append(values(trial.Setting), strconv.Itoa(trial.Seed), status(trial), trial.Folder, trial.Failure)
		if trial.Result != nil {
			record = append(record, origin(trial.Result)...)
			for _, name := range figures {
				figure, ok := trial.Result.Figures[name]
				if !ok {
					figure = math.NaN()
				}
				record = append(record, numbers(figure)...)
			}
		}
		records = append(records, record)
	}
	return encodeCSV(records)
}

// numbers leaves the cell of a NaN empty.
func numbers(values ...float64) []string {
	cells := make([]string, len(values))
	for i, value := range values {
		if !math.IsNaN(value) {
			cells[i] = strconv.FormatFloat(value, 'g', -1, 64)
		}
	}
	return cells
}

// encodeCSV pads each record to the length of the header.
func encodeCSV(records [][]string) ([]byte, error) {
	for i, record := range records {
		records[i] = make([]string, len(records[0]))
		for j := range min(len(record), len(records[0])) {
			records[i][j] = spreadsheetText(record[j])
		}
	}
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(records)
	return out.Bytes(), err
}

// spreadsheetText marks text that a spreadsheet would take for a formula.
func spreadsheetText(cell string) string {
	if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(cell, "=+-@\t\r") == 0 {
		return "'" + cell
	}
	return cell
}
