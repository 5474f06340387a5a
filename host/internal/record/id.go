package record

import (
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"strings"
	"time"
)

// idText sorts as the bytes do, and has no letter that looks like a digit.
var idText = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

const (
	idPrefix = "call_"
	idBytes  = 15
)

// NewID returns a call's ID, which has 88 random bits. It starts with the second,
// so that a batch of them lands in one place in an index.
func NewID(now time.Time) string {
	var id [idBytes]byte
	binary.BigEndian.PutUint32(id[:], uint32(now.Unix())) //nolint:gosec // it may wrap
	_, _ = rand.Read(id[4:])                              // it never fails
	return idPrefix + idText.EncodeToString(id[:])
}

// IsID reports whether NewID could have returned this.
func IsID(text string) bool {
	digits, ok := strings.CutPrefix(text, idPrefix)
	if !ok || len(digits) != idText.EncodedLen(idBytes) {
		return false
	}
	id, err := idText.DecodeString(digits)
	return err == nil && len(id) == idBytes
}
