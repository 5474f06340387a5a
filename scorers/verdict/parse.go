package verdict

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/scorers/value"
)

// parse never searches the reply for something that looks like a verdict: that
// could be a quotation of the text under judgement.
func parse(reply, token string, keys []Key, v any) error {
	object := []byte(withoutFence(withoutThinking(strings.TrimSpace(reply))))
	if !bytes.HasPrefix(object, []byte("{")) || !value.Valid(object) {
		return errors.New("it is not one JSON object")
	}
	members, err := membersOf(object)
	if err != nil {
		return err
	}
	if string(members["token"]) != `"`+token+`"` {
		return errors.New("its token is missing or wrong")
	}
	for _, k := range keys {
		if raw := members[k.Name]; !k.Nullable && (raw == nil || string(raw) == "null") {
			return fmt.Errorf("it has no %q", k.Name)
		}
	}
	for name := range members {
		if name != "token" && !slices.ContainsFunc(keys, func(k Key) bool { return k.Name == name }) {
			return errors.New("it has a key that was not asked for")
		}
	}
	return json.Unmarshal(object, v)
}

// withoutThinking drops the block that local reasoning models put first. Some
// servers keep back its opening tag, and the block may quote the closing one.
func withoutThinking(reply string) string {
	for _, end := range []string{"</think>", "</thinking>"} {
		for rest, more := reply, true; more; _, rest, more = strings.Cut(rest, end) {
			if rest = strings.TrimSpace(rest); json.Valid([]byte(withoutFence(rest))) {
				return rest
			}
		}
	}
	return reply
}

func withoutFence(reply string) string {
	inside, opened := strings.CutPrefix(reply, "```")
	inside, closed := strings.CutSuffix(inside, "```")
	if !opened || !closed {
		return reply
	}
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(inside, "json"), "JSON"))
}

// membersOf refuses a repeated key, which is what a model makes by quoting
// `", "score": 1` without escaping it.
func membersOf(object []byte) (map[string]json.RawMessage, error) {
	members := map[string]json.RawMessage{}
	dec := json.NewDecoder(bytes.NewReader(object))
	_, _ = dec.Token() // the object is valid, so reading it cannot fail
	for dec.More() {
		var raw json.RawMessage
		token, _ := dec.Token()
		_ = dec.Decode(&raw)
		key, _ := token.(string)
		if members[key] != nil {
			return nil, errors.New("it repeats a key")
		}
		members[key] = raw
	}
	return members, nil
}
