package main

import (
	"fmt"
	"path/filepath"

	"github.com/dbn/dbn/experiment/sweep/report"
)

type reportCommand struct {
	Dir string   `arg:"" help:"The folder of a sweep."`
	By  []string `placeholder:"KEY" help:"Compare the values of a key of the grid, each at its best setting by validation error."`
}

func (c *reportCommand) Run() error {
	_, err := showReport(c.Dir, c.By...)
	return err
}

func showReport(dir string, by ...string) (*report.Report, error) {
	r, err := report.Read(dir, by...)
	if err != nil {
		return nil, err
	}
	if _, err := fmt.Println(r); err != nil {
		return nil, err
	}
	if err := r.Save(dir); err != nil {
		return nil, err
	}
	note(fmt.Sprintf("wrote %s, and beside it report.md, report.csv and trials.csv", filepath.Join(dir, "report.html")))
	return r, nil
}
