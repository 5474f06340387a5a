package edit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/airlock/airlock/host/internal/source"
)

// choose tells a reply's edits from the code that it only quotes.
func choose(base source.Files, blocks []block) ([]block, error) {
	// The files that some block changes for sure, and whether one is sent whole.
	touched, rewritten := map[string]bool{}, false
	for _, b := range blocks {
		if b.err != nil {
			return nil, b.fault(b.err)
		}
		if b.kind != fenced && !b.sketch || b.kind == fenced && b.name != "" && !b.unsure {
			only, _ := lone(base)
			touched[path.Clean(cmp.Or(b.name, only))] = true
		}
	}
	var edits []block
	for _, b := range blocks {
		if b.kind == fenced {
			name, err := b.wholeFile(base, touched)
			if err != nil {
				return nil, b.fault(err)
			}
			if name == "" {
				continue
			}
			b.name, rewritten = name, true
		} else if _, err := existing(base, b.name); b.unsure && !b.isNew && err != nil && path.Base(b.name) == b.name {
			b.name = "" // the prose spoke of something else, such as Node.js
		}
		edits = append(edits, b)
	}
	if rewritten {
		edits = slices.DeleteFunc(edits, func(b block) bool { return b.sketch })
	}
	if len(edits) == 0 && len(blocks) > 0 {
		return nil, fmt.Errorf("%w: the code at line %d is not clearly a whole file. Put the file's name alone on the line before the fence and send all of it, or use a search-and-replace block", ErrNoEdit, blocks[0].line)
	} else if len(edits) == 0 {
		return nil, fmt.Errorf("%w: send a whole file, a search-and-replace block or a unified diff", ErrNoEdit)
	}
	return withoutQuotes(base, edits)
}

// wholeFile returns the file that a fenced block is the whole of, or "" if it
// is a snippet.
func (b block) wholeFile(base source.Files, touched map[string]bool) (string, error) {
	only, isLone := lone(base)
	if b.name != "" {
		name, err := inside(b.name)
		if err != nil && (!b.unsure || b.isNew || !isLone) {
			return "", err
		}
		if isLone && !touched[only] && path.Base(name) == only {
			name = only // as tools/address.ts for address.ts
		}
		old, exists := base[name]
		switch {
		case !b.unsure, !exists && b.isNew && err == nil:
			return name, nil
		case exists && !touched[name] && isWhole(name, old, b.lines):
			return name, nil
		case exists:
			return "", nil
		case len(b.lines) > 0 && isWhole(b.name, nil, b.lines) && !touched[only]:
			return name, err
		}
	}
	for _, name := range base.Names() {
		if touched[name] || !isWhole(name, base[name], b.lines) {
			continue
		}
		if isLone {
			return name, nil
		}
		if len(touched) == 0 || !hasQuote(base, b.lines) {
			return "", errors.New("it looks like a whole file, and the tool has several: put its name alone on the line before the fence")
		}
	}
	return "", nil
}

func hasQuote(base source.Files, lines []string) bool {
	return slices.ContainsFunc(base.Names(), func(name string) bool { return readText(base[name]).has(lines) })
}

// withoutQuotes drops a whole file that only repeats what there is, as in
// "before" and "after", and refuses two that disagree.
func withoutQuotes(base source.Files, edits []block) ([]block, error) {
	var kept []block
	for _, b := range edits {
		i := slices.IndexFunc(kept, func(k block) bool { return k.kind == fenced && k.name == b.name })
		if b.kind != fenced || i < 0 {
			kept = append(kept, b)
			continue
		}
		old := joined(readText(base[b.name]).lines, trimEnd)
		switch earlier, later := joined(kept[i].lines, trimEnd), joined(b.lines, trimEnd); {
		case later == old, later == earlier:
		case earlier == old:
			kept[i] = b
		default:
			return nil, b.fault(fmt.Errorf("the block at line %d is that file too: send it once", kept[i].line))
		}
	}
	return kept, nil
}
