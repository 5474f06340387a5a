package store

import (
	"context"
	"encoding/json"
	"strconv"
	"unicode/utf8"

	"github.com/airlock/airlock/host/internal/gate"
)

// Link is an entry with all else that its hash covers.
type Link struct {
	Entry
	Previous Hash // empty for the first
}

// linkPage is how many links are read in one transaction.
const linkPage = 500

// EachLink visits what f picks, oldest first. It holds few in memory, and keeps no
// transaction open while visit runs.
func (s *Store) EachLink(ctx context.Context, f LogFilter, visit func(Link) error) error {
	var after int64
	if err := s.View(ctx, func(tx *Tx) (err error) { after, f.Before, err = tx.span(f); return err }); err != nil {
		return err
	}
	for {
		where, args := f.where(after)
		page, err := Get(ctx, s, func(tx *Tx) ([]Link, error) {
			return all(tx, func(l *Link) []any { return append(l.columns(), &l.Previous) },
				`SELECT `+entryColumns+`, COALESCE((SELECT hash FROM log earlier WHERE earlier.seq < log.seq ORDER BY earlier.seq DESC LIMIT 1), '')`+
					where+` ORDER BY seq LIMIT `+strconv.Itoa(linkPage), args...)
		})
		for i := 0; i < len(page) && err == nil; i++ {
			after, err = page[i].Seq, visit(page[i])
		}
		if err != nil || len(page) < linkPage {
			return err
		}
	}
}

// span returns the Seqs between which lies all that f picks at this moment.
func (tx *Tx) span(f LogFilter) (after, before int64, err error) {
	head, err := tx.LogEnd()
	if before = head + 1; f.Before > 0 {
		before = f.Before
	}
	if err == nil && f.Limit > 0 {
		where, args := f.where(0)
		err = tx.row(`SELECT COALESCE((SELECT seq`+where+` ORDER BY seq DESC LIMIT 1 OFFSET `+strconv.Itoa(f.Limit)+`), 0)`, args...).Scan(&after)
	}
	return after, before, err
}

// MarshalJSON writes every field as the hash takes it, and in that order. JSON has no way
// to write text that is not UTF-8, so a link that has some also gets all the bytes hashed.
func (l Link) MarshalJSON() ([]byte, error) {
	var hashed []byte
	if data := l.hashed(l.Previous); !utf8.Valid(data) {
		hashed = data
	}
	return json.Marshal(struct {
		Previous Hash       `json:"previous"`
		Seq      int64      `json:"seq"`
		Time     string     `json:"time"`
		Actor    string     `json:"actor"`
		Action   string     `json:"action"`
		Reason   string     `json:"reason"`
		Tool     string     `json:"tool"`
		Version  string     `json:"version"`
		From     gate.State `json:"from"`
		To       gate.State `json:"to"`
		Record   string     `json:"record"`
		Hash     Hash       `json:"hash"`
		Hashed   []byte     `json:"hashed_base64,omitempty"`
	}{l.Previous, l.Seq, timeText(l.Time), l.Actor, l.Action, l.Reason, l.Tool, l.Version, l.From, l.To, l.record, l.Hash, hashed})
}
