package main

import (
	"context"

	"github.com/dbn/dbn/datasets"
)

type reconstructCommand struct {
	rowFlags
}

func (c *reconstructCommand) Run(ctx context.Context) error {
	m, err := c.load()
	if err != nil {
		return err
	}
	return c.eachChunk(ctx, m, nil, false, func(chunk *datasets.Chunk, out *tableOutput) (err error) {
		rebuilt := datasets.NewMatrix(0, chunk.Width())
		if chunk.Len() > 0 {
			if rebuilt, err = m.Reconstruct(chunk); err != nil {
				return err
			}
		}
		return writeDecoded(out, m.SchemaOrDefault(), rebuilt)
	})
}
