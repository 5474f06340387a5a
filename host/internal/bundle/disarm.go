package bundle

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// disarm keeps a script from making esbuild read the disk past its plugins, as it
// does for a source map comment and for an import whose path is computed.
func disarm(name, text string, loader api.Loader) (string, error) {
	if strings.Contains(text, "sourceMappingURL") {
		text += "\n//# sourceMappingURL=none:" // the last one counts
	}
	if !mayLoad.MatchString(text) {
		return text, nil
	}
	code, errs := markLoads(text, loader)
	if len(errs) > 0 {
		return "", errorsIn(name, errs)
	}
	for _, call := range loadCall.FindAllStringIndex(code, -1) {
		if rest := code[call[1]:]; !plainPath.MatchString(rest) {
			return "", fmt.Errorf("%s imports a computed path, which a build cannot follow: write it as one string, not %.40s", name, strings.TrimSpace(rest))
		}
	}
	return text, nil
}

const marker = "$airlock_require"

var (
	// mayLoad matches every way to spell require or a dynamic import, and much else.
	mayLoad  = regexp.MustCompile(`require|\\u|import[^\w"'{*]*[(./]`)
	loadCall = regexp.MustCompile(`(?:` + regexp.QuoteMeta(marker) + `|\bmodule\.require|\bimport\.defer|\bimport\.source)(?:\?\.)?\(`)
	// plainPath matches a string, or an expression that starts with none and chooses none.
	plainPath = regexp.MustCompile("^(?:(?:\"[^\"\\\\]*\"|'[^'\\\\]*'|`[^`\\\\$]*`)[,)]|[^\"'`(?)]*\\))")
)

// markLoads rewrites a script in a normal form, with each require and dynamic
// import as a call of marker. A transform, unlike a build, reads no file.
func markLoads(text string, loader api.Loader) (string, []api.Message) {
	lowered := api.Transform(text, api.TransformOptions{Loader: loader, Supported: map[string]bool{"dynamic-import": false}})
	if len(lowered.Errors) > 0 {
		return "", lowered.Errors
	}
	marked := api.Transform(string(lowered.Code), api.TransformOptions{Define: map[string]string{"require": marker}, MinifyWhitespace: true})
	return string(marked.Code), marked.Errors
}

// errorsIn words the errors of a transform, which knows no file name.
func errorsIn(name string, messages []api.Message) error {
	for _, m := range messages {
		if m.Location != nil {
			m.Location.File = namespace + ":" + name
		}
	}
	return explain(messages[:1], name)
}
