package pack

import (
	"bytes"
	"crypto/subtle"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"aead.dev/minisign"
	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/scrypt"
)

func noPassword() (string, error) { return "", errors.New("asked for a password") }

func newKey() (minisign.PublicKey, minisign.PrivateKey) {
	pair := must(NewKeyPair(""))
	return pair.Key, must(ParseSecretKey(pair.Secret, noPassword))
}

func TestVerify(t *testing.T) {
	public, private := newKey()
	other, _ := newKey()
	id, otherID := KeyID(public.ID()), KeyID(other.ID())
	data := []byte("package")
	signature := Sign(data, private)
	both := []minisign.PublicKey{other, public}

	for _, good := range [][]byte{signature, minisign.Sign(private, data), bytes.ReplaceAll(signature, []byte("\n"), []byte(" \r\n\n"))} {
		if signer, err := (File{data, good}).Verify(both); signer != id || err != nil {
			t.Errorf("got %q, %v, want %s", signer, err, id)
		}
	}
	if signer, err := (File{data, signature}).Verify(nil); signer != "" || err != nil {
		t.Errorf("with no trusted key got %q, %v", signer, err)
	}
	for _, c := range []struct {
		file    File
		trusted []minisign.PublicKey
		want    []string
	}{
		{File{data, nil}, both, []string{"not signed", id, otherID}},
		{File{data, signature}, both[:1], []string{"signed by key " + id, "only key " + otherID}},
		{File{[]byte("packagE"), signature}, both, []string{"altered", id}},
		{File{data, bytes.Replace(signature, []byte("airlock package"), []byte("other"), 1)}, both, []string{"altered", id}},
		{File{data, signature[:100]}, both, []string{"not in minisign's format"}},
	} {
		_, err := c.file.Verify(c.trusted)
		wantError(t, err, c.want...)
	}
}

func TestAStaleSignatureShowsWithoutItsKey(t *testing.T) {
	public, private := newKey()
	signature := Sign([]byte("old"), private)
	if id := must(File{[]byte("old"), signature}.ClaimedSigner()); id != KeyID(public.ID()) {
		t.Errorf("the signer is %q", id)
	}
	_, err := File{[]byte("new"), signature}.ClaimedSigner()
	wantError(t, err, "sign it again")
}

// edited returns an unencrypted secret key after a change to its bytes.
func edited(secret []byte, edit func(raw []byte)) []byte {
	raw := must(base64.StdEncoding.AppendDecode(nil, secretKeyText.Find(secret)))
	edit(raw)
	return base64.StdEncoding.AppendEncode(nil, raw)
}

// cheaplyEncrypted has scrypt use 1 MiB, where a real key has it use 1 GiB.
func cheaplyEncrypted(secret []byte, password string) []byte {
	return edited(secret, func(raw []byte) {
		salt, sealed := raw[6:38], raw[54:]
		copy(raw[2:], "Sc")
		binary.LittleEndian.PutUint64(raw[46:], 1<<20)
		checksum := blake2b.Sum256(slices.Concat(raw[:2], sealed[:72]))
		copy(sealed[72:], checksum[:])
		subtle.XORBytes(sealed, sealed, must(scrypt.Key([]byte(password), salt, 1024, 8, 1, len(sealed))))
	})
}

func TestParseSecretKey(t *testing.T) {
	pair := must(NewKeyPair(""))
	password := func() (string, error) { return "right", nil }
	locked := cheaplyEncrypted(pair.Secret, "right")
	if key := must(ParseSecretKey(locked, password)); !pair.Key.Equal(key.Public()) {
		t.Error("it is another key")
	}
	for want, text := range map[string][]byte{
		"this is a public key": pair.Public,
		"not a secret key":     pair.Secret[:len(pair.Secret)-9],
		"the key is damaged":   edited(pair.Secret, func(raw []byte) { raw[70]++ }),
		"password is wrong":    cheaplyEncrypted(pair.Secret, "other"),
	} {
		_, err := ParseSecretKey(text, password)
		wantError(t, err, want)
	}
	if !HoldsSecretKey(slices.Concat([]byte(`const key = "`), locked)) || HoldsSecretKey(pair.Public) {
		t.Error("HoldsSecretKey is wrong")
	}
}
