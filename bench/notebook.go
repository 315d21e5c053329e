package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// The clock starts and stops in other cells than the run's, so it counts interpreting that one too.
const (
	firstCell = `import (
	"context"
	"fmt"
	"time"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/pretrain"
)
func check(err error) { if err != nil { panic(err) } }
ctx, epochs := context.Background(), %d
digits, _, err := datasets.MNIST(ctx, datasets.Cache{})
check(err)
start := time.Now()`

	timedCell = `stack, err := pretrain.Greedy(ctx, digits, []int{500, 500, 2000}, pretrain.Settings{Epochs: epochs, Seed: 1})
check(err)
_, err = finetune.Classifier(ctx, stack, digits, finetune.Settings{Epochs: epochs, InputDropout: 0.2, Dropout: 0.3, Seed: 1})
check(err)`

	lastCell = `fmt.Printf("took %v;", time.Since(start))`
)

var printedTime = regexp.MustCompile(`took (\d[^;]*);`)

func findKernel() error {
	var installed struct{ Kernelspecs map[string]any }
	listing, err := exec.Command("jupyter", "kernelspec", "list", "--json").Output()
	if err == nil {
		err = json.Unmarshal(listing, &installed)
	}
	if err == nil && installed.Kernelspecs["dbn"] == nil {
		return errors.New("the kernel is not installed: go -C notebooks/kernel run . install")
	}
	return err
}

// timeCell runs the interfaces' run in the installed kernel, which has the library as it was when installed.
func timeCell(folder string) (time.Duration, error) {
	var cells []any
	for _, code := range []string{fmt.Sprintf(firstCell, *epochs), timedCell, lastCell} {
		cells = append(cells, map[string]any{"cell_type": "code", "source": code, "metadata": struct{}{}, "outputs": []any{}, "execution_count": nil})
	}
	path := filepath.Join(folder, "run.ipynb")
	notebook, err := json.Marshal(map[string]any{"cells": cells, "metadata": struct{}{}, "nbformat": 4, "nbformat_minor": 4})
	if err = errors.Join(err, os.WriteFile(path, notebook, 0o666)); err != nil {
		return 0, err
	}
	output, err := exec.Command("jupyter", "nbconvert", "--execute", "--ExecutePreprocessor.kernel_name=dbn", "--to=notebook", "--stdout", path).CombinedOutput()
	printed := printedTime.FindSubmatch(output)
	if err != nil || printed == nil {
		return 0, errors.Join(err, fmt.Errorf("the notebook printed no time:\n%s", output))
	}
	return time.ParseDuration(string(printed[1]))
}
