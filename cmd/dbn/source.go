package main

import (
	"context"

	"github.com/dbn/dbn/datasets"
)

// sourceFlags names the data that a saved model is to work on.
type sourceFlags struct {
	Data     string `default:"mnist-sample" placeholder:"SRC" help:"A file, a folder, - for standard input, or a built-in set (default: mnist-sample)."`
	Part     string `placeholder:"train|test" help:"The part of a source that has two (default: test)."`
	Encoding string `placeholder:"NAME" help:"The encoding of text with no byte-order mark (default: UTF-8)."`
	Header   string `enum:"auto,true,false" default:"auto" help:"Whether the first row names the columns: auto, true or false."`
	Decimal  string `enum:"auto,point,comma" default:"auto" help:"The decimal mark: auto, point or comma."`
}

func (f sourceFlags) openSettings() datasets.OpenSettings {
	settings := datasets.OpenSettings{Encoding: f.Encoding, Decimal: f.Decimal, Cache: cache()}
	if f.Header != "auto" {
		settings.Header = new(f.Header == "true")
	}
	return settings
}

// stream opens the data, to be encoded by a model's schema a chunk at a time.
func (f sourceFlags) stream(ctx context.Context, schema *datasets.Schema, keep []string, incomplete bool) (*datasets.Stream, error) {
	return schema.Stream(ctx, f.Data, datasets.StreamSettings{OpenSettings: f.openSettings(), Part: f.Part, Keep: keep, Incomplete: incomplete})
}
