package corpus

import "crypto/sha256"

// Split says who may see a case.
type Split string

const (
	// Dev cases are shown to whoever proposes a rewrite.
	Dev Split = "dev"
	// Hidden cases are seen only by the gate and the operator.
	Hidden Split = "hidden"
)

// onStack is room for what is hashed of a short case, which then needs no allocation.
const onStack = 512

type digest = [sha256.Size]byte

func groupDigest(name string) digest { return sha256.Sum256([]byte("group:" + name)) }

func inputDigest(canonical []byte) digest {
	return sha256.Sum256(append(append(make([]byte, 0, onStack), "input:"...), canonical...))
}

// splitOf places a case by the digest of its group or input. The rule is
// frozen, with both digests: a change would move hidden cases into view.
func splitOf(d digest) Split {
	if d[0]%2 == 0 {
		return Dev
	}
	return Hidden
}
