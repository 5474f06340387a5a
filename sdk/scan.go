package sdk

import "bytes"

// In WebAssembly, encoding/json takes some hundreds of instructions for each byte,
// which is most of what a small scorer costs. This file finds the members of an
// object in one pass. It only ever says yes to valid JSON, and leaves whatever
// else to encoding/json, with its errors.

const (
	// invalid is the end of what the scanner declines.
	invalid = -1
	// maxScanDepth is the deepest nesting that it follows.
	maxScanDepth = 64
)

// members gives visit each key, as it is spelt, and value of an object. It
// reports whether that is all of b, and visit accepted every one.
func members(b []byte, visit func(key, value []byte) bool) bool {
	i := skipSpace(b, 0)
	if !has(b, i, '{') {
		return false
	}
	i = objectEnd(b, i, 0, visit)
	return i != invalid && skipSpace(b, i) == len(b)
}

// within is false for invalid too, and spares b[i] its own check.
func within(b []byte, i int) bool { return uint(i) < uint(len(b)) }

func has(b []byte, i int, c byte) bool { return within(b, i) && b[i] == c }

func skipSpace(b []byte, i int) int {
	for within(b, i) && b[i] <= ' ' && (b[i] == ' ' || b[i] == '\n' || b[i] == '\t' || b[i] == '\r') {
		i++
	}
	return i
}

// valueEnd returns the index after the value that starts at b[i], or invalid. So
// do the functions below it, each for its kind of value.
func valueEnd(b []byte, i, depth int) int {
	if !within(b, i) || depth > maxScanDepth {
		return invalid
	}
	switch b[i] {
	case '"':
		return stringEnd(b, i)
	case '{':
		return objectEnd(b, i, depth, nil)
	case '[':
		return arrayEnd(b, i, depth)
	case 't':
		return wordEnd(b, i, "true")
	case 'f':
		return wordEnd(b, i, "false")
	case 'n':
		return wordEnd(b, i, "null")
	}
	return numberEnd(b, i)
}

func objectEnd(b []byte, i, depth int, visit func(key, value []byte) bool) int {
	if i = skipSpace(b, i+1); has(b, i, '}') {
		return i + 1
	}
	for has(b, i, '"') {
		keyEnd := stringEnd(b, i)
		if keyEnd == invalid {
			break
		}
		colon := skipSpace(b, keyEnd)
		if !has(b, colon, ':') {
			break
		}
		start := skipSpace(b, colon+1)
		end := valueEnd(b, start, depth+1)
		if end == invalid || visit != nil && !visit(b[i+1:keyEnd-1], b[start:end:end]) {
			break
		}
		if i = skipSpace(b, end); has(b, i, '}') {
			return i + 1
		} else if !has(b, i, ',') {
			break
		}
		i = skipSpace(b, i+1)
	}
	return invalid
}

func arrayEnd(b []byte, i, depth int) int {
	if i = skipSpace(b, i+1); has(b, i, ']') {
		return i + 1
	}
	for {
		if i = valueEnd(b, i, depth+1); i == invalid {
			return invalid
		}
		if i = skipSpace(b, i); has(b, i, ']') {
			return i + 1
		} else if !has(b, i, ',') {
			return invalid
		}
		i = skipSpace(b, i+1)
	}
}

func stringEnd(b []byte, i int) int {
	for i++; within(b, i); i++ {
		switch c := b[i]; {
		case c > '"' && c != '\\': // most are
		case c == '"':
			return i + 1
		case c < ' ':
			return invalid
		case c == '\\':
			if i++; !validEscape(b[i:]) {
				return invalid
			}
		}
	}
	return invalid
}

// validEscape checks what follows a backslash.
func validEscape(b []byte) bool {
	if len(b) == 0 {
		return false
	}
	switch b[0] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return true
	case 'u':
		return len(b) > 4 && len(bytes.TrimLeft(b[1:5], "0123456789abcdefABCDEF")) == 0
	}
	return false
}

func wordEnd(b []byte, i int, word string) int {
	if end := i + len(word); end <= len(b) && string(b[i:end]) == word {
		return end
	}
	return invalid
}

func numberEnd(b []byte, i int) int {
	if has(b, i, '-') {
		i++
	}
	if has(b, i, '0') {
		i++
	} else {
		i = digitsEnd(b, i)
	}
	if has(b, i, '.') {
		i = digitsEnd(b, i+1)
	}
	if has(b, i, 'e') || has(b, i, 'E') {
		if i++; has(b, i, '+') || has(b, i, '-') {
			i++
		}
		i = digitsEnd(b, i)
	}
	return i
}

func digitsEnd(b []byte, start int) int {
	i := start
	for within(b, i) && b[i]-'0' <= 9 {
		i++
	}
	if i == start {
		return invalid
	}
	return i
}
