package fingerprint

import (
	"bytes"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"regexp"
	"strings"

	"github.com/airlock/airlock/host/internal/source"
)

// ofGo goes by the tokens of the Go files, and by the bytes of all others.
func ofGo(files source.Files) string {
	normal := maps.Clone(files)
	for name, text := range files {
		if path.Ext(name) != ".go" {
			continue
		}
		if !parses(text) || mayEmbedGo(files, name) || oldConstraint.Match(text) {
			return ofBytes(files)
		}
		normal[name] = tokens(text)
	}
	return sum("go", normal)
}

var (
	// oldConstraint matches a build constraint that counts only before a blank line.
	oldConstraint = regexp.MustCompile(`//\s*\+build`)
	embed         = regexp.MustCompile(`//go:embed(.*)`)
	directive     = regexp.MustCompile(`^(//go:|//export |//line |/\*line )`)
)

func parses(text []byte) bool {
	_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	return err == nil
}

// mayEmbedGo reports whether a file embeds anything but data files, each by its
// name. A Go file that is embedded is data, comments and all.
func mayEmbedGo(files source.Files, name string) bool {
	for _, found := range embed.FindAllSubmatch(files[name], -1) {
		for pattern := range strings.FieldsSeq(string(found[1])) {
			_, named := files[path.Join(path.Dir(name), pattern)]
			if !named || path.Ext(pattern) == ".go" || strings.ContainsAny(pattern, "*?[\\\"`") {
				return true
			}
		}
	}
	return false
}

// tokens writes out a file that parses, a token to a line. It leaves out comments
// other than directives, and the separators that only a line break calls for.
func tokens(text []byte) []byte {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, text, nil, scanner.ScanComments)
	var out []byte
	held := token.ILLEGAL // a separator that waits to see what follows
	for {
		pos, tok, literal := s.Scan()
		if tok == token.COMMENT {
			if !directive.MatchString(literal) {
				continue
			}
			before := text[:file.Offset(pos)] // a directive's meaning depends on what its line starts with
			literal = string(before[bytes.LastIndexByte(before, '\n')+1:]) + literal
		}
		if held != token.ILLEGAL && tok != token.RPAREN && tok != token.RBRACE {
			out = fmt.Appendln(out, held)
		}
		switch held = token.ILLEGAL; tok {
		case token.EOF:
			return out
		case token.SEMICOLON, token.COMMA:
			held = tok
		default:
			out = fmt.Appendf(out, "%s %q\n", tok, literal)
		}
	}
}
