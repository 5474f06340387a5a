package pack

import (
	"errors"
	"fmt"
	"regexp"

	"aead.dev/minisign"
)

// KeyPair is a new key, as minisign's two files.
type KeyPair struct {
	Key            minisign.PublicKey
	Public, Secret []byte
}

// NewKeyPair makes a key. An empty password leaves the secret file unencrypted.
// Encrypting takes minisign's 1 GiB of memory, and a few seconds.
func NewKeyPair(password string) (KeyPair, error) {
	public, private, err := minisign.GenerateKey(nil)
	if err != nil {
		return KeyPair{}, err
	}
	secret, err := private.MarshalText()
	if password != "" {
		secret, err = minisign.EncryptKey(password, private)
	}
	text := fmt.Appendf(nil, "untrusted comment: minisign public key %s\n%s\n", KeyID(public.ID()), public)
	return KeyPair{Key: public, Public: text, Secret: append(secret, '\n')}, err
}

// secretKeyText matches the line of a secret key: 158 bytes in base64, of which the
// first six name Ed25519, scrypt or no encryption, and BLAKE2b.
var secretKeyText = regexp.MustCompile(`RW(RTY0|QAAE)Iy[A-Za-z0-9+/]{203}=`)

// HoldsSecretKey reports whether there is a secret key anywhere in text.
func HoldsSecretKey(text []byte) bool { return secretKeyText.Match(text) }

// ParseSecretKey reads a secret key file. It asks for the password only if there is one.
func ParseSecretKey(text []byte, password func() (string, error)) (key minisign.PrivateKey, err error) {
	line := secretKeyText.Find(text)
	switch {
	case line == nil && new(minisign.PublicKey).UnmarshalText(text) == nil:
		return key, errors.New("this is a public key: signing needs the secret one")
	case line == nil:
		return key, errors.New("not a secret key in minisign's format: airlock keygen makes one")
	case !minisign.IsEncrypted(line):
		return parseUnencrypted(line)
	}
	given, err := password()
	if err != nil {
		return key, err
	}
	if key, err = minisign.DecryptKey(given, line); err != nil {
		return key, errors.New("the password is wrong, or the key is damaged")
	}
	return key, nil
}

// parseUnencrypted tries the key out, since such a file has no checksum.
func parseUnencrypted(line []byte) (key minisign.PrivateKey, err error) {
	if key.UnmarshalText(line) != nil || !minisign.Verify(key.Public().(minisign.PublicKey), nil, minisign.Sign(key, nil)) {
		err = errors.New("the key is damaged")
	}
	return key, err
}
