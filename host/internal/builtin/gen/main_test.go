package main

import (
	"bytes"
	"os"
	"testing"
)

func TestBundleIsCurrent(t *testing.T) {
	t.Chdir("..")
	_, hash, err := bundleSource(repoRoot)
	if err != nil {
		t.Fatal(err)
	}
	bundle, err := os.ReadFile(bundleFile)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.HasPrefix(bundle, stamp(hash)) {
		t.Errorf("%s is older than its source: run go generate ./host/internal/builtin", bundleFile)
	}
}
