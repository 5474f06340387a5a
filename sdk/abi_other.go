//go:build !wasip1

package sdk

import (
	"fmt"
	"io"
	"os"

	"github.com/airlock/airlock/sdk/internal/native"
)

func readInput() []byte {
	b, _ := io.ReadAll(os.Stdin) // input that is cut short fails to decode
	return b
}

func setOutput(b []byte) { _, _ = os.Stdout.Write(b) }

func setError(message string) { fmt.Fprintln(os.Stderr, message) }

func settle() {}

func logLine(message string) { host().Log(message) }

func configValue(key string) (string, bool) { return host().Config(key) }

func traceStep(name string, value []byte) { host().Step(name, value) }

func getVar(key string) ([]byte, error) { return host().GetState(key) }

func setVar(key string, value []byte) error { return host().SetState(key, value) }

func httpRequest(r Request) (Response, error) {
	response, err := host().HTTP(native.Request(r))
	return Response(response), err
}

func complete(model string, body []byte) ([]byte, error) { return host().Complete(model, body) }

func embedTexts(model string, body []byte) ([]byte, error) { return host().Embed(model, body) }

func callTool(name string, args []byte) ([]byte, error) { return host().CallTool(name, args) }

func host() native.Host {
	if h := native.Current.Load(); h != nil {
		return *h
	}
	return noHost{}
}

var errNoHost = fmt.Errorf("%w: there is no host outside WebAssembly (a test gets one from sdktest.New)", ErrDenied)

// noHost grants nothing.
type noHost struct{}

func (noHost) Config(string) (string, bool)                 { return "", false }
func (noHost) Log(message string)                           { fmt.Fprintln(os.Stderr, message) }
func (noHost) Step(name string, value []byte)               { fmt.Fprintf(os.Stderr, "%s: %s\n", name, value) }
func (noHost) GetState(string) ([]byte, error)              { return nil, errNoHost }
func (noHost) SetState(string, []byte) error                { return errNoHost }
func (noHost) HTTP(native.Request) (native.Response, error) { return native.Response{}, errNoHost }
func (noHost) Complete(string, []byte) ([]byte, error)      { return nil, errNoHost }
func (noHost) Embed(string, []byte) ([]byte, error)         { return nil, errNoHost }
func (noHost) CallTool(string, []byte) ([]byte, error)      { return nil, errNoHost }
