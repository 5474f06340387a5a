package conformance

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A gauge is something that a server uses. Its median may rise by a share, and by a
// slack for what comes in whole workers and connections.
type gauge struct {
	name         string
	share, slack float64
	read         func(reading) float64
}

// A reading is what the server and the system say at one moment.
type reading struct {
	metrics string
	server  int
	workers []int
}

var gauges = []gauge{
	{"server's memory, MiB", 0.05, 0, func(r reading) float64 { return ownMemory(r.server) }},
	{"server's live heap, MiB", 0.05, 1, func(r reading) float64 { return numberAfter(r.metrics, "go_memstats_next_gc_bytes") / 2 / (1 << 20) }},
	{"goroutines", 0, 25, func(r reading) float64 { return numberAfter(r.metrics, "go_goroutines") }},
	{"server's descriptors", 0, 12, func(r reading) float64 { return descriptors(r.server) }},
	{"workers", 0, 2, func(r reading) float64 { return float64(len(r.workers)) }},
	{"workers' memory, MiB", 0.05, 20, func(r reading) float64 { return sumOver(r.workers, ownMemory) }},
	{"workers' descriptors", 0, 20, func(r reading) float64 { return sumOver(r.workers, descriptors) }},
}

// numberAfter finds the line that starts with a name. It is 0 if there is none.
func numberAfter(text, name string) float64 {
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == name {
			n, _ := strconv.ParseFloat(fields[1], 64)
			return n
		}
	}
	return 0
}

// procFile is empty for a process that has ended.
func procFile(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}

// ownMemory is what is resident or swapped, without the program's own file, which all share.
func ownMemory(pid int) float64 {
	status := procFile(pid, "status")
	return (numberAfter(status, "RssAnon:") + numberAfter(status, "RssShmem:") + numberAfter(status, "VmSwap:")) / 1024
}

func descriptors(pid int) float64 {
	open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return float64(len(open))
}

func cpuSeconds(pid int) float64 {
	const ticksPerSecond = 100
	stat := procFile(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	if len(fields) < 13 {
		return 0
	}
	user, _ := strconv.ParseFloat(fields[11], 64)
	system, _ := strconv.ParseFloat(fields[12], 64)
	return (user + system) / ticksPerSecond
}

func sumOver(pids []int, read func(int) float64) (sum float64) {
	for _, pid := range pids {
		sum += read(pid)
	}
	return sum
}

// sample reads the gauges each second until ctx ends, and returns the values of each.
func (s *soak) sample(ctx context.Context) [][]float64 {
	samples := make([][]float64, len(gauges))
	for rest(ctx, time.Second) {
		r := reading{s.scrape(), s.server.pid, childrenOf(s.server.pid)}
		for i, g := range gauges {
			samples[i] = append(samples[i], g.read(r))
		}
	}
	return samples
}

func (s *soak) scrape() string {
	var metrics []byte
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, s.server.origin+"/metrics", nil)
	if err != nil {
		s.Fatal(err)
	}
	response, err := s.server.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		metrics, err = io.ReadAll(response.Body)
	}
	if err != nil {
		s.Errorf("reading the metrics: %v", err)
	}
	return string(metrics)
}

// wantFlat compares the last third with the middle one. The first is for warming up.
func wantFlat(t *testing.T, samples [][]float64) {
	table := fmt.Sprintf("%-24s %8s %8s %8s", "median of each third", "first", "middle", "last")
	for i, g := range gauges {
		var thirds [3]float64
		for n := range thirds {
			third := slices.Sorted(slices.Values(samples[i][n*len(samples[i])/3 : (n+1)*len(samples[i])/3]))
			thirds[n] = third[len(third)/2]
		}
		table += fmt.Sprintf("\n%-24s %8.1f %8.1f %8.1f", g.name, thirds[0], thirds[1], thirds[2])
		if thirds[0] == 0 {
			t.Errorf("%s could not be read", g.name)
		} else if thirds[2] > thirds[1]*(1+g.share)+g.slack {
			t.Errorf("%s grew from %.1f to %.1f", g.name, thirds[1], thirds[2])
		}
	}
	t.Log("\n" + table)
}

// logIdleUse waits for the server to finish what it is loading.
func (s *soak) logIdleUse(when string) {
	const period = 15 * time.Second
	time.Sleep(period)
	pid, workers := s.server.pid, childrenOf(s.server.pid)
	own, theirs := cpuSeconds(pid), sumOver(workers, cpuSeconds)
	time.Sleep(period)
	s.Logf("idle %s: the server takes %.1f%% of a core and %.0f MiB, and its %d workers %.1f%% and %.0f MiB", when,
		100*(cpuSeconds(pid)-own)/period.Seconds(), ownMemory(pid),
		len(workers), 100*(sumOver(workers, cpuSeconds)-theirs)/period.Seconds(), sumOver(workers, ownMemory))
}
