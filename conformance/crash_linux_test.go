package conformance

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	crashRuns = flag.Int("crashes", 10, "how many times TestCrashes kills airlock")
	crashSeed = flag.Uint64("crash-seed", 1, "decides where TestCrashes kills")
)

const crashConfig = `tools: {t: {source: old.wasm, corpus: cases.jsonl, scorers: [{use: judge.wasm}],
  allow: {state: true, write: {/out: out}}, watch: {restore: [folders]}, promote: %s}}`

// A crashScene is an operation, and what must hold however it ends.
type crashScene struct {
	name string
	from project
	// args is the command. With none, a server takes calls and feedback, and promotes.
	args []string
	// The operation takes this version to this state.
	version, state string
	// answer is that of the next call that counts, once the operation is complete.
	answer string
}

// TestCrashes kills each operation at seeded steps, one from each equal part of an
// unkilled run.
func TestCrashes(t *testing.T) {
	scenes := crashScenes(t)
	for i, scene := range scenes {
		t.Run(scene.name, func(t *testing.T) {
			steps, _ := scene.play(t, 0)
			runs := (*crashRuns + i) / len(scenes)
			random, fell := rand.New(rand.NewPCG(*crashSeed, uint64(i))), map[string]int{}
			for run := range runs {
				step := 1 + int((float64(run)+random.Float64())/float64(runs)*float64(steps))
				t.Run(fmt.Sprint("step ", step), func(t *testing.T) {
					_, when := scene.play(t, step)
					fell[when]++
				})
			}
			t.Logf("%d kills over %d steps: %d before the move, %d inside a commit, %d after the move, %d after its acknowledgement",
				runs, steps, fell["before"], fell["inside"], fell["after"], fell["acknowledged"])
			if runs >= 20 && min(fell["before"], fell["inside"], fell["after"]+fell["acknowledged"]) == 0 || runs > 0 && fell["acknowledged"] == runs {
				t.Error("the kills did not spread over the operation")
			}
		})
	}
}

func crashScenes(t *testing.T) []crashScene {
	first := newProject(t, map[string]string{
		"airlock.yaml": fmt.Sprintf(crashConfig, "{shadow: {calls: 0}}"), "cases.jsonl": enoughCases(), "judge.wasm": preferring(t, "new"),
		"old.wasm": dotting(t, "old"), "new.wasm": dotting(t, "new"), "out/a": "old a", "out/b": "old b",
	})
	first.countOnce("old.")

	inShadow := first.copyFor(t)
	writeFile(t, filepath.Join(inShadow.dir, "airlock.yaml"), fmt.Sprintf(crashConfig, "{shadow: {calls: 2, max_disagreement: 1}, approval: architectural}"))
	inShadow.run("propose", "t", "new.wasm")

	inReview := first.copyFor(t)
	inReview.run("propose", "t", "new.wasm")

	promoted := inReview.copyFor(t)
	promoted.run("approve", "v2")
	promoted.countOnce("new..")
	writeFile(t, filepath.Join(promoted.dir, "out/b"), "new b")
	writeFile(t, filepath.Join(promoted.dir, "out/c"), "new c")

	return []crashScene{
		{"propose", first, []string{"propose", "t", "new.wasm"}, "v2", "review", "old.."},
		{"approve", inReview, []string{"approve", "v2"}, "v2", "live", "new.."},
		{"rollback", promoted, []string{"rollback", "t"}, "v1", "live", "old..."},
		{"restore", promoted, []string{"rollback", "t", "--restore", "state,folders"}, "v1", "live", "old.."},
		{"serve", inShadow, nil, "v2", "live", "new.."},
	}
}

func (p project) copyFor(t *testing.T) project {
	copied := project{t, t.TempDir()}
	if err := os.CopyFS(copied.dir, os.DirFS(p.dir)); err != nil {
		t.Fatal(err)
	}
	return copied
}

