package config

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/textfile"
)

// LoadContract reads a proposal's contract.yaml: the contract it wants, where
// a key left out keeps its live value, and the grants it asks for.
//
// The file is not the operator's, and an error may quote what it reads, so
// neither it nor a schema that it names may lead out of its folder. The grants
// are only a request, and may name any folder.
func LoadContract(path string, live contract.Contract) (contract.Contract, Allow, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return contract.Contract{}, Allow{}, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return contract.Contract{}, Allow{}, textfile.Unreadable(path, err)
	}
	defer root.Close()
	l := &loader{dir: dir, open: func(path string) (*os.File, error) {
		relative, err := filepath.Rel(dir, path)
		if err != nil {
			return nil, err
		}
		return root.Open(relative)
	}}
	return l.contract(filepath.Base(path), live)
}

// ContractFile is the name under which a proposal brings its contract.
const ContractFile = "contract.yaml"

// ParseContract is LoadContract for a text that lies in no folder. It reads nothing
// of the machine, so its schemas must be inline, and the paths in the grants that it
// asks for stay as they were written.
func ParseContract(text []byte, live contract.Contract) (contract.Contract, Allow, error) {
	text, err := textfile.Read(ContractFile, bytes.NewReader(text), maxFileMiB)
	if err != nil {
		return contract.Contract{}, Allow{}, err
	}
	l := &loader{open: func(string) (*os.File, error) {
		return nil, errors.New("this contract may name no file: write the schema inline")
	}}
	return l.contractIn(ContractFile, text, live)
}

func (l *loader) contract(name string, c contract.Contract) (contract.Contract, Allow, error) {
	text, err := l.read(name)
	if err != nil {
		return contract.Contract{}, Allow{}, err
	}
	return l.contractIn(name, text, c)
}

func (l *loader) contractIn(name string, text []byte, c contract.Contract) (contract.Contract, Allow, error) {
	var allow Allow
	if root := l.parse(name, text); root != nil {
		root.fields(keys{
			"description":   set(&c.Description, readText),
			"input_schema":  set(&c.InputSchema, readInputSchema),
			"output_schema": set(&c.OutputSchema, readSchema),
			"allow":         set(&allow, readAllow),
		})
	}
	if err := l.problems.Err(); err != nil {
		return contract.Contract{}, Allow{}, err
	}
	return c, allow, nil
}
