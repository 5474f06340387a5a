package files

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/tape"
)

// recorder is the tree of a call that is recorded. It puts on the tape what the
// inner tree has at each place before the call changes it, and makes each change
// a second time in a model: an overlay on that tape. The model says where a file
// was at the start, and at the end what the call's net effect is.
//
// Nothing that goes wrong here reaches the call: the tape is abandoned instead.
type recorder struct {
	tape  *tape.Tape
	inner func(place) tree
	model *overlay
}

// origin is where that which is at p was when the call began, or nil if the call
// has made or removed it.
func (r *recorder) origin(p place) *place {
	if p.path == "." {
		return &p
	}
	parent, err := r.model.find(p.parent())
	if err != nil {
		return nil
	}
	name := path.Base(p.path)
	switch child, known := parent.children[name]; {
	case child != nil:
		return child.origin
	case known || parent.origin == nil:
		return nil
	}
	return new(parent.origin.child(name))
}

// foundAt returns what the call found at an origin, or nil if that was nothing.
func (r *recorder) foundAt(origin *place) *tape.File {
	if origin == nil {
		return nil
	}
	if f := r.tape.Files[origin.key()]; f != nil && f.Errno == 0 {
		return f
	}
	return nil
}

func (r *recorder) stat(p place) (entry, error) {
	e, err := r.inner(p).stat(p)
	if _, refused := errors.AsType[refusal](err); refused {
		return e, err
	}
	if at := r.origin(p); at != nil && r.tape.Files[at.key()] == nil {
		r.tape.AddFile(at.key(), r.describe(p, e, err))
	}
	if modelled, _ := r.model.stat(p); modelled.kind != e.kind { // someone else has been at it
		r.tape.Abandon()
	}
	return e, err
}

func (r *recorder) describe(p place, e entry, err error) *tape.File {
	if err != nil {
		return &tape.File{Errno: errnoOf(err)}
	}
	return &tape.File{
		Type: e.kind, Size: e.size, ModTime: abi.Instant(e.modTime.UnixNano()),
		HardLinked: e.hardLinked, Setuid: e.setuid, ReadOnly: p.folder.writable && r.forbids(p),
	}
}

func (r *recorder) forbids(p place) bool { return r.inner(p).forbids(p) }

// noteDenied keeps that the system does not let something be read.
func noteDenied(found *tape.File, err error) {
	if found != nil && err != nil && errnoOf(err) == abi.EACCES {
		found.OpenErrno = abi.EACCES
	}
}

// list gets all the names the first time, however few are enough.
func (r *recorder) list(ctx context.Context, p place, enough int) ([]abi.FileInfo, error) {
	found := r.foundAt(r.origin(p))
	if found == nil || found.Names != nil {
		return r.inner(p).list(ctx, p, enough)
	}
	entries, err := r.inner(p).list(ctx, p, max(enough, maxEntries+1))
	if noteDenied(found, err); err == nil {
		found.Names = r.namesAtFirst(p, entries)
		r.tape.Spend(tape.NamesSize(found.Names))
	}
	return entries, err
}

// namesAtFirst takes the call's own changes back out of a listing.
func (r *recorder) namesAtFirst(p place, entries []abi.FileInfo) map[string]abi.FileType {
	names := make(map[string]abi.FileType, len(entries))
	for _, e := range entries {
		names[e.Name] = e.Type
	}
	folder, err := r.model.find(p)
	if err != nil {
		return names
	}
	for name := range folder.children {
		if found := r.foundAt(new(folder.origin.child(name))); found != nil {
			names[name] = found.Type
		} else {
			delete(names, name)
		}
	}
	return names
}

func (r *recorder) readlink(p place) (string, error) {
	text, err := r.inner(p).readlink(p)
	if found := r.foundAt(r.origin(p)); found != nil && found.Link == "" && r.tape.Spend(len(text)) {
		found.Link = text
	}
	return text, err
}

func (r *recorder) open(p place, write bool) (file, error) {
	found := r.foundAt(r.origin(p))
	f, err := r.inner(p).open(p, write)
	if err != nil {
		if !write {
			noteDenied(found, err)
		}
		return nil, err
	}
	modelled, err := r.model.open(p, write)
	return r.track(f, found, modelled, err), nil
}

func (r *recorder) create(p place) (file, error) {
	f, err := r.inner(p).create(p)
	if err != nil {
		if errors.Is(err, fs.ErrExist) { // the tape says that it is missing
			r.tape.Abandon()
		}
		return nil, err
	}
	modelled, err := r.model.create(p)
	return r.track(f, nil, modelled, err), nil
}

func (r *recorder) track(f file, found *tape.File, modelled file, err error) file {
	if err != nil {
		r.tape.Abandon()
		return f
	}
	return &recordedFile{file: f, recorder: r, found: found, model: modelled.(*overlayFile)}
}

// both makes a change in the inner tree and, if that works, in the model.
func (r *recorder) both(p place, change func(tree) error) error {
	err := change(r.inner(p))
	if err == nil && change(r.model) != nil {
		r.tape.Abandon()
	}
	return err
}

func (r *recorder) mkdir(p place) error { return r.both(p, func(t tree) error { return t.mkdir(p) }) }

func (r *recorder) remove(p place) error {
	r.rescue(p)
	return r.both(p, func(t tree) error { return t.remove(p) })
}

func (r *recorder) rename(from, to place) error {
	r.rescue(from)
	r.rescue(to)
	return r.both(from, func(t tree) error { return t.rename(from, to) })
}

// rescue records a small file that is about to lose its name.
func (r *recorder) rescue(p place) {
	if found := r.foundAt(r.origin(p)); found != nil && found.Type == abi.TypeFile && found.Blocks == nil {
		if f, err := r.open(p, false); err == nil {
			_ = f.Close() // which is what records it; it was only read
		}
	}
}
