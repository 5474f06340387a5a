package report

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/term"
)

func TestNoFormatHoldsAControl(t *testing.T) {
	v := filledWith(hostile + "\xff")
	for ext, format := range formats {
		got := written(t, func(w io.Writer) error { return format(v, w) })
		if strings.ContainsAny(got, "\x1b\x00\u009b\u202e\uffff\r") || !utf8.ValidString(got) || !strings.Contains(got, "[2J") {
			t.Errorf("%s: got %q", ext, got)
		}
	}
}

func TestJSONIsThatOfTheWholeValue(t *testing.T) {
	lookalike := sample()
	lookalike.Results[0].Output = []byte(`{"results": [], "changed": []}`)
	lookalike.Tags = map[string]eval.Tag{"changed": {}}
	for _, v := range []View{sample(), lookalike, filledWith(hostile), viewOf([]eval.Result{}...)} {
		want := written(t, func(w io.Writer) error { return term.New(w).JSON(v.Evaluation) })
		if got := written(t, v.JSON); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

// heapWatcher fails once it has been given enough, and notes the heap at that point.
type heapWatcher struct{ left, heap int }

var errFull = errors.New("full")

func (w *heapWatcher) Write(p []byte) (int, error) {
	if w.left -= len(p); w.left > 0 {
		return len(p), nil
	}
	w.heap = max(w.heap, liveHeap())
	return 0, errFull
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestFormatsStream(t *testing.T) {
	v := viewOf(slices.Repeat(sample().Results, 50_000)...)
	for ext, format := range formats {
		before, w := liveHeap(), &heapWatcher{left: 50 << 10}
		if err := format(v, w); !errors.Is(err, errFull) || w.heap-before > 6<<20 {
			t.Errorf("%s: got %v, with %d more bytes in use", ext, err, w.heap-before)
		}
	}
	runtime.KeepAlive(v)
}

type suites struct {
	Suite struct {
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Errors   int        `xml:"errors,attr"`
		Cases    []testCase `xml:"testcase"`
	} `xml:"testsuite"`
}

// verdicts reads JUnit, and checks its totals against its tests.
func verdicts(t *testing.T, v View) (got []string) {
	t.Helper()
	var read suites
	if err := xml.Unmarshal([]byte(written(t, v.JUnit)), &read); err != nil {
		t.Fatal(err)
	}
	s := read.Suite
	for _, c := range s.Cases {
		switch s.Tests--; {
		case c.Error != nil:
			got, s.Errors = append(got, c.Name+" error "+c.Error.Type), s.Errors-1
		case c.Failure != nil:
			got, s.Failures = append(got, c.Name+" failure "+c.Failure.Type), s.Failures-1
		default:
			got = append(got, c.Name)
		}
	}
	if s.Tests != 0 || s.Failures != 0 || s.Errors != 0 {
		t.Errorf("the totals are off by %d tests, %d failures and %d errors", s.Tests, s.Failures, s.Errors)
	}
	return got
}

func TestJUnit(t *testing.T) {
	v := sample()
	want := []string{"score", "right", "wrong failure score", "crash error trap", "veiled failure score"}
	if got := verdicts(t, v); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	wantIn(t, written(t, v.JUnit), `name="wrong" time="1.500"`, `message="too late"`, "expected: &#34;Good day&#34;")
	if v.BelowThreshold = true; verdicts(t, v)[0] != "score failure below_threshold" {
		t.Error("a run below its threshold is not a failure")
	}
	if v.Inconclusive = true; verdicts(t, v)[0] != "score error inconclusive" {
		t.Error("an inconclusive run is not an error")
	}
	if got := verdicts(t, filledWith(hostile)); got[1] != term.Escape(hostile)+" failure score" || !strings.HasPrefix(got[3], "scorer error") {
		t.Errorf("got %q", got)
	}
}

func TestCSV(t *testing.T) {
	want := "\ufeff" + `id,outcome,score,score:exact,changed_from,why,critique,split,group,tags,input,expected,output,latency_ms,fuel,memory,tokens,cost
right,passed,1,1,0.5,,,,,easy,,,Hello,0.000,0,0,0,0
wrong,failed,0.25,0.25,,too late,,,,"easy, formal","{""name"":""Zoë""}",Good day,Good night,1500.000,0,0,0,0
crash,error,0,,,trap: unreachable,,,,,,,,0.000,0,0,0,0
veiled,failed,0,0,1,expected SECRET,,hidden,,,,SECRET,?,0.000,0,0,0,0
`
	if got := written(t, sample().CSV); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestCSVCellsAreNoFormulas(t *testing.T) {
	computes := regexp.MustCompile(`^\s*[-=+@＝]`)
	for _, text := range []string{hostile, "+1", "-1", "@A1", "  =A1", "\t=A1", "\r=A1", "a\n=A1", "＝A1", `a;"=A1"`, "a; =A1", "=" + strings.Repeat("x", 40_000)} {
		file := written(t, filledWith(text).CSV)
		for _, separator := range ",;" {
			reader := csv.NewReader(strings.NewReader(file))
			reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
			rows, err := reader.ReadAll()
			if err != nil {
				t.Fatal(err)
			}
			for _, cell := range slices.Concat(rows...) {
				if computes.MatchString(cell) || separator == ',' && len(cell) > 32_767 {
					t.Errorf("%.20q, split at %q, gives the cell %.40q", text, separator, cell)
				}
			}
		}
	}
}

func TestHiddenCasesHaveToBeAskedFor(t *testing.T) {
	asked, elsewhere := sample(), sample()
	asked.Split, elsewhere.Elsewhere = "hidden", true
	for _, format := range []func(View, io.Writer) error{View.HTML, View.JUnit} {
		for i, v := range []View{sample(), asked, elsewhere} {
			v.Fields = map[string]eval.Field{"SECRET": {FP: 1, Hidden: true}}
			if got := written(t, func(w io.Writer) error { return format(v, w) }); strings.Contains(got, "SECRET") != (i > 0) {
				t.Errorf("view %d: got %s", i, got)
			}
		}
	}
}

func TestComparison(t *testing.T) {
	pairing := func(wins, losses int, p, low, high float64) eval.Pairing {
		return eval.Pairing{Wins: wins, Losses: losses, P: p, Interval: eval.Interval{Low: low, High: high}}
	}
	v := sample()
	for want, p := range map[string]eval.Pairing{
		"better than v1, by more than noise (p < 0.001)": pairing(30, 1, 1e-7, 0.1, 0.3),
		"worse than v1, by more than noise (p = 0.031)":  pairing(0, 6, 0.03125, -0.3, -0.1),
		"may be noise (p = 0.062)":                       pairing(5, 0, 0.0625, 0.01, 0.2),
		"the mean does not bear it out":                  pairing(30, 5, 0.001, -0.3, -0.1),
		"Every case scores the same":                     pairing(0, 0, 1, 0, 0),
	} {
		v.Against.Pairing = p
		wantIn(t, v.Comparison(), want)
	}
}

func TestDoubt(t *testing.T) {
	v := sample()
	v.Scorers[0].Errors, v.Fault, v.NotRun = 1, "the budget is spent", 2
	wantIn(t, v.Doubt(), "the scorer exact failed on 1 case, and the run stopped with 2 cases left: the budget is spent")
}
