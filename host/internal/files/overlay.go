package files

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/abi"
)

// overlay is the tree of a dry run: the disk, under changes that are kept in
// memory. It only ever reads the disk. Its names are sensitive to letter case,
// whatever the disk's are.
type overlay struct {
	tops  map[*folder]*node
	quota Quota
	pages int64 // held by all its files
}

func newOverlay(q Quota) *overlay { return &overlay{tops: map[*folder]*node{}, quota: q} }

// node is a file, folder or link that the call has made or come across.
type node struct {
	entry
	origin *place // on the disk, which a rename does not change; nil if it is new
	// children are a folder's names that are known so far. Nil is a removed one.
	children map[string]*node
	edits    *edits // nil until a file is changed
}

func newNode(kind abi.FileType) *node { return &node{entry: entry{kind: kind, modTime: now()}} }

func loadNode(p place) (*node, error) {
	e, err := disk{}.stat(p)
	if err != nil {
		return nil, err
	}
	return &node{entry: e, origin: &p}, nil
}

func now() time.Time { return time.Now().Round(0) }

func (n *node) child(name string) (*node, error) {
	child, known := n.children[name]
	switch {
	case child != nil:
		return child, nil
	case known || n.origin == nil:
		return nil, fs.ErrNotExist
	}
	child, err := loadNode(n.origin.child(name))
	if err == nil {
		n.put(name, child)
	}
	return child, err
}

func (n *node) put(name string, child *node) {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	n.children[name] = child
}

// change gives a name in a folder to a node, or with nil takes it away.
func (n *node) change(name string, child *node) {
	n.put(name, child)
	n.modTime = now()
	// Renames are free, so a name that hides nothing must not take up memory.
	if child == nil && !n.hasOnDisk(name) {
		delete(n.children, name)
	}
}

func (n *node) hasOnDisk(name string) bool {
	if n.origin == nil {
		return false
	}
	_, err := disk{}.stat(n.origin.child(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// checkWritable fails where the host's permissions would fail a live call.
func (n *node) checkWritable() error {
	if n.origin != nil && hostForbids(*n.origin) {
		return fs.ErrPermission
	}
	return nil
}

// top returns the node of a granted folder, without making one that is missing.
func (o *overlay) top(f *folder) (*node, error) {
	if n := o.tops[f]; n != nil {
		return n, nil
	}
	var n *node
	_, err := f.open(false)
	if errors.Is(err, fs.ErrNotExist) {
		n, err = newNode(abi.TypeDir), nil
	} else if err == nil {
		n, err = loadNode(place{f, "."})
	}
	o.tops[f] = n
	return n, err
}

func (o *overlay) find(p place) (*node, error) {
	n, err := o.top(p.folder)
	for name := range strings.SplitSeq(p.path, "/") {
		if err == nil && name != "." {
			n, err = n.child(name)
		}
	}
	return n, err
}

// writableParent returns the folder in which a place is about to change.
func (o *overlay) writableParent(p place) (*node, error) {
	parent, err := o.find(p.parent())
	if err != nil {
		return nil, err
	}
	return parent, parent.checkWritable()
}

func (o *overlay) set(p place, n *node) error {
	parent, err := o.writableParent(p)
	if err == nil {
		parent.change(path.Base(p.path), n)
	}
	return err
}

func (o *overlay) stat(p place) (entry, error) {
	n, err := o.find(p)
	if err != nil {
		return entry{}, err
	}
	return n.entry, nil
}

func (o *overlay) list(ctx context.Context, p place, enough int) ([]abi.FileInfo, error) {
	n, err := o.find(p)
	if err != nil {
		return nil, err
	}
	var entries []abi.FileInfo
	if n.origin != nil {
		if entries, err = (disk{}).list(ctx, *n.origin, enough+len(n.children)); err != nil {
			return nil, err
		}
	}
	entries = slices.DeleteFunc(entries, func(e abi.FileInfo) bool {
		_, known := n.children[e.Name]
		return known
	})
	for name, child := range n.children {
		if child != nil {
			entries = append(entries, abi.FileInfo{Name: name, Type: child.kind})
		}
	}
	return entries, nil
}

// readlink always goes to the disk, since a plugin can make no link.
func (o *overlay) readlink(p place) (string, error) {
	n, err := o.find(p)
	if err != nil {
		return "", err
	}
	return disk{}.readlink(*n.origin)
}

func (o *overlay) open(p place, write bool) (file, error) {
	n, err := o.find(p)
	if err == nil && write {
		err = n.checkWritable()
	}
	if err != nil {
		return nil, err
	}
	f := &overlayFile{overlay: o, node: n}
	if n.origin != nil {
		if f.base, err = (disk{}).open(*n.origin, false); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (o *overlay) create(p place) (file, error) {
	n := newNode(abi.TypeFile)
	n.edits = newEdits(0)
	if err := o.set(p, n); err != nil {
		return nil, err
	}
	return &overlayFile{overlay: o, node: n}, nil
}

func (o *overlay) mkdir(p place) error { return o.set(p, newNode(abi.TypeDir)) }

func (o *overlay) remove(p place) error { return o.set(p, nil) }

func (o *overlay) rename(from, to place) error {
	n, err := o.find(from)
	if err != nil {
		return err
	}
	if _, err := o.writableParent(to); err != nil {
		return err
	}
	if err := o.remove(from); err != nil {
		return err
	}
	return o.set(to, n)
}
