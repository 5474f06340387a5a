package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/jsonx"
)

var errTooLarge = invalidRequest(fmt.Errorf("the request is over the limit of %d MiB", host.MaxInput>>20))

func invalidRequest(cause error) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: cause.Error()}
}

// screen says why a request must not reach the SDK, or returns nil.
func screen(request []byte) *jsonrpc.Error {
	if len(request) > host.MaxInput {
		return errTooLarge
	}
	switch err := jsonx.Check(request); {
	case errors.Is(err, jsonx.ErrTooDeep):
		return invalidRequest(err)
	case err != nil:
		return &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: err.Error()}
	}
	return nil
}

// refusal is the answer to a request that was turned away. A nil id is null.
func refusal(id json.RawMessage, why *jsonrpc.Error) []byte {
	data, _ := json.Marshal(struct { // an id from findID always encodes
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   *jsonrpc.Error  `json:"error"`
	}{"2.0", id, why})
	return data
}

// edge is how much of each end of a request findID reads.
const edge = 1 << 10

const (
	idMember    = `\s*"id"\s*:\s*(-?(?:0|[1-9]\d*)|"[^"\\\x00-\x1f]*")\s*`
	otherMember = `\s*"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"\s*`
)

var (
	leadingID  = regexp.MustCompile(`^\s*\{(?:` + otherMember + `,)*` + idMember + `[,}]`)
	trailingID = regexp.MustCompile(`,` + idMember + `(?:,` + otherMember + `)*\}\s*$`)
)

// findID finds the id of a request that is not fit to parse, so that its client
// hears the refusal and does not wait. The id comes before or after the params,
// so the two ends are enough. The tail is nil if it has not been read.
func findID(head, tail []byte) json.RawMessage {
	match := leadingID.FindSubmatch(head[:min(len(head), edge)])
	if match == nil {
		match = trailingID.FindSubmatch(lastBytes(tail))
	}
	if match == nil || !utf8.Valid(match[1]) {
		return nil
	}
	return match[1]
}

func lastBytes(data []byte) []byte { return data[max(len(data)-edge, 0):] }
