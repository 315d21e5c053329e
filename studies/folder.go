package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/dbn/dbn/experiment/sweep"
	"github.com/dbn/dbn/experiment/sweep/report"
	"github.com/dbn/dbn/viz"
)

// folder is a finished sweep.
type folder struct {
	*report.Report
	dir  string
	arms []*arm
}

// arm is one value of the first key, with its best setting at each value of the second.
type arm struct {
	name string
	rows []*report.Row
}

func readFolder(dir string, by []string) (f folder, err error) {
	f.dir = dir
	if f.Report, err = report.Read(dir, by...); err != nil {
		return f, err
	}
	named := map[string]*arm{}
	for _, row := range f.Rows {
		if slices.ContainsFunc(row.Trials, func(o sweep.Outcome) bool { return o.Result == nil && (row.Best || o.Failure == "") }) {
			return f, fmt.Errorf("%v has a trial with no result; dbn report says why", row.Setting)
		}
		name := armName(by[0], valueOf(row, by[0]))
		if named[name] == nil {
			named[name] = &arm{name: name}
			f.arms = append(f.arms, named[name])
		}
		if row.Best {
			named[name].rows = append(named[name].rows, row)
		}
	}
	return f, nil
}

func valueOf(row *report.Row, key string) string {
	return row.Setting[slices.IndexFunc(row.Setting, func(c sweep.Choice) bool { return c.Key == key })].Value
}

func armName(key, value string) string {
	switch {
	case key != "pretrain.epochs":
		return value
	case value == "0":
		return "random"
	}
	return "pre-trained"
}

func (f folder) pathOf(trial sweep.Outcome) string { return filepath.Join(f.dir, trial.Folder) }

// series has a curve for each arm, in ascending order of x.
func (f folder) series(point func(*report.Row) (x, y float64, err error)) (all []viz.Series, err error) {
	for _, arm := range f.arms {
		s := viz.Series{Name: arm.name}
		for _, row := range arm.rows {
			x, y, err := point(row)
			if err != nil {
				return nil, err
			}
			at, _ := slices.BinarySearch(s.X, x)
			s.X, s.Y = slices.Insert(s.X, at, x), slices.Insert(s.Y, at, y)
		}
		all = append(all, s)
	}
	return all, nil
}
