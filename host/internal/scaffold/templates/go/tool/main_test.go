package main

import (
	"slices"
	"testing"

	"github.com/airlock/airlock/sdk/sdktest"
)

func TestKeywords(t *testing.T) {
	got, err := keywords(args{Text: "The cat saw the dog, and the dog ran.", Limit: 2})
	if want := []keyword{{"dog", 2}, {"cat", 1}}; err != nil || !slices.Equal(got.Keywords, want) {
		t.Errorf("got %v, %v; want %v", got.Keywords, err, want)
	}
}

func TestIgnore(t *testing.T) {
	host := sdktest.New(t) // it can also stand in for HTTP, state, models and other tools
	host.Config = map[string]string{"ignore": "dog"}

	got, err := keywords(args{Text: "dog eat dog"})
	if want := []keyword{{"eat", 1}}; err != nil || !slices.Equal(got.Keywords, want) {
		t.Errorf("got %v, %v; want %v", got.Keywords, err, want)
	}
}

func TestNegativeLimit(t *testing.T) {
	if _, err := keywords(args{Limit: -1}); err == nil {
		t.Error("got no error")
	}
}
