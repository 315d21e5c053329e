//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// slowRun saves after every step, so that most moments fall inside a write.
func slowRun(dir string) []string {
	return strings.Fields(`dbn train --data bars --resume --set layers=[8,40] --set checkpoint_seconds=0
		--set pretrain.epochs=10 --set pretrain.persistent=true --set finetune.epochs=10 --out ` + dir)
}

// finish runs to the end, and returns the model file and the messages.
func finish(t *testing.T, dir string) (model []byte, messages string) {
	t.Helper()
	output, err := command(t, slowRun(dir)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if model, err = os.ReadFile(filepath.Join(dir, "model.safetensors")); err != nil {
		t.Fatal(err)
	}
	return model, string(output)
}

// stopAfter signals a run some time after it has made its choices, and returns what it said from then on.
func stopAfter(t *testing.T, dir string, delay time.Duration, signal syscall.Signal) (stopped bool, messages string) {
	t.Helper()
	cmd := command(t, slowRun(dir)...)
	pipe, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	stderr := bufio.NewReader(pipe)
	for line := ""; err == nil && !strings.Contains(line, "finetune.method"); {
		line, err = stderr.ReadString('\n')
	}
	time.Sleep(delay)
	_ = cmd.Process.Signal(signal) // it may have finished
	rest, _ := io.ReadAll(stderr)
	return cmd.Wait() != nil, string(rest)
}

func TestNothingIsLost(t *testing.T) {
	started := time.Now()
	want, _ := finish(t, t.TempDir())
	duration := time.Since(started)
	resume := func(t *testing.T, dir string) (messages string) {
		got, messages := finish(t, dir)
		if !bytes.Equal(got, want) {
			t.Errorf("the resumed model differs from that of an unbroken run:\n%s", messages)
		}
		if left, _ := filepath.Glob(filepath.Join(dir, ".tmp*")); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
		return messages
	}

	t.Run("kill -9", func(t *testing.T) {
		dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
		for kills := 0; kills < 20; {
			killed, messages := stopAfter(t, dir, time.Duration(random.Float64()*float64(duration)/4), syscall.SIGKILL)
			if strings.Contains(messages, "dbn:") {
				t.Fatalf("after %d kills:\n%s", kills, messages)
			}
			if killed {
				kills++
			} else {
				resume(t, dir)
				dir = t.TempDir()
			}
		}
		resume(t, dir)
	})

	t.Run("SIGTERM", func(t *testing.T) {
		dir := t.TempDir()
		if stopped, messages := stopAfter(t, dir, 0, syscall.SIGTERM); !stopped || !strings.Contains(messages, "--resume") {
			t.Errorf("the run did not stop and say how to go on:\n%s", messages)
		}
		resume(t, dir)
	})

	t.Run("full disk", func(t *testing.T) {
		dir := t.TempDir()
		// Shells count in blocks of 512 or 1,024 bytes. Either way the first layer's checkpoint fits, and backprop's does not.
		limited := append([]string{"sh", "-c", `ulimit -f 7 && exec "$@"`, "sh"}, slowRun(dir)...)
		output, err := command(t, limited...).CombinedOutput()
		if err == nil || !strings.Contains(string(output), "last good checkpoint") {
			t.Fatalf("want a failure to save a checkpoint, got %v:\n%s", err, output)
		}
		if messages := resume(t, dir); !strings.Contains(messages, "layer 1: restored") {
			t.Errorf("the checkpoint did not survive:\n%s", messages)
		}
	})
}
