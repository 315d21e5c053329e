// Command dbn trains deep belief nets, and puts them to use. See docs/cli.md.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/dbn/dbn/experiment"
)

// commands is the command line.
type commands struct {
	Train       trainCommand       `cmd:"" help:"Train a model, and measure it."`
	Evaluate    evaluateCommand    `cmd:"" help:"Measure a model on data."`
	Predict     predictCommand     `cmd:"" help:"Give each row's class or targets."`
	Transform   transformCommand   `cmd:"" help:"Give each row's hidden features."`
	Score       scoreCommand       `cmd:"" help:"Say how strange each row is."`
	Sample      sampleCommand      `cmd:"" help:"Generate rows or pictures from a model."`
	Complete    completeCommand    `cmd:"" help:"Fill in missing values."`
	Reconstruct reconstructCommand `cmd:"" help:"Pass each row through the model and back."`
	Inspect     inspectCommand     `cmd:"" help:"Show a model's layers, recipe, seed and metrics."`
	Export      exportCommand      `cmd:"" help:"Write a model as ONNX."`
	Sweep       sweepCommand       `cmd:"" help:"Train a recipe over a grid of settings and seeds."`
	Report      reportCommand      `cmd:"" help:"Sum up a sweep, and compare its settings."`
	Fetch       fetchCommand       `cmd:"" help:"Download a built-in set ahead of time."`
}

func main() {
	if err := run(); err != nil {
		note("dbn: " + err.Error())
		os.Exit(1)
	}
}

func run() error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(20) // the heap is mostly data, which is cheap to scan and must not double
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process at once

	parser, err := kong.New(&commands{},
		kong.Name("dbn"),
		kong.Description("Train deep belief nets, and put them to use."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"recipes": strings.Join(experiment.BuiltInRecipes(), ", ")},
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	if err != nil {
		return err
	}
	arguments := os.Args[1:]
	if len(arguments) == 0 {
		arguments = []string{"--help"}
	}
	command, err := parser.Parse(arguments)
	if err != nil {
		return fmt.Errorf("%w (see --help)", err)
	}
	return command.Run()
}

// note tells the user something on standard error, which leaves standard output to the results.
func note(text string) { fmt.Fprintln(os.Stderr, text) }
