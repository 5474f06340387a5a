//go:build unix

package files

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/host/internal/abi"
	"github.com/airlock/airlock/host/internal/tape"
)

func recording(t tester, m *Mounts) (guest, *tape.Tape) {
	g, own := begin(t, m, false), &tape.Tape{Start: abi.Now()}
	g.Use(&tape.Deck{Record: own})
	return g, own
}

func following(t tester, m *Mounts, followed *tape.Tape, only bool) (guest, *tape.Tape) {
	stored, err := tape.Decode(followed.Encode())
	must(t, err)
	g, own := begin(t, m, true), new(tape.Tape)
	g.Use(&tape.Deck{Record: own, Follow: &stored, Only: only, Began: time.Now()})
	return g, own
}

func effects(t *tape.Tape) string {
	var all []string
	for _, w := range t.Writes() {
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s %s %s", w.Op, w.Target, w.Body)))
	}
	return strings.Join(all, "|")
}

// sameReply allows for the time zone, and for the moment of a write.
func sameReply(a, b abi.Reply) bool {
	a, b = roundTime(a), roundTime(b)
	if !a.Info.ModTime.Equal(b.Info.ModTime) {
		return false
	}
	a.Info.ModTime = b.Info.ModTime
	return reflect.DeepEqual(a, b)
}

func TestFollowerCannotBeToldFromLive(t *testing.T) {
	listed := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		dir := thicket(t)
		m := mountAll(t, dir, roomy, thicketMounts...)
		live, first := recording(t, m)
		spent := rapid.SampledFrom([]int{0, tape.MaxSize / 2}).Draw(t, "spent") // then no file is recorded whole
		first.Spend(spent)
		known, requests := slices.Clone(thicketPaths), []abi.FileRequest{opening("/w/b", abi.OpenWrite)}
		replies := []abi.Reply{live.send(requests[0])}
		for range 80 {
			r := drawRequest(t, known, slices.Sorted(maps.Keys(live.handles)))
			reply := live.send(r)
			if requests, replies = append(requests, r), append(replies, reply); reply.Errno == 0 && r.Op == abi.FileRename {
				known = slices.Insert(known, 0, r.To)
			}
		}
		live.End()
		if rapid.Bool().Draw(t, "wreck") {
			for _, name := range []string{"a", "b", "c", "n", "link", "abs", "hard", "p/ro/a"} {
				must(t, os.RemoveAll(dir+"/w/"+name))
			}
		}

		defer unchanged(t, dir)()
		follower, second := following(t, m, first, true)
		second.Spend(spent)
		for i, r := range requests {
			if got := follower.send(r); !sameReply(got, replies[i]) {
				t.Fatalf("%s %s %s (handle %d):\nlive     %+v\nfollower %+v", r.Op, r.Path, r.To, r.Handle, replies[i], got)
			}
		}
		follower.End()
		if missed := append(first.Missed(), second.Missed()...); len(missed) > 0 || effects(first) != effects(second) {
			t.Fatalf("missed %v\nlive     %.300q\nfollower %.300q", missed, effects(first), effects(second))
		}
		for _, w := range first.Writes() {
			listed[w.Op]++
			if data, err := os.ReadFile(dir + "/w/b"); err == nil && w.Op == "write" && w.Target == "/view/b" && string(data) != string(w.Body) {
				t.Fatalf("the disk has %.100q, and the tape %.100q", data, w.Body)
			}
		}
	})
	if len(listed) < 6 {
		t.Errorf("some effects never came about: %v", listed)
	}
}

func (g guest) add(path string, offset int64, text string) {
	g.t.Helper()
	h := g.ok(opening(path, create)).Number
	g.ok(writing(h, offset, text))
	g.ok(abi.FileRequest{Op: abi.FileClose, Handle: h})
}

