package edit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/airlock/airlock/host/internal/source"
)

type kind string

const (
	fenced  kind = "fenced block" // a whole file, or a snippet that is no edit
	search  kind = "search-and-replace block"
	diff    kind = "diff"
	removal kind = "deletion"
	thought kind = "reasoning" // a block only when it is cut off
)

// A block is a part of a reply that may be an edit.
type block struct {
	kind kind
	line int // where it starts in the reply, from 1
	label
	err error // why it cannot be read

	lines []string // a whole file, or what replaces old
	old   []string

	hunks   []hunk
	from    string // the name before, if a diff renames the file
	creates bool   // the diff is from /dev/null
	sketch  bool   // the diff has no headers, so it may only illustrate

	open bool // a bare fence follows, so the fence that ended this one may be part of it
}

func (b block) fault(err error) error {
	if b.name == "" {
		return fmt.Errorf("the %s at line %d of the reply: %w", b.kind, b.line, err)
	}
	return fmt.Errorf("the %s for %s at line %d of the reply: %w", b.kind, clip(b.name), b.line, err)
}

func (b block) apply(files source.Files) error {
	switch b.kind {
	case search:
		return b.replace(files)
	case diff:
		return b.patch(files)
	case removal:
		name, err := existing(files, b.name)
		delete(files, name)
		return err
	}
	return b.write(files)
}

// write makes the block's lines the whole file.
func (b block) write(files source.Files) error {
	name, err := inside(b.name)
	if err != nil {
		return err
	}
	t := readText(files[name])
	switch {
	case len(b.lines) == 0 && len(t.lines) > 0:
		return errors.New("it is empty: send the file's text, or diff it to /dev/null to delete it")
	case b.open && (isProse(name) || strings.Count(strings.Join(b.lines, ""), "`")%2 == 1):
		return errors.New("it seems to have a fence inside it, so its end is unclear: put it in a longer fence, such as `````")
	}
	if err := t.checkComplete(b.lines); err != nil {
		return err
	}
	t.lines = t.ended(b.lines)
	files[name] = t.bytes()
	return nil
}

func (b block) replace(files source.Files) error {
	if strings.TrimSpace(strings.Join(b.old, "")) == "" {
		if name, _ := inside(b.name); b.name == "" || len(files[name]) > 0 {
			return errors.New("its SEARCH part is empty, which is only for a new, named file: copy the lines next to where the new ones go")
		}
		return b.write(files)
	}
	name, err := target(files, b.name, b.old)
	if err != nil {
		return err
	}
	t := readText(files[name])
	if err := t.replaceLines(b.old, b.lines); err != nil {
		return err
	}
	files[name] = t.bytes()
	return nil
}

func (b block) patch(files source.Files) error {
	from, to, err := b.ends(files)
	if err != nil {
		return err
	}
	t := readText(files[from])
	if err := t.patch(b.hunks); err != nil {
		return err
	}
	delete(files, from)
	files[to] = t.bytes()
	return nil
}

// ends returns the file that a diff reads, and the one that it writes.
func (b block) ends(files source.Files) (from, to string, err error) {
	var old []string
	if len(b.hunks) > 0 {
		old = b.hunks[0].old()
	}
	isNew := b.creates || b.name != "" && b.from == "" && len(old) == 0
	if !isNew && b.from == "" {
		from, err = target(files, b.name, old)
		return from, from, err
	}
	if to, err = inside(b.name); err != nil {
		return "", "", err
	}
	if b.from == "" {
		if b.creates && len(files[to]) > 0 {
			return "", "", errors.New("it makes a new file, and there is one of that name: diff against that, or send the whole file")
		}
		return to, to, nil
	}
	if from, err = existing(files, b.from); err != nil {
		return "", "", err
	}
	if _, taken := files[to]; taken && to != from {
		return "", "", fmt.Errorf("it renames %s to a file that exists: give one name in both headers", from)
	}
	return from, to, nil
}
