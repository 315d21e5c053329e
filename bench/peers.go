package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/dbn/dbn/datasets"
)

//go:embed peers.py
var peersScript string

// peers is the Python process that runs the other libraries.
type peers struct {
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
	folder   string
}

func startPeers(python string) (p *peers, err error) {
	p = &peers{process: exec.Command(python, "-c", peersScript)}
	p.process.Stderr = os.Stderr
	if p.requests, err = p.process.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := p.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.answers = json.NewDecoder(answers)
	if p.folder, err = os.MkdirTemp("", "dbn-bench"); err != nil {
		return nil, err
	}
	return p, p.process.Start()
}

func (p *peers) stop() error {
	return errors.Join(p.requests.Close(), p.process.Wait(), os.RemoveAll(p.folder))
}

func (p *peers) ask(request map[string]any, answer any) error {
	err := json.NewEncoder(p.requests).Encode(request)
	if err == nil {
		err = p.answers.Decode(answer)
	}
	if err != nil {
		return fmt.Errorf("the peers stopped; does this Python have torch and scikit-learn? %w", err)
	}
	return nil
}

// contenders hands the peers a workload and its data, and returns each one that can do it.
func (p *peers) contenders(w workload, data *datasets.Set) (all []contender, err error) {
	w.RowsFile, w.LabelsFile = filepath.Join(p.folder, "rows.npy"), filepath.Join(p.folder, "labels.npy")
	labels := datasets.NewMatrix(data.Len(), 1)
	for i, label := range data.Labels {
		labels.Values[i] = float32(label)
	}
	var names []string
	if err := errors.Join(save(w.RowsFile, data), save(w.LabelsFile, labels)); err != nil {
		return nil, err
	}
	if err := p.ask(map[string]any{"workload": w}, &names); err != nil {
		return nil, err
	}
	for _, name := range names {
		all = append(all, contender{name, func(steps int) (time.Duration, error) {
			var seconds float64
			err := p.ask(map[string]any{"peer": name, "steps": steps}, &seconds)
			return time.Duration(seconds * float64(time.Second)), err
		}})
	}
	return all, nil
}

func save(path string, rows datasets.Rows) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	array := datasets.NewNPYWriter(file, rows.Width())
	return errors.Join(array.Write(nil, rows), array.Finish(), file.Close())
}
