package conformance

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// A script is a section of a file in testdata/abi, and becomes an export in
// WAT. It calls the functions of library.wat. Its lines are:
//
//	f(x, "text")  a call, in Go's syntax; a string is its address and length
//	v = f(x)      an assignment
//	f(x) == 5     a check; with a string on the right, of a block's bytes
//	input: text   the call's input
//	output: text  its output, which is otherwise empty
//	error: text   the start of its "code: message"; otherwise it succeeds
//	log: text     a line of its log
//	stock: why    the stock host does not pass, or is "unchecked"
//	# a comment
type script struct {
	name, input, stock string
	expectation
	checks []string // the source of each
}

// wasiConstants are from wasi_snapshot_preview1.witx, but for DIR.
var wasiConstants = map[string]int{
	"DIR": 3, // the first preopen

	"EACCES": 2, "EBADF": 8, "EEXIST": 20, "EINVAL": 28, "EISDIR": 31, "ELOOP": 32, "ENAMETOOLONG": 37,
	"ENOENT": 44, "ENOTDIR": 54, "ENOTEMPTY": 55, "ENOTSOCK": 57, "ENOTSUP": 58, "ESPIPE": 70,

	"REALTIME": 0, "MONOTONIC": 1, "PROCESS_CPUTIME": 2, "THREAD_CPUTIME": 3, // clockid
	"CLOCK": 0, "FD_READ": 1, "FD_WRITE": 2, "ABSTIME": 1, // eventtype, subclockflags
	"CHARACTER_DEVICE": 2, "DIRECTORY": 3, "REGULAR_FILE": 4, "SYMBOLIC_LINK": 7, // filetype
	"CREAT": 1, "ONLY_DIRECTORY": 2, "EXCL": 4, "TRUNC": 8, // oflags
	"FOLLOW": 1, "APPEND": 1, "READ": 1 << 1, "WRITE": 1 << 6, // lookupflags, fdflags, rights
	"SET": 0, "CUR": 1, "END": 2, // whence
}

var (
	arithmetic  = map[token.Token]string{token.ADD: "add", token.SUB: "sub", token.MUL: "mul", token.AND: "and", token.OR: "or", token.SHL: "shl"}
	comparisons = map[token.Token]string{token.NEQ: "ne", token.GTR: "gt_s", token.GEQ: "ge_s"}
)

// assembler turns scripts into WAT, in which every value is an i64.
type assembler struct {
	t       *testing.T
	library string
	funcs   map[string]api.FunctionDefinition
	unused  map[string]bool // the imports that no script has called
	strings []byte
	locals  map[string]bool
}

const stringsAt = 4096

func newAssembler(t *testing.T) *assembler {
	a := &assembler{t: t, library: readABIFile(t, "library.wat"), unused: map[string]bool{}}
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(t.Context())
	module, err := runtime.CompileModule(t.Context(), wat(t, a.library))
	if err != nil {
		t.Fatal(err)
	}
	a.funcs = module.ExportedFunctions()
	for _, f := range module.ImportedFunctions() {
		from, name, _ := f.Import()
		if a.funcs[name] = f; from != "extism:host/user" {
			a.unused[name] = true
		}
	}
	return a
}

