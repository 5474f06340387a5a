// Package script is the form in which JavaScript travels inside a module.
//
// Such a module is an interpreter followed by custom sections of text. The host
// takes those off, and offers each to the initialiser as the config value of the
// section's name. All scripts thus share one compiled interpreter, and a stored
// module still needs nothing else.
package script

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

// The names of the sections.
const (
	prefix = "airlock:js/"
	// Prelude is the code that runs first, and loads the rest.
	Prelude = prefix + "prelude"
	// Code is the author's, as one ES module.
	Code = prefix + "code"
	// Lines leads from places in Code back to the author's files.
	Lines = prefix + "lines"
)

const (
	headerSize    = 8
	customSection = 0
)

// Join returns the interpreter followed by the sections.
func Join(interpreter []byte, sections map[string]string) []byte {
	module := slices.Clip(interpreter)
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		content := append(appendSized(nil, []byte(name)), sections[name]...)
		module = appendSized(append(module, customSection), content)
	}
	return module
}

func appendSized(b, field []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(field))), field...)
}

// Split reverses Join. It returns any other module, valid or not, as it is.
func Split(module []byte) (interpreter []byte, sections map[string]string) {
	interpreter, sections = module, map[string]string{}
	for rest := module[min(headerSize, len(module)):]; len(rest) > 0; {
		content, after, ok := cutSized(rest[1:])
		name, text, named := cutSized(content)
		ours := rest[0] == customSection && named && strings.HasPrefix(string(name), prefix)
		if !ok || !ours && len(sections) > 0 {
			return module, nil
		}
		if ours {
			interpreter = module[:min(len(interpreter), len(module)-len(rest))]
			sections[string(name)] = string(text)
		}
		rest = after
	}
	return interpreter, sections
}

func cutSized(b []byte) (field, rest []byte, ok bool) {
	size, n := binary.Uvarint(b)
	if n <= 0 || size > uint64(len(b)-n) {
		return nil, nil, false
	}
	return b[n:][:size], b[n:][size:], true
}
