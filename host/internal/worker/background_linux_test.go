package worker

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/airlock/airlock/host/internal/abi"
)

// busy makes the plugin start its understudy, and returns that.
func busy(t *testing.T, p *Plugin) (worker *process) {
	p.understudy.note(time.Now().Add(-busyTime))
	eventually(t, "the second worker is ready", func() bool {
		worker = p.understudy.ready()
		return worker != nil
	})
	return worker
}

func idleThreads(t *testing.T, worker *process) (idle, all int) {
	threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", worker.cmd.Process.Pid))
	if err != nil {
		t.Fatal(err)
	}
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if attr, err := unix.SchedGetAttr(id, 0); err == nil && attr.Policy == unix.SCHED_IDLE {
			idle++
		}
	}
	return idle, len(threads)
}

func TestOnlyBackgroundCallsAreDemoted(t *testing.T) {
	p := load(t, patient)
	second := busy(t, p)
	if idle, all := idleThreads(t, second); idle != all {
		t.Errorf("%d of the second worker's %d threads are demoted", idle, all)
	}
	if idle, _ := idleThreads(t, current(p)); idle != 0 {
		t.Errorf("%d of the first worker's threads are demoted", idle)
	}
	wantOutput(t, call(p, "ask", "key"), "KEY")
	wantOutput(t, p.Call(abi.Deeper(InBackground(t.Context())), request("ask", "key"), &world{}), "KEY")
	if second.answered.Load() {
		t.Error("a call that somebody waits for went to the second worker")
	}
	requests, worlds := batchOf(30, "ask")
	for i, out := range p.Batch(InBackground(t.Context()), requests, worlds) {
		wantOutput(t, out, fmt.Sprint("KEY", i))
	}
	if starved := second.life.Err() != nil; !starved && !second.answered.Load() {
		t.Error("the second worker was not used")
	}
}

func TestStarvedBackgroundCallsRunAgain(t *testing.T) {
	p := load(t, patient)
	second := busy(t, p)
	requests, worlds := batchOf(10, "ask")
	worlds[4].(*dryWorld).onDo = sync.OnceFunc(func() {
		_ = second.cmd.Process.Signal(syscall.SIGSTOP)
		time.Sleep(maxPatience) // the signal may be slow to reach every thread
	})
	for i, out := range p.Batch(InBackground(t.Context()), requests, worlds) {
		if wantOutput(t, out, fmt.Sprint("KEY", i)); fmt.Sprint(worlds[i]) != "log do step" {
			t.Errorf("call %d: %s", i, worlds[i])
		}
	}
	if p.understudy.ready() != nil || !current(p).answered.Load() {
		t.Error("the first worker did not take over")
	}
}

func TestBackgroundCallThatSpinsTimesOut(t *testing.T) {
	p := load(t, hasty())
	busy(t, p)
	out := p.Call(InBackground(t.Context()), request("ask_spin", "key"), &dryWorld{})
	wantFailure(t, out.Err, abi.CodeTimeout, "")
}

func TestTheSecondWorkerEndsWhenUnusedOrClosed(t *testing.T) {
	for name, end := range map[string]func(*Plugin){
		"unused": func(p *Plugin) { p.understudy.unused.Reset(0) },
		"closed": func(p *Plugin) { p.Close() },
	} {
		p := load(t, patient)
		process := fmt.Sprint("/proc/", busy(t, p).cmd.Process.Pid)
		end(p)
		eventually(t, "the second worker was reaped once "+name, func() bool {
			_, err := os.Stat(process)
			return err != nil
		})
	}
}
