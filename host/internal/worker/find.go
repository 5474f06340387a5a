package worker

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

const wasmtimeCommand = "airlock-wasmtime"

// FindWasmtime looks for the Wasmtime worker beside this program, then on PATH.
func FindWasmtime() (string, error) {
	places := []string{wasmtimeCommand}
	if self, err := os.Executable(); err == nil {
		places = []string{filepath.Join(filepath.Dir(self), wasmtimeCommand), wasmtimeCommand}
	}
	for _, place := range places {
		if path, err := exec.LookPath(place); err == nil {
			return path, nil
		}
	}
	return "", errors.New("the wasmtime engine needs " + wasmtimeCommand + ", which is neither beside this program nor on PATH: " +
		"in Airlock's source, with a C compiler installed, run: go install ./host/cmd/" + wasmtimeCommand)
}
