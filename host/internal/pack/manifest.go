package pack

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/airlock/airlock/host/internal/contract"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/schema"
	"github.com/airlock/airlock/host/internal/source"
)

// format is the version of the layout. A new key in the manifest that a reader
// may ignore does not raise it.
const format = 1

const maxManifest = 1 << 20

// Manifest is what the author says about a plugin.
type Manifest struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Kind is "tool", "scorer" or "critic", and Export is the function to call.
	// Either is empty if the module does not show it.
	Kind     string            `json:"kind,omitempty"`
	Export   string            `json:"export,omitempty"`
	Contract contract.Contract `json:"contract,omitzero"`
	// Request is the grants that the plugin asks for, as config.Allow's JSON without
	// the author's paths. It grants nothing.
	Request json.RawMessage `json:"request,omitempty"`
}

var (
	validName    = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)
	validVersion = regexp.MustCompile(`^([A-Za-z0-9][\w.+-]{0,63})?$`)
	validKind    = regexp.MustCompile(`^(tool|scorer|critic)?$`)
)

// Check says what is wrong with a manifest. A name that passes is safe in a path.
func (m Manifest) Check() error {
	switch {
	case !validName.MatchString(m.Name):
		return fmt.Errorf(`the name %.80q must be 1 to 64 letters, digits, ".", "_" and "-", and start with a letter or digit`, m.Name)
	case !validVersion.MatchString(m.Version):
		return fmt.Errorf(`the version %.80q must be up to 64 letters, digits, ".", "_", "+" and "-", and start with a letter or digit`, m.Version)
	case !validKind.MatchString(m.Kind):
		return fmt.Errorf("the kind %.80q must be tool, scorer or critic", m.Kind)
	case m.Request != nil && !bytes.HasPrefix(m.Request, []byte("{")):
		return errors.New("the request must be an object")
	}
	return checkSchemas(m.Contract)
}

func checkSchemas(c contract.Contract) error {
	if c.InputSchema != nil {
		var input map[string]any
		if json.Unmarshal(c.InputSchema, &input) != nil || input["type"] != "object" {
			return errors.New(`input_schema must have the type "object"`)
		}
		if _, err := schema.Compile(c.InputSchema); err != nil {
			return fmt.Errorf("input_schema: %w", err)
		}
	}
	if c.OutputSchema != nil {
		if _, err := schema.Compile(c.OutputSchema); err != nil {
			return fmt.Errorf("output_schema: %w", err)
		}
	}
	return nil
}

// index is manifest.json: the manifest, and the digests of the other entries.
type index struct {
	Format int `json:"format"`
	Manifest
	Module string            `json:"module"`
	Source map[string]string `json:"source,omitempty"`
}

func digests(files source.Files) map[string]string {
	all := make(map[string]string, len(files))
	for name, data := range files {
		all[name] = Digest(data)
	}
	return all
}

// parseIndex looks at the format first, since a newer one may change all the rest.
func parseIndex(text []byte) (index, error) {
	if _, err := jsonx.Decode(text); err != nil {
		return index{}, fmt.Errorf("%s: %w", manifestEntry, err)
	}
	var head struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(text, &head) != nil || head.Format < 1 {
		return index{}, fmt.Errorf("%w: its %s names no format", errNotPackage, manifestEntry)
	}
	if head.Format > format {
		return index{}, fmt.Errorf("the package has format %d, and this airlock reads up to format %d: upgrade airlock", head.Format, format)
	}
	var x index
	err := json.Unmarshal(text, &x)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	} else if err == nil {
		err = x.Check()
	}
	if err != nil {
		return index{}, fmt.Errorf("%s: %w", manifestEntry, err)
	}
	return x, nil
}
