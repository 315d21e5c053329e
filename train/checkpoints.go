package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dbn/dbn/internal/tensorfile"
)

// CheckpointSuffix ends the name of each file that Checkpointed writes.
const CheckpointSuffix = ".checkpoint"

// Checkpointed returns the callbacks between two more, which keep each phase's state in a file of its own in a
// folder: at the given interval, when interrupted, and when finished. To resume, run the same job again. A phase
// is restored when it starts, and one that had finished ends at once. Other data or settings need another folder.
func Checkpointed(folder string, every time.Duration, callbacks ...Callback) []Callback {
	c := &checkpoints{folder: folder, every: every}
	return slices.Concat([]Callback{c.restore}, callbacks, []Callback{c.save})
}

type checkpoints struct {
	folder    string
	every     time.Duration
	savedAt   time.Time
	savedStep int
}

func (c *checkpoints) path(p *Progress) string {
	return filepath.Join(c.folder, strings.ReplaceAll(p.Name, " ", "-")+CheckpointSuffix)
}

func (c *checkpoints) restore(p *Progress) error {
	if p.Event != Started {
		return nil
	}
	c.savedAt, c.savedStep = time.Now(), 0
	tensors, metadata, err := tensorfile.Read(c.path(p))
	if errors.Is(err, fs.ErrNotExist) {
		return os.MkdirAll(c.folder, 0o777)
	}
	state := State{Tensors: tensors}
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
	return nil
}

func (c *checkpoints) save(p *Progress) error {
	due := p.Event == Finished || p.Event == Interrupted || time.Since(c.savedAt) >= c.every
	if !due || p.Step == c.savedStep {
		return nil
	}
	state, err := json.Marshal(p.State)
	if err == nil {
		err = tensorfile.Write(c.path(p), p.Tensors, map[string]string{"state": string(state)})
	}
	if err != nil {
		return fmt.Errorf("%w; resuming goes on from the last good checkpoint", err)
	}
	c.savedAt, c.savedStep = time.Now(), p.Step
	return nil
}
