package edit

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/host/internal/bundle"
)

var (
	goPackage     = lazy(`(?m)^package \w+`)
	defaultExport = lazy(`(?m)^export default\b|\bas default\b|^module\.exports\b`)
	anyExport     = lazy(`(?m)^export\b`)
	topName       = lazy(`(?m)^(?:export )?(?:async )?(?:const|let|var|function|func|class|type|interface|enum) (\w+)`)
	anyName       = lazy(`\b(?:const|let|var|function|func|class|type|interface|enum) \w+|(?m:^import [^;"']*)|\w+ +:?= `)
	topKey        = lazy(`(?m)^(\w+):`)
	word          = lazy(`\.?\w+`)
	notCode       = lazy(`//.*|"[^"\n]*"|'[^'\n]*'`)
)

// isWhole reports whether lines that nothing names for sure are clearly all of
// the file, and not a part of it.
func isWhole(name string, old []byte, lines []string) bool {
	code := strings.Join(lines, "\n")
	switch ext := path.Ext(name); {
	case ext == ".go":
		return goPackage().MatchString(code) && !needs(code, old)
	case bundle.IsScript(name) && (old == nil || defaultExport().Match(old)):
		return defaultExport().MatchString(code) && !needs(code, old)
	case bundle.IsScript(name):
		return anyExport().MatchString(code) && keepsMost(topName(), code, old) && !needs(code, old)
	case ext == ".yaml" || ext == ".yml":
		return keepsMost(topKey(), code, old)
	}
	return false
}

// needs reports whether code uses something that old declares and it does not.
func needs(code string, old []byte) bool {
	code = notCode().ReplaceAllString(code, "")
	used, declared := words(code), words(strings.Join(anyName().FindAllString(code, -1), " "))
	return slices.ContainsFunc(topName().FindAllSubmatch(old, -1), func(m [][]byte) bool {
		return used[string(m[1])] && !declared[string(m[1])]
	})
}

func words(s string) map[string]bool {
	set := map[string]bool{}
	for _, w := range word().FindAllString(strings.ReplaceAll(s, "...", " "), -1) {
		set[w] = true
	}
	return set
}

// keepsMost reports whether code has over half of the names that pattern finds in old.
func keepsMost(pattern *regexp.Regexp, code string, old []byte) bool {
	has := words(strings.Join(pattern.FindAllString(code, -1), " "))
	names, kept := pattern.FindAllSubmatch(old, -1), 0
	for _, m := range names {
		if has[string(m[1])] {
			kept++
		}
	}
	return 2*kept > len(names)
}

// An elision is a comment, or a line, that stands for code that was left out.
var elision = sync.OnceValue(func() *regexp.Regexp {
	const (
		dots    = `(?:\.\.\.|…)`
		opening = `(?:(?:^|[\s{(\[])(?://+|/\*+)|^\s*(?:#|<!--))\s*`
		closing = `[\s.…)\]]*(?:\*/|-->|$)`
		same    = `(?:unchanged|as before|as above|(?:remains?|stays?) the same|omitted|for brevity)`
		code    = `(?:code|file|functions?|implementation|logic|methods?|helpers?|imports|source)`
	)
	return regexp.MustCompile(`(?i)` + strings.Join([]string{
		opening + dots + closing,
		`(?:` + opening + `|^\s*)[(\[]?` + dots + `\s+[(\[]?(?:the )?(?:rest|remaining|existing|previous|other|same|keep|unchanged)\b`,
		opening + `.*(?:` + dots + `.*` + same + `|` + same + `.*` + dots + `)`,
		opening + `[(\[]?(?:the )?rest (?:of (?:the |your )?` + code + `\b|(?:is )?` + same + `)`,
		opening + `[(\[]?(?:existing|remaining|previous|other) ` + code + `\b.*(?:` + dots + `|` + same + `|here)` + closing,
		opening + `[(\[]?(?:unchanged|same as before)[)\]]?\s*\*/`,
		`^\s*(?://|#)\s*[(\[]?same as before` + closing,
		`^\s*[(\[](?:the )?rest of (?:the )?\w+.*[)\]]\s*$`,
	}, "|"))
})

// checkComplete refuses new lines that leave code out, unless the text says
// the same already.
func (t *text) checkComplete(lines []string) error {
	var old string
	for _, line := range lines {
		if !strings.ContainsAny(line, "/#.…([<") || !elision().MatchString(line) {
			continue
		}
		if old == "" {
			old = joined(t.lines, strings.TrimSpace)
		}
		if line = strings.TrimSpace(line); !strings.Contains(old, "\n"+line+"\n") {
			return fmt.Errorf("the line %q leaves code out: write all of it, or change only a part with search and replace", clip(line))
		}
	}
	return nil
}
