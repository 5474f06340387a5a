package typed

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	numbered    = regexp.MustCompile(`^#\d`)
	leadingZero = regexp.MustCompile(`^[-+]?0[\d_]`)
	notFinite   = regexp.MustCompile(`(?i)^[-+]?\.(inf|nan)$`)

	kindTagged = map[string]kinds{
		"!!str": text, "!!timestamp": text, "!!int": number, "!!float": number, "!!bool": boolean, "!!null": null,
	}
	yamlTruths = map[string]string{"true": "true", "yes": "true", "on": "true", "false": "false", "no": "false", "off": "false"}
)

// scalar leaves a value as the text that it is, wherever the versions of YAML
// disagree or digits would be lost: 01234, +1415, 0x1F, 1:30, no, 2025-01-31.
func scalar(out []byte, n *yaml.Node, k kinds) ([]byte, error) {
	word := n.Value
	switch {
	case n.Style&yaml.TaggedStyle != 0:
		if k = kindTagged[n.Tag]; k == 0 {
			return nil, fmt.Errorf("JSON has no %.60q: remove the tag, or put a value that starts with ! in quotes", n.Tag)
		} else if k != text {
			word = strings.TrimSpace(word)
		}
	case n.Style != 0:
		return Quote(out, word), nil
	case numbered.MatchString(n.LineComment):
		return nil, fmt.Errorf("%.60q would be dropped as a comment: put the whole value in quotes, or a space after the #", n.LineComment)
	}
	truth, isTruth := yamlTruths[strings.ToLower(word)]
	wanted := k&text == 0 // no other reading fits, or none is known
	switch spelt := spelling(word) & (number | boolean); {
	case n.Tag == "!!null":
		return append(out, "null"...), nil
	case spelt == boolean && (wanted || k&boolean != 0), isTruth && wanted && k&boolean != 0:
		return append(out, truth...), nil
	case spelt&number != 0 && (wanted || k&spelt != 0):
		return append(out, word...), nil
	case wanted && notFinite.MatchString(word):
		return nil, fmt.Errorf("JSON has no %s: write null, a number or quoted text", word)
	case wanted && k&number != 0:
		return yamlNumber(out, word)
	case k == 0 && strings.HasPrefix(strings.TrimPrefix(word, "-"), "."):
		if spelt, ok := asJSONNumber(word); ok {
			return append(out, spelt...), nil
		}
	}
	return Quote(out, word), nil
}

// maxRadixDigits bounds a hexadecimal number, which is slow to turn into a decimal.
const maxRadixDigits = 1000

// yamlNumber reads what should be a number, and is not spelt as one in JSON.
func yamlNumber(out []byte, word string) ([]byte, error) {
	if leadingZero.MatchString(word) {
		return nil, fmt.Errorf("%.60s could be decimal or octal: drop the leading zero", word)
	}
	if spelt, ok := asJSONNumber(strings.ReplaceAll(word, "_", "")); ok {
		return append(out, spelt...), nil
	}
	if len(word) <= maxRadixDigits {
		if whole, ok := new(big.Int).SetString(word, 0); ok {
			return whole.Append(out, 10), nil
		}
	}
	return nil, fmt.Errorf("%.60q is not a number: write one like 1234.5, or put it in quotes if it is meant as text", word)
}

var parserMessage = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// SyntaxError words an error of the YAML parser. Its line may be that of the
// block around the fault, and is 0 if the parser gave none.
func SyntaxError(err error) *Error {
	parts := parserMessage.FindStringSubmatch(err.Error())
	if parts == nil {
		return &Error{Message: err.Error()}
	}
	line, _ := strconv.Atoi(parts[1])
	cause := parts[2]
	switch {
	case strings.HasPrefix(cause, "exceeded max depth"):
		return &Error{Line: line, Message: tooDeep, Limit: true}
	case strings.HasPrefix(cause, "unknown anchor"):
		return &Error{Line: line, Message: fmt.Sprintf("invalid YAML: %.100s: put a value that starts with * in quotes", cause)}
	case line > 0 && countsFromZero.MatchString(cause):
		line++
	}
	return &Error{Line: line, Message: fmt.Sprintf("invalid YAML at or just below this line: %s: "+
		`indent with plain spaces, close every quote and bracket, and quote text that has ": " or starts with a symbol`, cause)}
}

// countsFromZero matches the messages whose line is one too low.
var countsFromZero = regexp.MustCompile(`^did not find expected (key|node|'[-,]'|<)`)
