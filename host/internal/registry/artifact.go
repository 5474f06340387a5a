package registry

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/opencontainers/image-spec/specs-go"
	spec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"

	"github.com/airlock/airlock/host/internal/pack"
)

// The media types of a package in a registry. The config is "{}", and is there for
// its type, by which registries older than OCI 1.1 tell artifacts apart.
const (
	configType    = "application/vnd.airlock.config.v1+json"
	packageType   = "application/vnd.airlock.package.v1.tar+zstd"
	signatureType = "application/vnd.airlock.signature.v1.minisig"
)

// maxManifest is the limit on an OCI manifest.
const maxManifest = 1 << 20

var validDigest = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// A blob is bytes to upload, and their description.
type blob struct {
	spec.Descriptor
	data []byte
}

func newBlob(mediaType, title string, data []byte) blob {
	b := blob{content.NewDescriptorFromBytes(mediaType, data), data}
	if title != "" { // the name under which other clients save it
		b.Annotations = map[string]string{spec.AnnotationTitle: title}
	}
	return b
}

// newArtifact returns the OCI manifest of a package, and the blobs that it lists.
// It holds no time, so the same file and signature always get the same digest.
func newArtifact(file pack.File, m pack.Manifest) (manifest blob, blobs []blob, err error) {
	blobs = []blob{newBlob(configType, "", []byte("{}")), newBlob(packageType, m.Name+pack.Ext, file.Data)}
	if file.Signature != nil {
		blobs = append(blobs, newBlob(signatureType, m.Name+pack.Ext+pack.SignatureExt, file.Signature))
	}
	image := spec.Manifest{Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: spec.MediaTypeImageManifest, Config: blobs[0].Descriptor}
	for _, layer := range blobs[1:] {
		image.Layers = append(image.Layers, layer.Descriptor)
	}
	text, err := json.Marshal(image)
	return newBlob(image.MediaType, "", text), blobs, err
}

// layers are the blobs to download. The signature may be nil.
type layers struct{ data, signature *spec.Descriptor }

// parseArtifact finds the layers in an OCI manifest, and holds them to the limits.
func parseArtifact(text []byte) (found layers, err error) {
	var image spec.Manifest
	if json.Unmarshal(text, &image) != nil {
		return layers{}, notPackage("")
	}
	for _, layer := range image.Layers {
		slot, limit, what := &found.data, int64(pack.MaxSize), "package"
		if layer.MediaType == signatureType {
			slot, limit, what = &found.signature, pack.MaxSignature, "signature"
		} else if layer.MediaType != packageType {
			continue
		}
		switch {
		case *slot != nil:
			return layers{}, fmt.Errorf("the registry's manifest lists more than one %s", what)
		case layer.Size > limit:
			return layers{}, fmt.Errorf("the %s has %d bytes, which is over the limit of %d MiB", what, layer.Size, limit>>20)
		case layer.Size < 0 || !validDigest.MatchString(string(layer.Digest)):
			return layers{}, fmt.Errorf("the registry's manifest gives the %s no valid size and sha256 digest", what)
		}
		*slot = &layer
	}
	if found.data == nil {
		return layers{}, notPackage(cmp.Or(image.ArtifactType, image.Config.MediaType, image.MediaType))
	}
	return found, nil
}

func notPackage(mediaType string) error {
	return fmt.Errorf("not an Airlock package: the registry holds something of type %.100q there", cmp.Or(mediaType, "unknown"))
}
