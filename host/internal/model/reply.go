package model

import (
	"errors"
	"fmt"
	"strings"
)

var errUnreadable = errors.New("which is not in the format of its API: check the model's url and api")

// ReplyError is a reply that came, and is empty, refused or unfinished.
type ReplyError struct {
	// CutShort means that it ran out of tokens.
	CutShort bool
	why      string
}

func (e ReplyError) Error() string { return e.why }

// whole accepts only a reply that the model itself brought to an end. The reasons
// are those of both APIs.
func whole(text, reason string) error {
	switch reason {
	case "end_turn", "stop_sequence", "stop":
		if strings.TrimSpace(text) == "" {
			return ReplyError{why: "its reply is empty"}
		}
		return nil
	case "max_tokens", "length", "model_context_window_exceeded":
		return ReplyError{CutShort: true, why: "its reply was cut short: raise max_tokens, or shorten the prompt"}
	case "refusal", "content_filter":
		return ReplyError{why: "it refused to answer"}
	}
	return ReplyError{why: fmt.Sprintf("its reply is unfinished, for the reason %.40q", reason)}
}
