package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"aead.dev/minisign"

	"github.com/airlock/airlock/host/internal/pack"
)

// signatureFrame starts a zstd frame that decoders skip (RFC 8878, section 3.1.2), so a
// signed archive is one file, and still a .tar.zst.
var signatureFrame = []byte{0x5a, 0x2a, 0x4d, 0x18}

// Sign returns an archive with a signature of it, in minisign's format, in front.
func Sign(archive []byte, key minisign.PrivateKey) []byte {
	signature := pack.Sign(archive, key)
	return slices.Concat(signatureFrame, binary.LittleEndian.AppendUint32(nil, uint32(len(signature))), signature, archive)
}

// ErrUnsigned is the error of Verify for a file that does not start with a signature.
var ErrUnsigned = errors.New("it is not signed")

// Verify returns the archive in what Sign made, and the ID of the trusted key that
// signed it. It reads nothing of the archive.
func Verify(file []byte, trusted []minisign.PublicKey) (archive []byte, signer string, err error) {
	rest, ok := bytes.CutPrefix(file, signatureFrame)
	if !ok || len(rest) < 4 {
		return nil, "", ErrUnsigned
	}
	size, rest := binary.LittleEndian.Uint32(rest), rest[4:]
	switch {
	case size > pack.MaxSignature || int(size) > len(rest):
		return nil, "", errors.New("it is truncated or damaged: get it again")
	case len(trusted) == 0:
		return nil, "", errors.New("this project trusts no key: add the signer's public key to trusted_keys in airlock.yaml")
	}
	signed := pack.File{Signature: rest[:size], Data: rest[size:]}
	if signer, err = signed.Verify(trusted); err != nil {
		return nil, "", err
	}
	return signed.Data, signer, nil
}
