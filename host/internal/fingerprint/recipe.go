package fingerprint

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"

	"go.yaml.in/yaml/v3"

	"github.com/airlock/airlock/host/internal/source"
)

// ofRecipe goes by the value of the recipe's YAML, and by the bytes of the files
// beside it. The order of keys counts, since it can show in a prompt or a result.
func ofRecipe(files source.Files) string {
	name := files.Recipe()
	var value []byte
	for documents := yaml.NewDecoder(bytes.NewReader(files[name])); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return ofBytes(files)
		}
		value = appendNode(value, &document)
	}
	normal := maps.Clone(files)
	normal[name] = value
	return sum("recipe", normal)
}

// appendNode does not follow an alias, which could stand for any amount.
func appendNode(value []byte, n *yaml.Node) []byte {
	value = fmt.Appendf(value, "%d %q %q %q %d\n", n.Kind, n.Tag, n.Anchor, n.Value, len(n.Content))
	for _, child := range n.Content {
		value = appendNode(value, child)
	}
	return value
}