func TestNetEffect(t *testing.T) {
	big := "big=" + strings.Repeat("x", maxWhole+10)
	for want, ways := range map[string][]func(guest){
		"": {
			func(g guest) { g.put("/m/f", "old") },
			func(g guest) { g.put("/m/tmp", "x"); g.ok(on(abi.FileRemove, "/m/tmp")) },
			func(g guest) { g.ok(renaming("/m/d", "/m/e")); g.ok(renaming("/m/e", "/m/d")) },
			func(g guest) { g.add("/m/big", 5, "xx") },
		},
		"write /m/f new": {
			func(g guest) { g.put("/m/f", "new") },
			func(g guest) { g.add("/m/f", 1, "ew"); g.add("/m/f", 0, "n") },
			func(g guest) { g.put("/m/tmp", "new"); g.ok(renaming("/m/tmp", "/m/f")) },
		},
		"append /m/f er": {
			func(g guest) { g.put("/m/f", "older") },
			func(g guest) { g.add("/m/f", abi.AtEnd, "e"); g.add("/m/f", abi.AtEnd, "r") },
		},
		"remove /m/f|write /m/g old": {
			func(g guest) { g.ok(renaming("/m/f", "/m/g")) },
			func(g guest) { g.put("/m/g", "old"); g.ok(on(abi.FileRemove, "/m/f")) },
		},
		"remove /m/d/a": {
			func(g guest) { g.ok(on(abi.FileRemove, "/m/d/a")) },
			func(g guest) {
				g.ok(on(abi.FileRemove, "/m/d/a"))
				g.ok(on(abi.FileRemoveDir, "/m/d"))
				g.ok(on(abi.FileMkdir, "/m/d"))
			},
		},
		"remove /m/d|rename /m/e /m/d|write /m/e/a 2": {
			func(g guest) { g.ok(renaming("/m/d", "/m/e")); g.put("/m/e/a", "2") },
			func(g guest) { g.put("/m/d/a", "2"); g.ok(renaming("/m/d", "/m/e")) },
		},
		"mkdir /m/n|write /m/n/a 1": {func(g guest) { g.ok(on(abi.FileMkdir, "/m/n")); g.put("/m/n/a", "1") }},
		"append /m/big ab": {
			func(g guest) { g.add("/m/big", abi.AtEnd, "ab") },
			func(g guest) { g.add("/m/big", maxWhole+11, "b"); g.add("/m/big", maxWhole+9, "xa") },
		},
		"patch /m/big 1048586 bytes, from the first 1048586 that it had\nat 4095: \"ab\"": {
			func(g guest) { g.add("/m/big", 4094, "xabx") },
			func(g guest) { g.add("/m/big", 4096, "b"); g.add("/m/big", 4095, "a") },
		},
	} {
		for i, way := range ways {
			g, own := recording(t, mountAll(t, layout(t, "f=old", "d/a=1", big), roomy, "/m+."))
			way(g)
			if g.End(); effects(own) != want || own.Incomplete {
				t.Errorf("way %d: got %q, want %q", i, effects(own), want)
			}
		}
	}
}

func TestFollowingAnotherWay(t *testing.T) {
	dir := layout(t, "f=first words", "d/a=1", "other=then", "big="+strings.Repeat("x", maxWhole+1))
	m := mountAll(t, dir, roomy, "/m+.")
	live, first := recording(t, m)
	live.ok(reading(live.ok(opening("/m/f", 0)).Number, 0, 2))
	live.ok(reading(live.ok(opening("/m/big", 0)).Number, 0, 2))
	live.put("/m/d/new", "made")
	live.ok(on(abi.FileRemove, "/m/d/a"))
	live.wantNames("/m/d", "new")
	live.put("/m/f", "overwritten")
	live.End()
	must(t, os.WriteFile(dir+"/other", []byte("now"), 0o666))
	must(t, os.WriteFile(dir+"/big", []byte(strings.Repeat("y", maxWhole+1)), 0o666))
	defer unchanged(t, dir)()

	g, own := following(t, m, first, true)
	g.wantNames("/m/d", "a")
	g.wantText("/m/d/a", "1")
	g.wantText("/m/f", "first words")
	g.expect(opening("/m/d/unlisted", 0), abi.ENOENT, "")
	g.put("/m/elsewhere", "mine")
	g.wantText("/m/elsewhere", "mine")
	g.expect(opening("/unmounted/f", 0), abi.EACCES, "Grants.Read")
	if missed := own.Missed(); len(missed) > 0 {
		t.Fatalf("missed %v", missed)
	}
	g.expect(opening("/m/other", 0), abi.EACCES, tape.Unrecorded)
	g.expect(reading(g.ok(opening("/m/other", abi.OpenWrite)).Number, 0, 9), abi.EACCES, tape.Unrecorded)
	g.expect(on(abi.FileList, "/m"), abi.EACCES, tape.Unrecorded)
	g.expect(reading(g.ok(opening("/m/big", 0)).Number, tape.BlockSize-1, 2), abi.EACCES, tape.Unrecorded)
	if missed := own.Missed(); len(missed) != 4 {
		t.Errorf("missed %v", missed)
	}

	g, own = following(t, m, first, false)
	g.wantText("/m/other", "now")
	if got := g.ok(reading(g.ok(opening("/m/big", 0)).Number, tape.BlockSize-1, 2)).Data; string(got) != "xy" || len(own.Missed()) > 0 {
		t.Errorf("read %q, and missed %v", got, own.Missed())
	}
}

func TestTapeIsAbandonedButTheCallGoesOn(t *testing.T) {
	dir := layout(t, "big=")
	must(t, os.Truncate(dir+"/big", tape.MaxSize+maxRead))
	m := mountAll(t, dir, Quota{Bytes: 2 * tape.MaxSize, Files: 9}, "/m+.")
	for name, do := range map[string]func(guest){
		"reads": func(g guest) {
			for h, at := g.ok(opening("/m/big", 0)).Number, int64(0); at <= tape.MaxSize; at += maxRead {
				g.ok(reading(h, at, maxRead))
			}
		},
		"a hole": func(g guest) { g.ok(truncating(g.ok(opening("/m/hole", create)).Number, tape.MaxSize+1)) },
		"a file that came": func(g guest) {
			g.expect(opening("/m/late", 0), abi.ENOENT, "")
			must(t, os.WriteFile(dir+"/late", []byte("here"), 0o666))
			g.wantText("/m/late", "here")
		},
	} {
		g, own := recording(t, m)
		do(g)
		g.put("/m/f", name)
		g.wantText("/m/f", name)
		if g.End(); !own.Incomplete || own.Size() > 100 {
			t.Errorf("%s: the tape has %d bytes", name, own.Size())
		}
	}
}
