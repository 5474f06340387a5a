package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestCommittedFilesAreCurrent(t *testing.T) {
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		got, err := os.ReadFile(filepath.Join(project, path))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("%s is not what the generator writes: run go generate ./examples/docparse/generate", path)
		}
	}
}

func TestNumberFormat(t *testing.T) {
	for _, tt := range []struct {
		format numberFormat
		amount cents
		want   string
	}{
		{commas, 5, "0.05"},
		{commas, 99999, "999.99"},
		{commas, 123456789, "1,234,567.89"},
		{bare, 123450, "1234.50"},
		{points, 123450, "1.234,50"},
		{spaces, 123450, "1 234,50"},
		{apostrophe, 123450, "1'234.50"},
	} {
		if got := tt.format.format(tt.amount); got != tt.want {
			t.Errorf("%d cents = %q, want %q", tt.amount, got, tt.want)
		}
	}
}
