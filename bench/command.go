package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// command is a call of dbn train, as a whole process.
type command struct {
	program   string
	arguments []string
	peakKiB   int // of resident memory in any run so far; 0 where there is no /proc
}

// trainCommand builds dbn from the module that the benchmark is run in.
func (s *benchmark) trainCommand(arguments ...string) (*command, error) {
	c := &command{program: filepath.Join(s.folder, "dbn.exe"), arguments: arguments}
	if output, err := exec.Command("go", "build", "-o", c.program, "github.com/dbn/dbn/cmd/dbn").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building dbn: %w\n%s", err, output)
	}
	return c, nil
}

func (c *command) run() error {
	out, err := os.MkdirTemp(filepath.Dir(c.program), "run")
	if err != nil {
		return err
	}
	var output bytes.Buffer
	process := exec.Command(c.program, slices.Concat([]string{"train", "--out", out}, c.arguments)...)
	process.Stdout, process.Stderr = &output, &output
	if err := process.Start(); err != nil {
		return err
	}
	ended := make(chan error)
	go func() { ended <- process.Wait() }()
	for {
		select {
		case <-time.After(20 * time.Millisecond):
			c.peakKiB = max(c.peakKiB, peakKiB(process.Process.Pid))
		case err := <-ended:
			if err != nil {
				return fmt.Errorf("dbn train: %w\n%s", err, &output)
			}
			return nil
		}
	}
}

// peakKiB asks a living process, since the usage of one that has ended counts its parent's memory too.
func peakKiB(pid int) (size int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := bytes.Cut(status, []byte("VmHWM:"))
	_, _ = fmt.Sscan(string(rest), &size)
	return size
}
