package workshop

import (
	"strings"

	"github.com/airlock/airlock/host/internal/recipe"
)

func guideTo(l Language) string {
	switch l {
	case Go:
		return goGuide + commonGuide
	case Recipe:
		return strings.TrimSpace(recipe.Guide) + "\n" + commonGuide
	case Prebuilt:
		return "This tool has no source to edit. Write one in TypeScript, as index.ts, that keeps its contract.\n" + scriptGuide + commonGuide
	}
	return scriptGuide + commonGuide
}

const scriptGuide = `The tool is an ES module: export default (args, host) => result. It may be async. Its arguments have passed the input schema, and its result must be JSON. A throw fails the call.
It runs on QuickJS: modern JavaScript, with no Node modules, process, Buffer or Intl. TypeScript's types are removed, not checked, and esbuild's warnings are errors.
It can import only its own .js, .ts, .json and .txt files. With several scripts, it starts at index or main.
The top level runs once, with no I/O: build tables and regular expressions there. Nothing that a call changes lasts.
host.log(...) and host.step(name, value) write to the trace. With the grant for each: fetch, host.files.readText(path), host.state.get(key), host.complete(prompt), host.callTool(name, args). All but fetch are synchronous.
`

const goGuide = `The tool is package main, with func init() { sdk.Tool(f) } and an empty func main() {}. f is func(Args) (Result, error), and both types go through encoding/json. An error or a panic fails the call.
Import the standard library, and "github.com/airlock/airlock/sdk". There is no go.mod, cgo or assembly, and the findings of go vet are errors.
init runs once, with no I/O: build tables and regular expressions there. Nothing that a call changes lasts.
sdk.Log(text) and sdk.Step(name, value) write to the trace. With the grant for each: sdk.HTTP, package os, sdk.GetState, sdk.Complete, sdk.CallTool.
`

const commonGuide = `Asking for anything that is not granted gets a rewrite rejected, even if it catches the error.
A rewrite must also do better on cases that you cannot see, so solve the task: source that quotes the dev inputs is rejected.`
