package config

import (
	"strings"

	"aead.dev/minisign"
)

// readTrustedKeys takes public keys, each written out or in a file.
func readTrustedKeys(n *node) (trusted []minisign.PublicKey) {
	for _, item := range n.list() {
		trusted = append(trusted, readPublicKey(item))
	}
	if len(trusted) == 0 { // it could mean "nobody" or "anybody"
		n.fail(`"trusted_keys" lists no key: add one, or remove it to accept unsigned plugins`)
	}
	return trusted
}

func readPublicKey(n *node) (key minisign.PublicKey) {
	const advice = `give the .pub file that "airlock keygen" wrote, or its line that starts with RW`
	written := readText(n)
	if key.UnmarshalText(lastLine(written)) == nil {
		return key
	}
	if len(written) > 40 && !strings.Contains(written, ".") || strings.Contains(written, "\n") { // it may be a secret key, so it is not quoted
		n.fail("%s is not a minisign public key: %s", n.name, advice)
	} else if text, err := n.loader.read(readName(n)); err != nil {
		n.fail("%s is no key, and no file of one: %v", n.name, err)
	} else if key.UnmarshalText(lastLine(string(text))) != nil {
		n.fail("%s holds no minisign public key: %s", written, advice)
	}
	return key
}

func lastLine(text string) []byte {
	text = strings.TrimSpace(text)
	return []byte(strings.TrimSpace(text[strings.LastIndexAny(text, "\r\n")+1:]))
}