func readABIFile(t *testing.T, name string) string {
	text, err := os.ReadFile("testdata/abi/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// assemble makes one module of all the scripts in a text.
func (a *assembler) assemble(text string) (scripts []script, module []byte) {
	code := a.library
	for _, section := range txtar.Parse([]byte(text)).Files {
		s, body := script{name: section.Name}, ""
		a.locals = map[string]bool{}
		for line := range strings.Lines(string(section.Data)) {
			body += a.line(&s, strings.TrimSpace(line)) + "\n"
		}
		for _, local := range slices.Sorted(maps.Keys(a.locals)) {
			body = "(local $" + local + " i64) " + body
		}
		code += fmt.Sprintf("(func (export %q) %s)\n", s.name, body)
		scripts = append(scripts, s)
	}
	code += fmt.Sprintf(`(data (i32.const %d) "`, stringsAt)
	for _, b := range a.strings {
		code += fmt.Sprintf(`\%02x`, b)
	}
	return scripts, wat(a.t, code+`")`)
}

func (a *assembler) line(s *script, line string) (code string) {
	key, value, _ := strings.Cut(line, ": ")
	switch name, source, assigns := strings.Cut(line, " = "); {
	case line == "" || line[0] == '#':
	case key == "input":
		s.input = value
	case key == "output":
		s.output = value
	case key == "error":
		s.failure = value
	case key == "log":
		s.log = append(s.log, value)
	case key == "stock":
		s.stock = value
	case assigns:
		a.locals[name] = true
		return fmt.Sprintf("(local.set $%s %s)", name, a.value(a.parse(source)))
	default:
		return a.statement(s, line)
	}
	return ""
}

func (a *assembler) parse(source string) ast.Expr {
	e, err := parser.ParseExpr(source)
	if err != nil {
		a.t.Fatalf("%s: %v", source, err)
	}
	return e
}

func (a *assembler) statement(s *script, line string) string {
	e := a.parse(line)
	check, ok := e.(*ast.BinaryExpr)
	if !ok {
		return "(drop " + a.value(e) + ")"
	}
	s.checks = append(s.checks, line)
	number, got := len(s.checks)-1, a.value(check.X)
	if text, ok := a.text(check.Y); ok && check.Op == token.EQL {
		return fmt.Sprintf("(call $same_text (i64.const %d) %s (call $block %s))", number, got, text)
	}
	want := a.value(check.Y)
	if check.Op != token.EQL {
		got, want = fmt.Sprintf("(i64.extend_i32_u (i64.%s %s %s))", comparisons[check.Op], got, want), "(i64.const 1)"
	}
	return fmt.Sprintf("(call $same_number (i64.const %d) %s %s)", number, got, want)
}

// text gives the address and length of a string, if e is one.
func (a *assembler) text(e ast.Expr) (code string, ok bool) {
	literal, ok := e.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return "", false
	}
	text, at := orPanic(strconv.Unquote(literal.Value)), stringsAt+len(a.strings)
	a.strings = append(a.strings, text...)
	return fmt.Sprintf("(i32.const %d) (i32.const %d)", at, len(text)), true
}

func (a *assembler) value(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		if e.Kind == token.CHAR {
			return fmt.Sprintf("(i64.const %d)", e.Value[1])
		}
		return "(i64.const " + e.Value + ")"
	case *ast.Ident:
		if n, ok := wasiConstants[e.Name]; ok {
			return fmt.Sprintf("(i64.const %d)", n)
		}
		return "(local.get $" + e.Name + ")"
	case *ast.ParenExpr:
		return a.value(e.X)
	case *ast.UnaryExpr:
		return fmt.Sprintf("(i64.%s (i64.const 0) %s)", arithmetic[e.Op], a.value(e.X))
	case *ast.BinaryExpr:
		return fmt.Sprintf("(i64.%s %s %s)", arithmetic[e.Op], a.value(e.X), a.value(e.Y))
	}
	return a.call(e.(*ast.CallExpr))
}

func (a *assembler) call(e *ast.CallExpr) string {
	name := e.Fun.(*ast.Ident).Name
	f, ok := a.funcs[name]
	if !ok {
		a.t.Fatalf("library.wat has no function %s", name)
	}
	delete(a.unused, name)
	code, params := "(call $"+name, f.ParamTypes()
	for _, arg := range e.Args {
		if text, ok := a.text(arg); ok {
			code, params = code+text, params[2:]
		} else if params[0] == api.ValueTypeI32 {
			code, params = code+"(i32.wrap_i64 "+a.value(arg)+")", params[1:]
		} else {
			code, params = code+a.value(arg), params[1:]
		}
	}
	switch results := f.ResultTypes(); {
	case len(results) == 0:
		return code + ") (i64.const 0)"
	case results[0] == api.ValueTypeI32:
		return "(i64.extend_i32_u " + code + "))"
	}
	return code + ")"
}
