package pack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"aead.dev/minisign"
)

// SignatureExt is added to a package file's name to give that of its signature.
const SignatureExt = ".minisig"

// MaxSignature is the limit on a signature file.
const MaxSignature = 1 << 20

// commentPrefix is followed by the file's digest in the trusted comment of a
// signature made here. So a stale one shows even without its public key.
const commentPrefix = "airlock package "

// File is a package as it travels, still packed.
type File struct {
	Data []byte
	// Signature is in minisign's format, or nil.
	Signature []byte
}

// KeyID spells a key's id as minisign does.
func KeyID(id uint64) string { return fmt.Sprintf("%X", id) }

// Sign returns a signature of data. It holds no time, so signing again gives the same bytes.
func Sign(data []byte, key minisign.PrivateKey) []byte {
	hashed := minisign.NewReader(bytes.NewReader(data))
	_, _ = io.Copy(io.Discard, hashed) // memory cannot fail
	return hashed.SignWithComments(key, commentPrefix+Digest(data), "signature from key "+KeyID(key.ID()))
}

// Verify requires that one of the trusted keys signed the file, and returns its id.
// With no trusted keys it checks nothing, and returns "".
func (f File) Verify(trusted []minisign.PublicKey) (signer string, err error) {
	if len(trusted) == 0 {
		return "", nil
	}
	if f.Signature == nil {
		return "", fmt.Errorf("the package is not signed, and trusted_keys asks for a signature by %s: have its author run airlock sign", keyIDs(trusted))
	}
	signature, err := f.parseSignature()
	if err != nil {
		return "", err
	}
	id, known := KeyID(signature.KeyID), false
	for _, key := range trusted {
		if minisign.Verify(key, f.Data, []byte(signature.String())) {
			return id, nil
		}
		known = known || key.ID() == signature.KeyID
	}
	if known {
		return "", fmt.Errorf("the signature by key %s does not match: the package was altered after it was signed", id)
	}
	return "", fmt.Errorf("the package is signed by key %s, and trusted_keys has only %s: add that key if you trust it", id, keyIDs(trusted))
}

// ClaimedSigner returns the key id that the signature names, or "" if there is no
// signature. That proves nothing. It is an error if the signature is malformed,
// or says itself that it is of other bytes.
func (f File) ClaimedSigner() (string, error) {
	if f.Signature == nil {
		return "", nil
	}
	signature, err := f.parseSignature()
	if err != nil {
		return "", err
	}
	if signed, ours := strings.CutPrefix(signature.TrustedComment, commentPrefix); ours && signed != Digest(f.Data) {
		return "", errors.New("the package has changed since it was signed: sign it again")
	}
	return KeyID(signature.KeyID), nil
}

// strayBlanks are what pasting leaves at the ends of lines, and between them.
var strayBlanks = regexp.MustCompile(`\s*\n\s*`)

func (f File) parseSignature() (signature minisign.Signature, err error) {
	tidied := strayBlanks.ReplaceAll(bytes.TrimSpace(f.Signature), []byte("\n"))
	if signature.UnmarshalText(f.Signature) != nil && signature.UnmarshalText(tidied) != nil {
		err = errors.New("the package's signature is not in minisign's format: sign it again")
	}
	return signature, err
}

func keyIDs(keys []minisign.PublicKey) string {
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = KeyID(key.ID())
	}
	return "key " + strings.Join(ids, " or ")
}
