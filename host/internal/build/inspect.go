package build

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/airlock/airlock/host/internal/source"
)

// forbidden matches the directives that make the toolchain name, or trust,
// files outside the source. It works on text so that a file cannot hide one
// by parsing differently here and in the compiler.
var forbidden = regexp.MustCompile(`(?m)^\x{FEFF}?//line .*:|/\*line |//go:cgo_`)

// inspect refuses source that must not reach the compiler, and source that
// would compile to a module that no call can use.
func inspect(files source.Files, deps Deps) error {
	var s survey
	for _, name := range files.Names() {
		if path.Ext(name) != ".go" || isTest(name) {
			continue
		}
		data := files[name]
		if at := forbidden.FindIndex(data); at != nil {
			line := 1 + bytes.Count(data[:at[0]], []byte("\n"))
			return errorf("%s:%d: line and cgo directives are not allowed: remove this comment", name, line)
		}
		if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
			return errorf("%s:1: the file is UTF-16, and Go source must be UTF-8: save it as that", name)
		}
		if err := s.add(name, data); err != nil {
			return err
		}
	}
	return s.verdict(deps)
}

// A survey is what the Go files of a source declare between them.
type survey struct {
	unparsed bool   // some file is left for the compiler to explain
	main     bool   // the top folder has func main in package main
	handler  bool   // something is registered or exported
	inMain   string // file:line of a registration that would never run
}

func (s *survey) verdict(deps Deps) error {
	switch {
	case s.unparsed:
		return nil
	case !s.main:
		return errorf("the source has no main: its top folder must be package main, with an empty func main() {}")
	case s.handler:
		return nil
	case s.inMain != "":
		return errorf("%s: main never runs in a plugin: register the handler in func init", s.inMain)
	case deps.declared: // a dependency may register one
		return nil
	}
	return errorf("the source registers no handler: call sdk.Tool, sdk.Scorer or sdk.Critic from func init, with sdk imported from %s", sdkPackage)
}

func (s *survey) add(name string, data []byte) error {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, data, parser.SkipObjectResolution)
	s.unparsed = s.unparsed || err != nil
	where := func(n ast.Node) string { return name + ":" + strconv.Itoa(fset.Position(n.Pos()).Line) }
	if spec := findImport(file, "C"); spec != nil {
		return errorf("%s: cgo is not available in a plugin: remove import \"C\"", where(spec))
	}
	s.handler = s.handler || bytes.Contains(data, []byte("//go:wasmexport "))

	sdk := findImport(file, sdkPackage)
	for _, decl := range file.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		isMain := ok && fn.Recv == nil && fn.Name.Name == "main" && file.Name.Name == "main" && !strings.Contains(name, "/")
		s.main = s.main || isMain
		if use := findRegistration(decl, sdk); use != nil && isMain {
			s.inMain = where(use)
		} else if use != nil {
			s.handler = true
		}
	}
	return nil
}

func findImport(file *ast.File, importPath string) *ast.ImportSpec {
	for _, spec := range file.Imports {
		if p, _ := strconv.Unquote(spec.Path.Value); p == importPath {
			return spec
		}
	}
	return nil
}

// findRegistration returns the first mention in decl of Tool, Scorer or
// Critic from the given import, which may be nil.
func findRegistration(decl ast.Decl, sdk *ast.ImportSpec) ast.Node {
	if sdk == nil {
		return nil
	}
	qualifier := "sdk"
	if sdk.Name != nil {
		qualifier = sdk.Name.Name
	}
	for node := range ast.Preorder(decl) {
		name, _ := node.(*ast.Ident)
		from := "."
		if sel, ok := node.(*ast.SelectorExpr); ok {
			if x, ok := sel.X.(*ast.Ident); ok {
				from, name = x.Name, sel.Sel
			}
		}
		if name != nil && from == qualifier && (name.Name == "Tool" || name.Name == "Scorer" || name.Name == "Critic") {
			return node
		}
	}
	return nil
}
