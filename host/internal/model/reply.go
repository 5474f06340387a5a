package model

import (
	"errors"
	"fmt"
	"strings"
)

var errUnreadable = errors.New("which is not in the format of its API: check the model's url and api")

// whole accepts only a reply that the model itself brought to an end. The reasons
// are those of both APIs.
func whole(text, reason string) error {
	switch reason {
	case "end_turn", "stop_sequence", "stop":
		if strings.TrimSpace(text) == "" {
			return errors.New("its reply is empty")
		}
		return nil
	case "max_tokens", "length", "model_context_window_exceeded":
		return errors.New("its reply was cut short: raise max_tokens, or shorten the prompt")
	case "refusal", "content_filter":
		return errors.New("it refused to answer")
	}
	return fmt.Errorf("its reply is unfinished, for the reason %.40q", reason)
}
