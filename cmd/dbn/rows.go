package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/model"
)

// modelArgument names the saved model that a command works with.
type modelArgument struct {
	Model string `arg:"" help:"A model file, or the folder of a run."`
}

// rowFlags are those of a command that gives one row for each row of its data.
type rowFlags struct {
	modelArgument
	sourceFlags
	Output string `short:"o" placeholder:"FILE" help:"A .csv or .npy file to write (default: CSV on standard output)."`
}

// keepFlag copies columns of the data to the results.
type keepFlag struct {
	Keep []string `placeholder:"COLUMNS" help:"Columns to copy to the output, such as an ID."`
}

// load reads the model, once the output is known to be safe to write.
func (f rowFlags) load() (*model.Model, error) {
	if err := cmp.Or(checkDestination(f.Output, f.Model, f.Data), checkExtension(f.Output, ".csv", ".npy")); err != nil {
		return nil, err
	}
	return model.Load(f.Model)
}

// eachChunk streams the data through a function that writes to the output.
func (f rowFlags) eachChunk(ctx context.Context, m *model.Model, keep []string, incomplete bool, do func(*datasets.Chunk, *tableOutput) error) error {
	stream, err := f.stream(ctx, m.SchemaOrDefault(), keep, incomplete)
	if err != nil {
		return err
	}
	defer stream.Close()
	return writeTable(f.Output, func(out *tableOutput) error {
		chunk, err := stream.Next()
		for ; err == nil; chunk, err = stream.Next() {
			if err := do(chunk, out); err != nil {
				return err
			}
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
		for _, text := range stream.Notes() {
			note(text)
		}
		return nil
	})
}

// answers is what a command says about some rows: a column of names, then columns of numbers.
// Either may be nil.
type answers struct {
	header []string
	names  []string
	values datasets.Rows
}

// answerEach writes the kept columns of each row, and then the answers for it.
func (f rowFlags) answerEach(ctx context.Context, m *model.Model, keep []string, answer func(datasets.Rows) (answers, error)) error {
	return f.eachChunk(ctx, m, keep, false, func(chunk *datasets.Chunk, out *tableOutput) error {
		return eachPiece(ctx, chunk.Rows, func(first int, piece datasets.Rows) error {
			a, err := answer(piece)
			if err != nil {
				return err
			}
			text := make([][]string, piece.Len())
			for i := range text {
				if chunk.Kept != nil {
					text[i] = chunk.Kept[first+i]
				}
				if a.names != nil {
					text[i] = append(slices.Clip(text[i]), a.names[i])
				}
			}
			return out.write(slices.Concat(chunk.KeptNames, a.header), text, a.values)
		})
	})
}

// pieceRows bounds memory where results are far wider than the rows that they come from.
const pieceRows = 2048

// eachPiece visits the rows in order. With no rows there is one empty piece, so that a header gets written.
func eachPiece(ctx context.Context, rows datasets.Rows, visit func(first int, piece datasets.Rows) error) error {
	for first := 0; first == 0 || first < rows.Len(); first += pieceRows {
		indexes := make([]int, min(pieceRows, rows.Len()-first))
		for i := range indexes {
			indexes[i] = first + i
		}
		if err := cmp.Or(ctx.Err(), visit(first, (&datasets.Set{Rows: rows}).Subset(indexes))); err != nil {
			return err
		}
	}
	return nil
}
