package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dbn/dbn/internal/tensorfile"
	"github.com/dbn/dbn/train"
)

const checkpointSuffix = ".checkpoint"

// checkpoints keeps the state of each phase in a file of its own. To resume is then simply to run the job
// again: a phase is restored when it starts, and one that had finished ends at once.
type checkpoints struct {
	dir     string // "" keeps nothing
	seconds float64
	note    func(format string, values ...any)

	savedAt   time.Time
	savedStep int
}

// around lets other callbacks see a restored state, and change the state before it is saved.
func (c *checkpoints) around(callbacks []train.Callback) []train.Callback {
	if c.dir == "" {
		return callbacks
	}
	return slices.Concat([]train.Callback{c.restore}, callbacks, []train.Callback{c.save})
}

func (c *checkpoints) path(p *train.Progress) string {
	return filepath.Join(c.dir, strings.ReplaceAll(p.Name, " ", "-")+checkpointSuffix)
}

func (c *checkpoints) restore(p *train.Progress) error {
	if p.Event != train.Started {
		return nil
	}
	c.savedAt, c.savedStep = time.Now(), 0
	tensors, metadata, err := tensorfile.Read(c.path(p))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	state := train.State{Tensors: tensors}
	if err == nil {
		err = json.Unmarshal([]byte(metadata["state"]), &state)
	}
	if err == nil {
		err = p.Restore(state)
	}
	if err != nil {
		return fmt.Errorf("%w; delete %s to train this phase again", err, c.path(p))
	}
	c.savedStep = p.Step
	c.note("%s: restored at step %d of %d", p.Name, p.Step, p.Steps())
	return nil
}

func (c *checkpoints) save(p *train.Progress) error {
	due := p.Event == train.Finished || p.Event == train.Interrupted || time.Since(c.savedAt).Seconds() >= c.seconds
	if !due || p.Step == c.savedStep {
		return nil
	}
	state, err := json.Marshal(p.State)
	if err == nil {
		err = tensorfile.Write(c.path(p), p.Tensors, map[string]string{"state": string(state)})
	}
	if err != nil {
		return fmt.Errorf("%w; --resume goes on from the last good checkpoint", err)
	}
	c.savedAt, c.savedStep = time.Now(), p.Step
	return nil
}
