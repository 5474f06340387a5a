package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/airlock/airlock/host/internal/build"
	"github.com/airlock/airlock/host/internal/source"
)

// folders maps each folder of the repository that the bundle is built from to
// its place in the build.
var folders = map[string]string{"plugins/bundle": "", "plugins/critics": "plugins/critics/", "scorers": "scorers/"}

// linked are the other modules whose code is in the bundle.
var linked = []string{"github.com/santhosh-tekuri/jsonschema/v6", "golang.org/x/text"}

// bundleSource returns the files to build, and a hash of all that decides how
// the bundle behaves. The Go version is left out, or no two machines would
// agree that a bundle is current.
func bundleSource(root string) (files source.Files, hash string, err error) {
	files = source.Files{}
	for dir, prefix := range folders {
		found, err := source.Read(filepath.Join(root, dir))
		if err != nil {
			return nil, "", err
		}
		for name, data := range found {
			if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
				files[prefix+name] = data
			}
		}
	}
	inputs := maps.Clone(files)
	inputs["airlock"] = []byte(build.Fingerprint())
	if inputs["versions"], err = linkedVersions(filepath.Join(root, "go.mod")); err != nil {
		return nil, "", err
	}
	return files, inputs.Hash(), nil
}

func linkedVersions(goMod string) ([]byte, error) {
	data, err := os.ReadFile(goMod)
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse(goMod, data, nil)
	if err != nil {
		return nil, err
	}
	var versions bytes.Buffer
	for _, r := range file.Require {
		if slices.Contains(linked, r.Mod.Path) {
			versions.WriteString(r.Mod.String() + "\n")
		}
	}
	return versions.Bytes(), nil
}
