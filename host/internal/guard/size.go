package guard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/host"
)

// Cap is limits.output_tokens. Zero is no cap.
//
// Its tokens are an estimate, since the client's tokeniser is not known: four ASCII
// characters make one, and any other character is one.
type Cap int64

// quarters is the size of a character in quarters of a token.
func quarters(r rune) int64 {
	if r < utf8.RuneSelf {
		return 1
	}
	return 4
}

func sizeOf(text string) (size int64) {
	for _, r := range text {
		size += quarters(r)
	}
	return size
}

func tokensIn(size int64) int64 { return (size + 3) / 4 }

// Refuse returns the error for a structured result that is over the cap, and otherwise nil.
func (c Cap) Refuse(value json.RawMessage) *host.Error {
	if c == 0 || !structured(value) {
		return nil
	}
	tokens := tokensIn(sizeOf(string(bytes.TrimSpace(value))))
	if tokens <= int64(c) {
		return nil
	}
	return &host.Error{Code: host.CodeOutput, Message: fmt.Sprintf(
		"the result has about %d tokens, over the limit of %d (limits.output_tokens), and JSON cannot be cut: ask for less", tokens, c)}
}

// Cut returns the start of some content that fits the cap, with a mark after it, or
// nil if it all fits. What is not text counts as its JSON, and is kept whole or left out.
func (c Cap) Cut(content []mcp.Content) []mcp.Content {
	if c == 0 {
		return nil
	}
	sizes, total := make([]int64, len(content)), int64(0)
	for i, item := range content {
		sizes[i] = sizeOf(wording(item))
		total += sizes[i]
	}
	if tokensIn(total) <= int64(c) {
		return nil
	}
	room, whole := 4*int64(c), 0
	for ; sizes[whole] <= room; whole++ {
		room -= sizes[whole]
	}
	last := new(mcp.TextContent)
	if text, ok := content[whole].(*mcp.TextContent); ok {
		*last = *text
		last.Text = start(text.Text, room) + "\n"
	}
	last.Text += fmt.Sprintf("[cut: the result has about %d tokens, over the limit of %d]", tokensIn(total), c)
	return append(slices.Clone(content[:whole]), last)
}

func wording(content mcp.Content) string {
	if text, ok := content.(*mcp.TextContent); ok {
		return text.Text
	}
	data, _ := json.Marshal(content) // it was JSON
	return string(data)
}

// start returns as many whole characters as there is room for.
func start(text string, room int64) string {
	for i, r := range text {
		if room -= quarters(r); room < 0 {
			return text[:i]
		}
	}
	return text
}
