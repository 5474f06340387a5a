//go:build !wasip1

package sdk

import (
	"fmt"
	"io"
	"os"
)

func readInput() []byte {
	b, _ := io.ReadAll(os.Stdin) // input that is cut short fails to decode
	return b
}

func setOutput(b []byte) { _, _ = os.Stdout.Write(b) }

func setError(message string) { fmt.Fprintln(os.Stderr, message) }

func logLine(message string) { fmt.Fprintln(os.Stderr, message) }

func configValue(string) (string, bool) { return "", false }

func traceStep(name string, value []byte) { fmt.Fprintf(os.Stderr, "%s: %s\n", name, value) }

func getVar(string) []byte { return nil }

func setVar(string, []byte) {}

func httpRequest(Request) Response { return Response{} }

func hostError() (string, bool) {
	return "denied: state and HTTP denied: there is no host outside WebAssembly", true
}

func settle() {}
