package main

import "testing"

func TestItLearns(t *testing.T) {
	if err := run(); err != nil {
		t.Fatal(err)
	}
}
