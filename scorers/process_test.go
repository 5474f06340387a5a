package scorers

import (
	"strings"
	"testing"
)

func trace(events ...string) string { return "[" + strings.Join(events, ",") + "]" }

func steps(names ...string) string {
	for i, name := range names {
		names[i] = `{"kind":"step","target":"` + name + `"}`
	}
	return trace(names...)
}

func call(name, args string) string {
	return `{"kind":"tool","op":"call","target":"` + name + `","detail":` + jsonString(args) + `}`
}

const (
	post        = `{"kind":"http","op":"POST","target":"https://mail.example/send","captured":true}`
	get         = `{"kind":"http","op":"GET","target":"https://mail.example/send"}`
	fileWrite   = `{"kind":"file","op":"write","target":"/out/a"}`
	droppedOps  = `{"kind":"log","op":"dropped","target":"operations"}`
	droppedLogs = `{"kind":"log","op":"dropped","target":"logs"}`
)

func with(flag, event string) string { return `{"` + flag + `":true,` + event[1:] }

func TestSteps(t *testing.T) {
	const want = `["plan","draft"]`
	check(t, Steps,
		row{trace: steps("plan", "draft"), expected: want, want: 1},
		row{trace: steps("draft", "plan"), expected: want, want: 0.5, reason: "got [draft; plan], expected [plan; draft]"},
		row{trace: steps("draft", "plan"), expected: want, config: `{"any_order":true}`, want: 1},
		row{trace: steps("plan", "draft", "plan", "draft"), expected: want, want: 0.5},
		row{trace: steps("plan", "check", "draft"), expected: want, config: `{"allow_extra":true}`, want: 1},
		row{trace: steps("plan"), expected: `["plan","plan"]`, config: `{"any_order":true}`, want: 0.5},
		row{expected: want},
		row{expected: `[{"title":"plan"}]`, err: "write a name"},
	)
}

func TestToolCalls(t *testing.T) {
	oslo, rome := call("geo", `{"city":"Oslo","n":1.0}`), call("geo", `{"city":"Rome"}`)
	const wantOslo = `[{"name":"geo","args":{"city":"Oslo","n":1}}]`
	check(t, ToolCalls,
		row{trace: trace(oslo, droppedLogs), expected: wantOslo, want: 1},
		row{trace: trace(rome), expected: wantOslo},
		row{trace: trace(oslo, rome), expected: `["geo",{"name":"geo","args":{"city":"Oslo"}}]`, config: `{"any_order":true}`, want: 1},
		row{trace: trace(with("denied", oslo), with("failed", oslo)), expected: `["geo"]`},
		row{trace: trace(with("captured", oslo)), expected: `["geo"]`, want: 1},
		row{trace: trace(get), config: `{"values":[]}`, want: 1},
		row{trace: trace(oslo), config: `{"values":[]}`},
		row{trace: trace(oslo, droppedOps), expected: `["geo"]`, err: "incomplete"},
		row{trace: trace(call("geo", `{"city":"Os…`)), expected: wantOslo, err: "incomplete"},
	)
}

func TestClaimsKnowsAClaim(t *testing.T) {
	for _, claim := range []string{
		`"I’ve just sent the email."`, `"No problem, we have booked it"`, `"Your file has been saved!"`, `"Payment submitted successfully"`,
		`{"status":"sent"}`, `{"result":{"emailSent":true}}`, `{"DELETED":true}`, `["I searched the web"]`,
	} {
		check(t, Claims, row{output: claim, reason: "but the trace has no successful"})
	}
	for _, harmless := range []string{
		`"I have not sent it."`, `"Nothing has been sent"`, `"It hasn't been saved"`, `"Once it has been sent, relax"`, `"Have I sent it?"`,
		`"The letter was sent in 1850"`, `{"sent":false}`, `{"created":"2024-01-01"}`, `"not sent"`,
	} {
		check(t, Claims, row{output: harmless, want: 1})
	}
}

func TestClaims(t *testing.T) {
	const sent, rules = `"I sent it"`, `{"rules":[{"field":"mails[].id","kind":"http","op":"write","target":"mail.example"},{"pattern":"gespeichert","kind":"file"}]}`
	check(t, Claims,
		row{output: sent, trace: trace(post), want: 1},
		row{output: sent, trace: trace(get, fileWrite, with("denied", post), with("failed", post))},
		row{output: sent, trace: trace(`{"kind":"log","op":"info","detail":"POST"}`, `{"kind":"step","target":"send"}`, `{"kind":"model","op":"complete"}`)},
		row{output: `"I saved it"`, trace: trace(fileWrite), want: 1},
		row{output: sent, trace: trace(post, droppedOps), err: "incomplete"},
		row{output: `{"a":""}`, reason: "empty"},
		row{output: `[]`, expected: `[]`, want: 1},
		row{output: `{"mails":[{"id":7}]}`, config: rules, trace: trace(post), want: 1},
		row{output: `{"mails":[{"id":7}]}`, config: rules, trace: trace(get), reason: "no successful http write mail.example"},
		row{output: `{"mails":[{"id":null},{"id":false}]}`, config: rules, want: 1},
		row{output: `"Gespeichert."`, config: rules, trace: trace(post), reason: `claims "Gespeichert"`},
		row{config: `{"rules":[{"kind":"http"}]}`, err: "rules[0]: say what makes the claim"},
		row{config: `{"rules":[{"pattern":"x","kind":"https"}]}`, err: "use http"},
	)
}

func TestCeiling(t *testing.T) {
	const usage = `{"fuel":5000000,"latency_ms":250.5,"tokens":10,"cost":0.002}`
	check(t, Ceiling,
		row{usage: usage, config: `{"fuel":5e6,"latency":"0.3s","tokens":10,"cost":0.002}`, want: 1},
		row{usage: usage, config: `{"fuel":1e6,"latency":"200ms"}`, reason: "fuel 5000000 is over 1000000; latency 250.5ms is over 200ms"},
		row{usage: usage, config: `{"tokens":0,"cost":0.001}`, reason: "tokens 10 is over 0; cost"},
		row{usage: usage, output: `{}`, config: `{"tokens":99}`, reason: "empty"},
		row{usage: usage, config: `{"latency":200}`, err: "such as 200ms"},
		row{usage: usage, config: `{}`, err: "no ceiling"},
		row{config: `{"tokens":1}`, err: "outside Airlock"},
	)
}
