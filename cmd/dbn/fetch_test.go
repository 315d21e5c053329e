package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// The true files are too large to keep here, so the mirror serves others, and the checksum shows that they arrived.
func TestFetchDownloadsFromTheMirrorAndChecksWhatComes(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/sets/train-images-idx3-ubyte.gz" {
			t.Errorf("asked for %s", r.URL)
		}
		_, _ = w.Write([]byte("no digits"))
	}))
	defer mirror.Close()
	t.Setenv("DBN_DATA", t.TempDir())
	output, err := command(t, "dbn", "fetch", "mnist", "--mirror", mirror.URL+"/sets").CombinedOutput()
	if err == nil || !strings.Contains(string(output), "downloading train-images") || !strings.Contains(string(output), "checksum is wrong") {
		t.Errorf("got %v:\n%s", err, output)
	}
}
