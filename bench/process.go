package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// process is another program, which answers each line of JSON with one.
type process struct {
	command  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

// stepsRequest is answered with the seconds that the steps took.
type stepsRequest struct {
	Peer  string `json:"peer"`
	Steps int    `json:"steps"`
}

func start(command *exec.Cmd) (p *process, err error) {
	p = &process{command: command}
	p.command.Stderr = os.Stderr
	if p.requests, err = p.command.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := p.command.StdoutPipe()
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		return nil, err
	}
	p.answers = json.NewDecoder(answers)
	return p, nil
}

func (p *process) stop() error {
	if p == nil {
		return nil
	}
	return errors.Join(p.requests.Close(), p.command.Wait())
}

func (p *process) ask(request, answer any) error {
	err := json.NewEncoder(p.requests).Encode(request)
	if err == nil {
		err = p.answers.Decode(answer)
	}
	if err != nil {
		return fmt.Errorf("%s stopped, for a reason that it printed above: %w", p.command.Path, err)
	}
	return nil
}

func (p *process) contender(name string) *contender {
	return &contender{name: name, time: func(steps int) (time.Duration, error) {
		var seconds float64
		err := p.ask(stepsRequest{name, steps}, &seconds)
		return time.Duration(seconds * float64(time.Second)), err
	}}
}
