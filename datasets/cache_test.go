package datasets

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
)

func gzipped(t testing.TB, content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(content))
	check(t, errors.Join(err, w.Close()))
	return packed.String()
}

// serve starts a loopback server that promises size bytes and sends body.
func serve(t *testing.T, body string, size int) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Content-Length", strconv.Itoa(size))
		_, _ = w.Write([]byte(body))
	}))
	t.Cleanup(server.Close)
	return server.URL + "/", requests
}

func toySet(mirrors ...string) remoteSet {
	return remoteSet{"toy", mirrors, []remoteFile{{"digits", fmt.Sprintf("%x", sha256.Sum256([]byte("content")))}}}
}

func TestFetchDownloadsOnceFromASoundMirror(t *testing.T) {
	body := gzipped(t, "content")
	bad, _ := serve(t, "junk", 4)
	good, requests := serve(t, body, len(body))
	var progress []int64
	t.Setenv("DBN_DATA", t.TempDir())
	cache := Cache{Progress: func(_ string, done, total int64) { progress = []int64{done, total} }}
	for range 2 {
		folder, err := cache.fetch(t.Context(), toySet(bad, good))
		check(t, err)
		equal(t, []string{folder}, filepath.Join(os.Getenv("DBN_DATA"), "toy"))
	}
	equal(t, []int32{requests.Load()}, 1)
	equal(t, progress, int64(len(body)), int64(len(body)))

	check(t, os.WriteFile(filepath.Join(os.Getenv("DBN_DATA"), "toy", "digits.gz"), []byte("spoilt"), 0o644))
	_, err := cache.fetch(t.Context(), toySet(good))
	mentions(t, err, "digits", "checksum", "delete it")
}

func TestFailedFetchLeavesNothingAndSaysWhatToDo(t *testing.T) {
	body := gzipped(t, "content")
	cut, _ := serve(t, body[:10], len(body))
	wrong, _ := serve(t, body, len(body))
	for _, mirror := range []string{cut, wrong} {
		cache := Cache{Dir: t.TempDir(), Mirror: mirror}
		_, _, err := MNIST(t.Context(), cache)
		mentions(t, err, "train-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz", filepath.Join(cache.Dir, "mnist"), "DBN_DATA", remoteSets["mnist"].mirrors[0])
		if left, _ := os.ReadDir(cache.Dir); len(left) > 0 {
			t.Errorf("the cache holds %v", left)
		}
	}
}

func TestFetchStopsWhenCancelled(t *testing.T) {
	mirror, _ := serve(t, "", 0)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := FashionMNIST(ctx, Cache{Dir: t.TempDir(), Mirror: mirror}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}
