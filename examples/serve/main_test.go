package main

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/dbn/dbn/model"
)

func TestItServesRequestsAtOnce(t *testing.T) {
	m, err := model.Load("../../model/testdata/version1.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler(m))
	defer server.Close()

	var requests sync.WaitGroup
	for _, test := range []struct {
		body, want string
		status     int
	}{
		{`{"colour": "red", "weight": null, "size": 12.5}`, `"class":"=1+1"`, http.StatusOK},
		{`{"colour": "unseen", "weight": 90, "size": 3}`, `"class":"-1"`, http.StatusOK},
		{`{"colour": "red", "weight": 1}`, `lacks column "size"`, http.StatusUnprocessableEntity},
		{`[1, 2]`, "want a JSON object", http.StatusBadRequest},
	} {
		requests.Go(func() {
			response, err := server.Client().Post(server.URL+"/predict", "application/json", strings.NewReader(test.body))
			if err != nil {
				t.Error(err)
				return
			}
			body, err := io.ReadAll(response.Body)
			if err = errors.Join(err, response.Body.Close()); err != nil || response.StatusCode != test.status || !strings.Contains(string(body), test.want) {
				t.Errorf("%s: got %s, %s, %v; want %d with %s", test.body, response.Status, body, err, test.status, test.want)
			}
		})
	}
	requests.Wait()
}
