package bundle

import (
	"encoding/json"
	"strings"
)

// lineTable boils a source map down to what plugins/prelude/stack.ts reads: for
// each line of the bundle, runs of three numbers, which say that from this column
// on it comes from that file and line.
func lineTable(sourceMap []byte) (string, error) {
	var in struct {
		Sources  []string
		Mappings string
	}
	if err := json.Unmarshal(sourceMap, &in); err != nil {
		return "", err
	}
	for i, name := range in.Sources {
		in.Sources[i] = strings.TrimPrefix(name, namespace+":")
	}
	table, err := json.Marshal(map[string]any{"files": in.Sources, "lines": runs(in.Mappings)})
	return string(table), err
}

func runs(mappings string) (lines [][]int) {
	file, line := 0, 1
	for segments := range strings.SplitSeq(mappings, ";") {
		column, found := 0, []int{}
		for segment := range strings.SplitSeq(segments, ",") {
			step, n := decodeSegment(segment)
			column, file, line = column+step[0], file+step[1], line+step[2]
			if end := len(found); n > 1 && (end == 0 || found[end-2] != file || found[end-1] != line) {
				found = append(found, column, file, line)
			}
		}
		lines = append(lines, found)
	}
	return lines
}

// decodeSegment reads the first n of three numbers in base64 VLQ.
func decodeSegment(segment string) (numbers [3]int, n int) {
	const digits, more = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 32
	value, shift := 0, 0
	for i := 0; i < len(segment) && n < len(numbers); i++ {
		digit := strings.IndexByte(digits, segment[i])
		value, shift = value|digit%more<<shift, shift+5
		if digit >= more {
			continue
		}
		if numbers[n] = value >> 1; value&1 != 0 {
			numbers[n] = -numbers[n]
		}
		value, shift, n = 0, 0, n+1
	}
	return numbers, n
}