// countOnce has a new server answer one call that counts.
func (p project) countOnce(want string) {
	p.Helper()
	server := startDaemon(p.T, p.serveOverHTTP())
	defer server.stop()
	server.wantAnswer("t", countCall, want)
}

// What a victim told its user before it ended.
type acknowledged struct {
	move     bool
	feedback []string // on these calls
}

// play runs the operation on a copy of its project, checks what is left, and completes it.
func (s crashScene) play(t *testing.T, killAt int) (steps int, when string) {
	p := s.from.copyFor(t)
	v, told := s.start(p, killAt)
	if killAt == 0 && !told.move {
		t.Fatal("the operation failed, though it was not killed")
	}
	eventually(t, "its workers ended with it", func() bool { return !slices.ContainsFunc(v.workers, stillRuns) })

	moved := p.soundStates("t")[s.version] == s.state
	if told.move && !moved {
		t.Fatalf("it acknowledged that %s is %s, and the store does not have that", s.version, s.state)
	}
	if len(told.feedback) > 0 {
		if stored := p.withFeedback(); slices.ContainsFunc(told.feedback, func(id string) bool { return !stored[id] }) {
			t.Fatalf("it acknowledged feedback on %v, and the store has %v", told.feedback, stored)
		}
	}
	s.complete(p, moved, told.move)

	switch {
	case v.inCommit:
		return v.steps, "inside"
	case told.move:
		return v.steps, "acknowledged"
	case moved:
		return v.steps, "after"
	}
	return v.steps, "before"
}

// start returns once the victim has ended.
func (s crashScene) start(p project, killAt int) (v *victim, told acknowledged) {
	if s.args == nil {
		v = startVictim(p.T, p.serveOverHTTP(), killAt)
		defer v.kill()
		return v, p.useUntilKilled(v)
	}
	v = startVictim(p.T, p.command(s.args...), killAt)
	var r reply
	told.move = json.NewDecoder(v.stdout).Decode(&r) == nil && r.ID == s.version && r.State == s.state
	<-v.ended
	return v, told
}

// useUntilKilled calls and gives feedback, until the promotion has shown twice. Every
// error is taken for the kill: the unkilled run shows that there is no other.
func (p project) useUntilKilled(v *victim) (told acknowledged) {
	origin, err := announcedOrigin(v.stdout)
	if err != nil {
		return told
	}
	client, err := newPatron(p.Context(), origin, statelessProtocol)
	if err != nil {
		return told
	}
	defer client.leave()
	for range 200 {
		answer, id, err := client.call(p.Context(), "t", justAnswer)
		again := told.move
		told.move = told.move || answer == "new"
		if err != nil || client.feedback(p.Context(), id, `"score": 1`) != nil {
			break
		}
		if told.feedback = append(told.feedback, id); again {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return told
}

// complete does what a user would after a crash, and checks that all is then as if there
// had been none.
func (s crashScene) complete(p project, moved, acknowledged bool) {
	if s.args == nil {
		server := startDaemon(p.T, p.serveOverHTTP())
		defer server.stop()
		server.awaitAnswer("new")
		server.wantAnswer("t", countCall, s.answer)
		return
	}
	restores := slices.Contains(s.args, "--restore")
	if !moved || restores && !acknowledged && p.statusSays("has not restored all the folders") {
		if got := p.run(s.args...); got.ID != s.version || got.State != s.state {
			p.Fatalf("the same command again gave %+v", got)
		}
	}
	p.countOnce(s.answer)
	if restores {
		now, aside := p.textsIn("out/*"), p.textsIn(".airlock/replaced/*/out-*/*")
		if !slices.Equal(now, []string{"old a", "old b"}) || !slices.Contains(aside, "new b") || !slices.Contains(aside, "new c") {
			p.Fatalf("the folder has %q, and %q were set aside", now, aside)
		}
	}
}

func (p project) statusSays(text string) bool {
	out, _ := p.command("status").Output() // a warning may be a failure
	return strings.Contains(string(out), text)
}

func stillRuns(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}
