package compare

import (
	"crypto/sha256"

	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/tool"
)

// maxRemembered is the bytes of an upstream's results that are kept at a time.
const maxRemembered = 4 << 20

// noise is where one live version's results have differed from each other.
type noise struct {
	version string
	fields  map[string]bool

	// An upstream is not called again, so its last result for some arguments is
	// kept, in case a client repeats them.
	results map[[sha256.Size]byte][]byte
	bytes   int
	// changes counts the repeats on which each field changed.
	changes map[string]int
	repeats int
}

// about starts over if what is known is of another version.
func (n *noise) about(version string) {
	if n.fields == nil || n.version != version {
		*n = noise{version: version, fields: map[string]bool{}, changes: map[string]int{}, results: map[[sha256.Size]byte][]byte{}}
	}
}

// learn takes fields to be noise on every later call too, since two random values
// can match by luck. But the whole result never is, or one odd call would end
// all comparing.
func (n *noise) learn(fields []string) {
	for _, f := range fields {
		if f != whole && len(n.fields) < store.MaxFields {
			n.fields[f] = true
		}
	}
}

// weigh is learn for an upstream, whose world moves on between two calls. A field is
// noise only while it has changed on most repeats, and on more than one. Otherwise
// one edit of a file would end the comparing of every file's content.
func (n *noise) weigh(changed []string) {
	n.repeats++
	for _, f := range changed {
		if f != whole && (n.changes[f] > 0 || len(n.changes) < store.MaxFields) {
			n.changes[f]++
		}
	}
	for f, changes := range n.changes {
		n.fields[f] = changes > 1 && 2*changes > n.repeats
	}
}

// repeated returns where a result differs from the last for the same arguments.
func (n *noise) repeated(args []byte, o tool.Outcome, ignore []string) (fields []string) {
	if o.Error != nil {
		return nil
	}
	key := sha256.Sum256(args)
	if last, ok := n.results[key]; ok {
		fields = differences(last, o.Value, ignore)
		n.bytes -= len(key) + len(last)
		n.weigh(fields)
	}
	if n.bytes > maxRemembered {
		clear(n.results)
		n.bytes = 0
	}
	n.results[key] = o.Value
	n.bytes += len(key) + len(o.Value)
	return fields
}
