// Package fingerprint tells whether two sources are the same program, but for white
// space and comments.
//
// Where it cannot be sure, it goes by the bytes: to miss a likeness only costs an
// evaluation. It takes no account of the line numbers in an error, or of a program
// that reads the text of its own functions.
package fingerprint

import (
	"context"
	"errors"
	"path"

	"github.com/airlock/airlock/host/internal/bundle"
	"github.com/airlock/airlock/host/internal/source"
)

// Of returns a source's fingerprint, as SHA-256 in hex. A source that does not parse
// has one too. The error is never the source's fault.
func Of(ctx context.Context, files source.Files) (string, error) {
	switch {
	case files.IsScript():
		return ofScript(ctx, files)
	case files.IsRecipe():
		return ofRecipe(files), nil
	}
	return ofGo(files), nil
}

// ofScript goes by the bundle, so types, and files that nothing imports, do not count.
func ofScript(ctx context.Context, files source.Files) (string, error) {
	named := files
	if names := files.Names(); len(names) == 1 { // its name would show in the bundle
		named = source.Files{"index" + path.Ext(names[0]): files[names[0]]}
	}
	review, err := bundle.Examine(ctx, named)
	if _, ok := errors.AsType[bundle.Fault](err); ok {
		return ofBytes(files), nil
	}
	return sum("script", source.Files{"bundle": []byte(review.Compact)}), err
}

func ofBytes(files source.Files) string { return sum("bytes", files) }

// sum keeps the forms apart, so that no file can pass for the normal form of another.
func sum(form string, files source.Files) string {
	return source.Files{"form": []byte(form), "files": []byte(files.Hash())}.Hash()
}
