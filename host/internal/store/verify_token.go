package store

import "regexp"

// loggedToken is the log's copy of a token. A Token's own JSON leaves out its hash.
type loggedToken struct {
	Token
	Secret Hash `json:"secret_hash,omitempty"`
}

func (t loggedToken) label() string { return "token " + t.ID }

var tokenReason = regexp.MustCompile(`^token (\S+) of (\S+), a (\S+)$`)

// replayBareToken reads an entry of format 2, which has no copy of its token. Its
// words give all but the secret's hash and the expiry.
func (a *audit) replayBareToken(e Entry) {
	words := tokenReason.FindStringSubmatch(e.Reason)
	if words == nil {
		return
	}
	t := loggedToken{Token: Token{ID: words[1], Name: words[2], Role: words[3], Created: e.Time}}
	switch made, _ := a.rows[t.label()].(loggedToken); e.Action {
	case "create_token":
		a.expect(t, nil)
	case "revoke_token":
		t.Created, t.Revoked = made.Created, true
		a.expect(t, nil)
	}
}

// asLogged returns as much of a stored token as the log knows.
func (a *audit) asLogged(t Token) loggedToken {
	stored := loggedToken{t, t.Hash}
	if copied, ok := a.rows[stored.label()].(loggedToken); ok && copied.Secret == "" {
		stored.Secret, stored.Expires = "", copied.Expires
	}
	return stored
}
