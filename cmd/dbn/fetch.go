package main

import (
	"context"
	"fmt"
)

type fetchCommand struct {
	Name   string `arg:"" help:"mnist or fashion-mnist."`
	Mirror string `placeholder:"URL" help:"A folder with the set's four gzipped files, to use in place of its home."`
}

func (c *fetchCommand) Run(ctx context.Context) error {
	sets := cache()
	sets.Mirror = c.Mirror
	folder, err := sets.Fetch(ctx, c.Name)
	if err != nil {
		return err
	}
	_, err = fmt.Println(folder)
	return err
}
