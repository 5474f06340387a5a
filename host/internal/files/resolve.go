package files

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/airlock/airlock/host/internal/abi"
)

// target is where a guest path leads.
type target struct {
	place // zero for a folder that exists only as the way to a mount
	entry
	missing bool // its folder is there, but it is not
	mount   *mount
	depth   int // below the mount
}

// checkWritable needs both the mount and the innermost folder to be writable.
func (t target) checkWritable() error {
	switch {
	case t.folder == nil:
		return errno(abi.EBUSY)
	case !t.mount.writable:
		return needsWrite(t.mount.guest)
	case !t.folder.writable:
		return needsWrite(t.folder.guest)
	}
	return nil
}

// resolve finds a guest path, whose last name may be missing. It follows every
// link but, unless follow is set, one in the last place.
func (c *Call) resolve(guest string, follow bool) (target, error) {
	t, err := target{}, errUnmounted
	mt := c.mounts.holding(guest)
	if mt != nil {
		rest, _ := below(guest, mt.guest)
		if t, err = c.walk(mt, rest, follow); rest == "" {
			return t, err
		}
	}
	if t.kind != abi.TypeDir && len(c.mounts.waysFrom(guest)) > 0 {
		return target{entry: entry{kind: abi.TypeDir}}, nil
	}
	return t, err
}

// find is resolve for a path that must exist.
func (c *Call) find(guest string, follow bool) (target, error) {
	t, err := c.resolve(guest, follow)
	if t.missing {
		return target{}, errno(abi.ENOENT)
	}
	return t, err
}

// walker is a path being followed, name by name.
type walker struct {
	*Call
	trail []target // from the mount to where it stands
	names []string // still to go
	links int
}

func (c *Call) walk(mt *mount, rest string, follow bool) (target, error) {
	top := place{mt.folder, "."}
	e, err := c.tree(top).stat(top)
	if err != nil {
		return target{}, err
	}
	w := walker{Call: c, trail: []target{{place: top, entry: e, mount: mt}}, names: strings.Split(rest, "/")}
	for len(w.names) > 0 {
		err := w.step()
		if err == nil && w.here().kind == abi.TypeSymlink && (follow || len(w.names) > 0) {
			err = w.followLink()
		}
		if err != nil {
			return target{}, err
		}
	}
	return w.here(), nil
}

func (w *walker) here() target { return w.trail[len(w.trail)-1] }

func (w *walker) step() error {
	here, name := w.here(), w.names[0]
	w.names = w.names[1:]
	switch {
	case w.ctx.Err() != nil:
		return w.ctx.Err()
	case here.missing:
		return errno(abi.ENOENT)
	case here.kind != abi.TypeDir:
		return errno(abi.ENOTDIR)
	case name == "" || name == ".":
		return nil
	case name == ".." && here.depth == 0:
		return errEscapes
	case name == "..":
		w.trail = w.trail[:here.depth]
		return nil
	case here.depth == maxDepth || len(name) > maxName:
		return errno(abi.ENAMETOOLONG)
	}
	return w.enter(name)
}

func (w *walker) enter(name string) (err error) {
	here := w.here()
	next := target{place: here.child(name), mount: here.mount, depth: here.depth + 1}
	next.entry, err = w.tree(next.place).stat(next.place)
	if next.missing = errors.Is(err, fs.ErrNotExist); err != nil && !next.missing {
		return err
	}
	if inner := w.mounts.folderAt(next.entry); inner != nil {
		next.place = place{inner, "."}
		if next.entry, err = w.tree(next.place).stat(next.place); err != nil {
			return err
		}
	}
	w.trail = append(w.trail, next)
	return nil
}

// followLink steps back from a link, and puts its text ahead of the other names.
func (w *walker) followLink() error {
	if w.links++; w.links > maxLinks {
		return errno(abi.ELOOP)
	}
	link := w.here()
	text, fromTop, err := w.linkText(link)
	if err != nil {
		return err
	}
	if w.trail = w.trail[:link.depth]; fromTop {
		w.trail = w.trail[:1]
	}
	w.names = append(strings.Split(text, "/"), w.names...)
	return nil
}

// linkText reads a link. An absolute one must name the mount's own folder, and
// is returned without that part.
func (c *Call) linkText(link target) (text string, fromTop bool, err error) {
	if text, err = c.tree(link.place).readlink(link.place); err != nil {
		return "", false, err
	}
	if text = filepath.ToSlash(text); !path.IsAbs(text) && filepath.VolumeName(text) == "" {
		return text, false, nil
	}
	for _, top := range []string{link.mount.host.real, link.mount.host.spelt} {
		if rest, ok := below(text, filepath.ToSlash(top)); ok {
			return rest, true, nil
		}
	}
	return "", false, errEscapes
}
