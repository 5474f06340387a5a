package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/airlock/airlock/host/internal/gitbranch"
	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/term"
)

const (
	// entryTrailer has the number and hash of the entry that a commit stands for.
	entryTrailer = "Airlock-Entry"

	// A batch of commits ends at either of these, and has so long.
	batchCommits = 100
	batchBytes   = 16 << 20
	batchTime    = time.Minute
)

// commitAll asks the branch, not the cursor, what it has. So no commit is made twice, even
// if a crash came between the two.
func (q *queue) commitAll(ctx context.Context) error {
	for {
		if more, err := q.commitBatch(ctx); !more || err != nil {
			return err
		}
	}
}

func (q *queue) commitBatch(ctx context.Context) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, batchTime)
	defer cancel()
	branch := gitbranch.Branch{Repo: q.Config.Git.Repo, Name: q.Config.Git.Branch}
	tip, err := branch.Tip(ctx)
	if err != nil {
		return false, err
	}
	if err := q.seek(ctx, branch, tip); err != nil {
		return false, err
	}
	commits, err := q.batch(ctx)
	if err != nil {
		return false, err
	}
	if len(commits) == 0 {
		return false, q.taken(ctx, q.end)
	}
	if err := branch.Append(ctx, tip, commits); err != nil {
		return false, err
	}
	return len(commits) < len(q.events), q.taken(ctx, q.events[len(commits)-1].entry.Seq)
}

// seek moves the cursor to the last entry that the branch has, and reads on from there.
func (q *queue) seek(ctx context.Context, branch gitbranch.Branch, tip string) error {
	var last store.Entry
	if tip != "" {
		mark, err := branch.Trailer(ctx, tip, entryTrailer)
		if err != nil {
			return err
		}
		if _, err := fmt.Sscan(mark, &last.Seq, &last.Hash); err != nil {
			return fmt.Errorf("the branch %s is not one that Airlock began: set git.branch to a new name", branch.Name)
		}
		ours, err := store.Get(ctx, q.Store, func(tx *store.Tx) (bool, error) { return tx.Holds(last) })
		if err != nil {
			return err
		}
		if !ours {
			return fmt.Errorf("the branch %s follows another log, such as this one before a restore: set git.branch to a new name, which gets the whole history", branch.Name)
		}
	}
	q.cursor.Seq = last.Seq
	return q.read(ctx)
}

// batch stops before a version that cannot be read, unless that is the first.
func (q *queue) batch(ctx context.Context) (commits []gitbranch.Commit, err error) {
	size := 0
	for _, e := range q.events[:min(len(q.events), batchCommits)] {
		c, err := q.commitOf(ctx, e)
		if err != nil && len(commits) == 0 {
			return nil, err
		} else if err != nil || size > batchBytes {
			break
		}
		commits = append(commits, c)
		for _, data := range c.Files {
			size += len(data)
		}
	}
	return commits, nil //nolint:nilerr // the version that cannot be read starts the next batch, which fails
}

// commitOf replaces one tool's source and contract, so the tree has every tool's live ones.
func (o Outbox) commitOf(ctx context.Context, e Event) (gitbranch.Commit, error) {
	e, err := o.describe(ctx, e)
	if err != nil {
		return gitbranch.Commit{}, err
	}
	d, v := e.Data, e.entry.Changed()
	folder, contractFile := "tools/"+d.Tool, "contracts/"+d.Tool+".json"
	c := gitbranch.Commit{
		Author: e.entry.Actor, Time: e.Time, Subject: d.Summary, Remove: []string{folder, contractFile}, Files: map[string][]byte{},
		Trailers: []gitbranch.Trailer{{Key: "Tool", Value: d.Tool}, {Key: "Version", Value: d.Version}, {Key: "Previous-version", Value: d.Previous}},
	}
	for _, detail := range e.details() {
		c.Trailers = append(c.Trailers, gitbranch.Trailer{Key: strings.ReplaceAll(detail[0], " ", "-"), Value: detail[1]})
	}
	c.Trailers = append(c.Trailers, gitbranch.Trailer{Key: entryTrailer, Value: fmt.Sprint(e.entry.Seq, " ", e.entry.Hash)})
	if v.Removed() {
		return c, nil
	}
	files, contract, err := o.contentOf(v)
	if err != nil {
		return c, fmt.Errorf("%s %s cannot be read: %w", d.Tool, d.Version, err)
	}
	for name, data := range files {
		if len(files) == 1 && !strings.HasPrefix(name, ".") && path.Dir(name) == "." {
			name = "main" + path.Ext(name) // each proposal may call it something else
		}
		c.Files[folder+"/"+name] = data
	}
	c.Files[contractFile] = []byte(contract + "\n")
	return c, nil
}

func (o Outbox) contentOf(v store.Version) (files source.Files, contract string, err error) {
	var stored json.RawMessage
	if err := o.Store.BlobJSON(v.Contract, &stored); err != nil {
		return nil, "", err
	}
	if contract, err = term.EncodeJSON(stored, ""); err != nil {
		return nil, "", err
	}
	data, err := o.Store.Blob(v.Source)
	if err != nil {
		return nil, "", err
	}
	files, err = source.Unmarshal(data)
	return files, contract, err
}
