package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/train"
)

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// newBar draws a bar with the time left on a terminal, and nothing elsewhere. A bar that cannot be drawn is
// no reason to stop work, so its errors are dropped.
func newBar(title string, total int64, options ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, append(options,
		progressbar.OptionSetDescription(title),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(onTerminal()),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetWidth(25),
		progressbar.OptionClearOnFinish(),
	)...)
}

// cache is where built-in sets are kept, with a bar for each download.
func cache() datasets.Cache {
	bars := map[string]*progressbar.ProgressBar{}
	return datasets.Cache{Progress: func(file string, done, total int64) {
		if bars[file] == nil {
			note("downloading " + file)
			bars[file] = newBar(file, total, progressbar.OptionShowBytes(true))
		}
		_ = bars[file].Set64(done)
	}}
}

// trainingBars shows a bar for each phase, and leaves a line with its last figures.
func trainingBars() train.Callback {
	var bar *progressbar.ProgressBar
	var resumedAt int
	return func(p *train.Progress) error {
		switch p.Event {
		case train.Started:
			bar, resumedAt = newBar(p.Name, int64(max(p.Steps()-p.Step, 1))), p.Step
		case train.Stepped, train.EpochEnded:
			if p.Event == train.EpochEnded {
				bar.Describe(fmt.Sprintf("%s, epoch %d of %d", p.Name, p.Epoch(), p.Epochs))
			}
			_ = bar.Set(p.Step - resumedAt)
		case train.Interrupted, train.Finished:
			_ = bar.Clear()
			note(p.String())
		}
		return nil
	}
}

// trainingLines writes a line after an epoch, but no more than one a second, and one at the end of each phase.
func trainingLines() train.Callback {
	var started, written time.Time
	var resumedAt int
	return func(p *train.Progress) error {
		switch {
		case p.Event == train.Started:
			started, written, resumedAt = time.Now(), time.Now(), p.Step
		case p.Event == train.EpochEnded && !p.Stopped && p.Step < p.Steps() && time.Since(written) >= time.Second:
			left := time.Since(started) / time.Duration(p.Step-resumedAt) * time.Duration(p.Steps()-p.Step)
			note(fmt.Sprintf("%v (%v left)", p, left.Round(time.Second)))
			written = time.Now()
		case p.Event == train.Finished:
			note(p.String())
		}
		return nil
	}
}

func trainingProgress() train.Callback {
	if onTerminal() {
		return trainingBars()
	}
	return trainingLines()
}
