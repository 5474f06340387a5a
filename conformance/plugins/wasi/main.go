// Wasi uses files and timers as an ordinary Go program does, and reports what
// it saw. It is a plugin and also a native command, so that the two can be
// compared.
//
// Its folder must hold given.txt, link (to given.txt), a folder many with many
// files, and a folder nested with many folders.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strings"
	"syscall"

	"github.com/airlock/airlock/sdk"
)

func init() { sdk.Tool(exercise) }

func main() {
	lines, err := exercise(os.Args[1])
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(lines)
	}
	if err != nil {
		log.Fatal(err)
	}
}

var report []string

func exercise(dir string) ([]string, error) {
	if err := os.Chdir(dir); err != nil {
		return nil, err
	}
	for _, part := range []func(){wholeFiles, openFiles, temporaryFiles, links, folders, largeFolders, walk, sleepers} {
		part()
	}
	return report, nil
}

// errnos names the errors whose numbers and words differ between systems.
var errnos = map[syscall.Errno]string{
	syscall.EBADF: "EBADF", syscall.EEXIST: "EEXIST", syscall.EINVAL: "EINVAL", syscall.EISDIR: "EISDIR",
	syscall.ENOENT: "ENOENT", syscall.ENOTDIR: "ENOTDIR", syscall.ENOTEMPTY: "ENOTEMPTY",
}

// see returns a function that adds the results of an operation to the report.
func see(what string) func(results ...any) {
	return func(results ...any) {
		line := []string{what + ":"}
		for _, result := range results {
			line = append(line, describe(result))
		}
		report = append(report, strings.Join(line, " "))
	}
}

func describe(result any) string {
	switch v := result.(type) {
	case error:
		if errno, ok := errors.AsType[syscall.Errno](v); ok && errnos[errno] != "" {
			return errnos[errno]
		}
	case []byte:
		return fmt.Sprintf("%q", v)
	case *os.File:
		return fmt.Sprint(v != nil)
	case fs.FileInfo:
		if v.Mode().IsRegular() {
			return fmt.Sprint(v.Name(), " of ", v.Size(), " bytes")
		}
		return fmt.Sprint(v.Name(), " ", v.Mode().Type())
	}
	return fmt.Sprint(result)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
