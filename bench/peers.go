package main

import (
	"embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/model/onnx"
)

//go:embed peers/*.py
var peerScripts embed.FS

// peerFiles is how the peers get a job's data and model.
type peerFiles struct {
	Rows   string `json:"rows_file"`
	Labels string `json:"labels_file"`
	Model  string `json:"model_file"`
	ONNX   string `json:"onnx_file"`
}

// library is the start of a peer's name. The peers of one library share their threads.
var library = regexp.MustCompile(`^\w+`)

// peersFor hands a job to the peers, and returns each one that can do it. Without -python there are none.
func (s *benchmark) peersFor(j job) (peers []*contender, err error) {
	if *python == "" {
		return nil, nil
	}
	if s.peers == nil {
		if s.peers, err = startPeers(s.folder); err != nil {
			return nil, err
		}
	}
	files, err := s.share(j)
	if err != nil {
		return nil, err
	}
	var names []string
	err = s.peers.ask(map[string]any{"workload": struct {
		workload
		peerFiles
	}{j.workload, files}}, &names)
	for _, name := range names {
		peer := s.peers.contender(name)
		peer.pool = library.FindString(name)
		peers = append(peers, peer)
	}
	return peers, err
}

func startPeers(folder string) (*process, error) {
	if err := os.CopyFS(folder, peerScripts); err != nil {
		return nil, err
	}
	command := exec.Command(*python, filepath.Join(folder, "peers", "serve.py"))
	// glibc would hand each large temporary back to the system, and fault it in again in the next step.
	command.Env = append(os.Environ(), "MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=4000000000")
	return start(command)
}

func (s *benchmark) share(j job) (files peerFiles, err error) {
	const mostValues = 50_000_000 // the peers hold dense float32 rows, and these are more than any cache
	in := func(name string) string { return filepath.Join(s.folder, name) }
	files = peerFiles{in("rows.npy"), in("labels.npy"), in("model.safetensors"), in("model.onnx")}
	if s.shared != j.data.name {
		rows := min(j.set.Len(), mostValues/j.set.Width())
		s.shared, err = j.data.name, errors.Join(
			saveNPY(files.Rows, batch.Generated{Rows: rows, Columns: j.set.Width(), Fill: j.set.Read}),
			saveNPY(files.Labels, batch.Generated{Rows: rows, Columns: 1, Fill: func(dst []float32, row int) { dst[0] = float32(j.set.Labels[row]) }}))
	}
	if j.model != nil {
		err = errors.Join(err, j.model.Save(files.Model))
	}
	if j.Kind == predict {
		err = errors.Join(err, onnx.Export(files.ONNX, j.model, 0))
	}
	return files, err
}
