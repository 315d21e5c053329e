package datasets

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/moby/sys/atomicwriter"

	"github.com/dbn/dbn/datasets/internal/array"
	"github.com/dbn/dbn/datasets/internal/input"
)

// Cache says where built-in sets are kept and how they get there. The zero value works.
type Cache struct {
	// Dir has a folder for each set. The default is $DBN_DATA, or else "dbn" under os.UserCacheDir.
	Dir string
	// Mirror is the address of a folder with the set's four gzipped files, used in place of its home.
	Mirror string
	// Progress is called as the bytes of a file arrive. total is -1 if the server does not say.
	Progress func(file string, done, total int64)
}

// remoteSet is a set that can be downloaded.
type remoteSet struct {
	name    string
	mirrors []string
	files   []remoteFile
}

// remoteFile has the checksum of its decompressed content, since copies are often recompressed.
type remoteFile struct{ name, sha256 string }

var remoteSets = map[string]remoteSet{
	"mnist": {
		name: "mnist",
		mirrors: []string{
			"https://storage.googleapis.com/cvdf-datasets/mnist/",
			"https://ossci-datasets.s3.amazonaws.com/mnist/",
		},
		files: []remoteFile{
			{array.TrainImages, "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db"},
			{array.TrainLabels, "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5"},
			{array.TestImages, "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7"},
			{array.TestLabels, "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2"},
		},
	},
	"fashion-mnist": {
		name:    "fashion-mnist",
		mirrors: []string{"http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/"},
		files: []remoteFile{
			{array.TrainImages, "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888"},
			{array.TrainLabels, "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9"},
			{array.TestImages, "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b"},
			{array.TestLabels, "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34"},
		},
	},
}

const (
	maxDownload  = 1 << 26 // bytes of one file, compressed or not
	stallTimeout = time.Minute
)

// Fetch makes sure that the cache holds a sound copy of "mnist" or "fashion-mnist", downloading
// the files that it lacks, and returns the set's folder.
func (c Cache) Fetch(ctx context.Context, name string) (folder string, err error) {
	set, ok := remoteSets[name]
	if !ok {
		return "", fmt.Errorf("there is no set %q to fetch: choose mnist or fashion-mnist", name)
	}
	return c.fetch(ctx, set)
}

func (c Cache) fetch(ctx context.Context, set remoteSet) (string, error) {
	root, err := c.root()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(root, set.name)
	home := set.mirrors[0]
	if c.Mirror != "" {
		set.mirrors = []string{strings.TrimSuffix(c.Mirror, "/") + "/"}
	}
	missing, err := set.missingFrom(folder)
	if err != nil {
		return "", err
	}
	for i, file := range missing {
		if err := c.install(ctx, folder, file, set.mirrors); err != nil {
			if ctx.Err() != nil {
				return "", ctx.Err()
			}
			return "", fmt.Errorf("the download failed: %w\nget %s from %s and put them in %s, or set DBN_DATA to a folder that has them under %s",
				err, gzippedNames(missing[i:]), home, folder, set.name+"/")
		}
	}
	return folder, nil
}

func (c Cache) root() (string, error) {
	if dir := cmp.Or(c.Dir, os.Getenv("DBN_DATA")); dir != "" {
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("set DBN_DATA to a folder for data sets: %w", err)
	}
	return filepath.Join(dir, "dbn"), nil
}

// missingFrom returns the files that folder lacks, and checks those that it has.
func (s remoteSet) missingFrom(folder string) (missing []remoteFile, err error) {
	for _, file := range s.files {
		cached, err := openPlainOrGzipped(os.DirFS(folder), file.name)
		if errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, file)
			continue
		}
		if err == nil {
			err = file.verify(cached)
			closeInput(cached)
		}
		if err != nil {
			return nil, fmt.Errorf("%s in %s: %w; delete it to have it downloaded again", file.name, folder, err)
		}
	}
	return missing, nil
}

func openPlainOrGzipped(folder fs.FS, name string) (fs.File, error) {
	file, err := folder.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return folder.Open(name + ".gz")
	}
	return file, err
}

// install saves a file from the first mirror that has a sound copy.
func (c Cache) install(ctx context.Context, folder string, file remoteFile, mirrors []string) error {
	name := file.name + ".gz"
	var failures error
	for _, mirror := range mirrors {
		data, err := c.download(ctx, mirror, name)
		if err == nil {
			err = file.verify(bytes.NewReader(data))
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
			continue
		}
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		return atomicwriter.WriteFile(filepath.Join(folder, name), data, 0o644)
	}
	return failures
}

func (c Cache) download(ctx context.Context, mirror, name string) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("nothing arrived for %v", stallTimeout)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, mirror+name, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer closeInput(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", mirror, response.Status)
	}

	var data bytes.Buffer
	for err == nil && data.Len() < maxDownload {
		_, err = io.CopyN(&data, response.Body, 1<<15)
		stall.Reset(stallTimeout)
		if c.Progress != nil {
			c.Progress(name, int64(data.Len()), response.ContentLength)
		}
	}
	if err != nil && err != io.EOF {
		return nil, err
	}
	return data.Bytes(), nil
}

func (f remoteFile) verify(r io.Reader) error {
	content, _, err := input.Decompress(r)
	if err != nil {
		return err
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.LimitReader(content, maxDownload)); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != f.sha256 {
		return errors.New("its checksum is wrong")
	}
	return nil
}

func gzippedNames(files []remoteFile) string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.name + ".gz"
	}
	return strings.Join(names, ", ")
}

// closeInput closes something that was only read, where a failure loses nothing.
func closeInput(c io.Closer) { _ = c.Close() }
