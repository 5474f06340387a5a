package report

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/airlock/airlock/host/internal/eval"
	"github.com/airlock/airlock/host/internal/term"
)

// How much JUnit holds of one text, in columns. CI systems refuse large files.
const (
	maxMessage = 300
	maxDetail  = 1000
)

// A testCase's text is escaped as for a terminal, which also spells out every
// character that XML cannot hold.
type testCase struct {
	XMLName xml.Name `xml:"testcase"`
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Time    string   `xml:"time,attr"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Out     string   `xml:"system-out,omitempty"`
}

type problem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// JUnit writes a test for each case, after one for the run as a whole, which is
// green only if the command exits with 0.
func (v View) JUnit(w io.Writer) error {
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	out := xml.NewEncoder(w)
	out.Indent("", "  ")
	run := v.runTest()
	totals := v.totals(run)
	all := element("testsuites", "airlock", totals)
	suite := element("testsuite", v.Tool, append(totals, attr("skipped", "0"), attr("timestamp", v.Time.UTC().Format("2006-01-02T15:04:05"))))
	err := errors.Join(out.EncodeToken(all), out.EncodeToken(suite), out.Encode(run))
	for i := 0; i < len(v.Results) && err == nil; i++ {
		err = out.Encode(v.caseTest(&v.Results[i]))
	}
	if err != nil {
		return err
	}
	return errors.Join(out.EncodeToken(suite.End()), out.EncodeToken(all.End()), out.EncodeToken(xml.CharData("\n")), out.Close())
}

func element(kind, name string, attrs []xml.Attr) xml.StartElement {
	return xml.StartElement{Name: xml.Name{Local: kind}, Attr: append([]xml.Attr{attr("name", name)}, attrs...)}
}

func attr(name, value string) xml.Attr {
	return xml.Attr{Name: xml.Name{Local: name}, Value: term.Escape(value)}
}

func seconds(ms float64) string { return strconv.FormatFloat(ms/1000, 'f', 3, 64) }

func (v View) totals(run testCase) []xml.Attr {
	outcomes, ms := map[Outcome]int{}, 0.0
	for i := range v.Results {
		outcomes[OutcomeOf(&v.Results[i])]++
		ms += v.Results[i].Latency
	}
	if run.Error != nil {
		outcomes[Broken]++
	} else if run.Failure != nil {
		outcomes[Failed]++
	}
	return []xml.Attr{
		attr("tests", strconv.Itoa(len(v.Results)+1)),
		attr("failures", strconv.Itoa(outcomes[Failed])),
		attr("errors", strconv.Itoa(outcomes[Broken]+outcomes[NotRun])),
		attr("time", seconds(ms)),
	}
}

func (v View) runTest() testCase {
	summary := fmt.Sprintf("%s scores %.3f (95%% interval %.3f to %.3f) on %s.",
		v.Subject, v.Score, v.Interval.Low, v.Interval.High, term.Count(v.Cases, "case"))
	if v.Against != nil {
		summary += " " + v.Comparison()
	}
	t := testCase{Class: term.Escape(v.Tool) + ".run", Name: "score", Time: seconds(0), Out: term.Escape(summary)}
	switch {
	case v.Inconclusive:
		t.Error = &problem{"inconclusive", term.Clip("inconclusive, because "+v.Doubt(), maxDetail), t.Out}
	case v.BelowThreshold:
		t.Failure = &problem{"below_threshold", fmt.Sprintf("%.3f is below the threshold of %v", v.Score, v.Threshold), t.Out}
	}
	return t
}

func (v View) caseTest(r *eval.Result) testCase {
	t := testCase{Class: term.Escape(v.Tool) + ".cases", Name: term.Escape(r.ID), Time: seconds(r.Latency)}
	if OutcomeOf(r) == Passed {
		return t
	}
	p := &problem{Type: "score", Message: "a hidden case: use --split hidden to see why"}
	if v.Shows(r.Split) { // agents read CI logs
		p.Message, p.Detail = term.Clip(Why(r), maxMessage), detail(r)
	}
	if fault := faultOf(r); fault != nil {
		p.Type, t.Error = term.Escape(string(fault.Code)), p
	} else {
		t.Failure = p
	}
	return t
}

func detail(r *eval.Result) string {
	lines := []string{fmt.Sprintf("score: %.3f", r.Score)}
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, label+": "+term.Clip(text, maxDetail))
		}
	}
	add("why", Why(r))
	add("input", string(r.Input))
	add("expected", string(r.Expected))
	add("output", string(r.Output))
	add("critics", critique(r))
	return strings.Join(lines, "\n")
}
