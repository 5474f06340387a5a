package recipe_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/build"
	"github.com/airlock/airlock/host/internal/model"
	"github.com/airlock/airlock/host/internal/quickjs/quickjstest"
	"github.com/airlock/airlock/host/internal/recipe"
	"github.com/airlock/airlock/host/internal/source"
)

// TestRun shares one host, which compiles QuickJS once.
func TestRun(t *testing.T) {
	h, err := host.New(&host.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	for name, test := range map[string]func(kitchen){
		"prompt": testPrompt, "templates": testTemplates, "retries": testRetries, "replies": testReplies,
		"critic": testCritic, "tools": testTools, "rules": testRules, "schemas": testSchemas, "patterns": testPatterns,
	} {
		t.Run(name, func(t *testing.T) { test(kitchen{t, h}) })
	}
}

type kitchen struct {
	*testing.T
	host *host.Host
}

// A dish is a loaded recipe, whose models and tools a test scripts.
type dish struct {
	*testing.T
	plugin *host.Plugin
	// replies are given in turn, by any model. "!" is a failure.
	replies []string
	// asked has the model and the conversation of each request of the last call.
	asked   []string
	prompts []model.Prompt
	trace   []string
}

// cook grants the models, and the tools echo and broken.
func (k kitchen) cook(text string, models ...string) *dish {
	k.Helper()
	builder := build.Builder{QuickJS: quickjstest.Cache(k)}
	module, err := builder.Module(k.Context(), source.Files{"r.yaml": []byte(text)}, build.Deps{})
	if err != nil || recipe.Outline(module) == nil {
		k.Fatalf("got %v, want a module with an outline", err)
	}
	d := &dish{T: k.T}
	spec := &host.Spec{Limits: host.Limits{Timeout: time.Minute}, Config: map[string]string{"region": "eu"}}
	spec.Grants.Models, spec.Grants.Tools = map[string]host.Service{}, map[string]host.Service{
		"echo": func(_ context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
			return host.ServiceReply{Body: r.Body}, nil
		},
		"broken": func(context.Context, host.ServiceRequest) (host.ServiceReply, error) {
			return host.ServiceReply{}, &host.Error{Code: host.CodePluginError, Message: "out of order"}
		},
	}
	for _, name := range models {
		spec.Grants.Models[name] = func(_ context.Context, r host.ServiceRequest) (host.ServiceReply, error) {
			return d.answer(name, r.Body)
		}
	}
	if d.plugin, err = k.host.Load(k.Context(), module, spec); err != nil {
		k.Fatal(err)
	}
	return d
}

func (d *dish) answer(name string, body []byte) (reply host.ServiceReply, err error) {
	var p model.Prompt
	if err := json.Unmarshal(body, &p); err != nil || len(d.replies) == 0 {
		return reply, fmt.Errorf("no reply is scripted for %s", body)
	}
	for _, m := range p.Messages {
		name += " | " + m.Content
	}
	text := d.replies[0]
	d.asked, d.prompts, d.replies = append(d.asked, name), append(d.prompts, p), d.replies[1:]
	if text == "!" {
		return reply, &host.Error{Code: host.CodePluginError, Message: "the reply was cut short"}
	}
	reply.Body, err = json.Marshal(map[string]string{"text": text})
	return reply, err
}

// call gives the output, or the code and message of the failure.
func (d *dish) call(input string, replies ...string) string {
	d.Helper()
	d.replies, d.asked, d.prompts, d.trace = replies, nil, nil, nil
	result, err := d.plugin.Call(d.Context(), "invoke", []byte(input), nil)
	for _, e := range result.Trace {
		if e.Kind == "step" || e.Kind == "log" {
			d.trace = append(d.trace, strings.TrimSpace(e.Target+" "+e.Detail))
		}
	}
	if len(d.replies) > 0 {
		d.Errorf("the replies %q were not asked for", d.replies)
	}
	if failure, ok := errors.AsType[*host.Error](err); ok {
		return fmt.Sprint(failure.Code, ": ", failure.Message)
	} else if err != nil {
		d.Fatal(err)
	}
	return string(result.Output)
}

func (d *dish) want(got, want string) {
	d.Helper()
	if got != want {
		d.Errorf("\n got %s\nwant %s", got, want)
	}
}

func (d *dish) wantAll(got []string, want ...string) {
	d.Helper()
	if !slices.Equal(got, want) {
		d.Errorf("\n got %q\nwant %q", got, want)
	}
}

func testPrompt(k kitchen) {
	d := k.cook("# a note\nprompt: 'Say: {{args.text}}'", "only")
	d.want(d.call(`{"text": "{{config.region}}"}`, "<think>hm</think>\n {{args.text}}\n"), `"{{args.text}}"`)
	d.wantAll(d.asked, "only | Say: {{config.region}}")
	d.wantAll(d.trace, `step1 "{{args.text}}"`)
	d.want(d.call(`{"txt": 1}`), "plugin_error: r.yaml:2: step step1: there is no args.text: args has txt. If it is optional, give a default after ??")

	d.want(d.call(`{"text": 1}`, strings.Repeat("a", 20_000)), `"`+strings.Repeat("a", 20_000)+`"`)
	if len(d.trace[0]) > 10_100 {
		k.Errorf("the trace has %d bytes of the result", len(d.trace[0]))
	}
}

func testTemplates(k kitchen) {
	d := k.cook(`
params: {limit: 3, raw: "{{args.n}}", zip: 01234}
tool: echo
args: "{{args}}"
result:
  typed: ["{{args.n}}", "{{ args.list }}", "{{params.limit}}", "{{args.nothing}}", 1.5, null, {}]
  text: '{{args.n}} {{args.list}} {{args.list.1.a}} {{config.region}} {{params.zip}} {{"{{"}}x}}'
  once: ["{{params.raw}}", "{{steps.step1.sly}}", "a {{steps.step1.sly}}"]
  first: ["{{args.none ?? args.nothing ?? args.n}}", "{{args.none ?? 'a'}}", "{{args.none ?? null}}", "{{args.no ?? 1}}", "{{config.none ?? []}}"]
  own: ["{{args.constructor ?? 0}}", "{{args.list.length ?? 0}}", "{{args.__proto__}}"]
  __proto__: "{{args.n}}"`)
	d.want(d.call(`{"n": 2, "list": [1, {"a": "$&"}], "nothing": null, "no": false, "sly": "{{params.limit}}", "__proto__": 7}`),
		`{"typed":[2,[1,{"a":"$&"}],3,null,1.5,null,{}],"text":"2 [1,{\"a\":\"$&\"}] $& eu 01234 {{x}}",`+
			`"once":["{{args.n}}","{{params.limit}}","a {{params.limit}}"],"first":[2,"a",null,false,[]],"own":[0,0,7],"__proto__":2}`)
	d.want(d.call(`{"n": 2, "list": [], "nothing": 0}`),
		"plugin_error: r.yaml:7: result: there is no args.list.1.a: args.list is a list of 0. If it is optional, give a default after ??")
}

func testRetries(k kitchen) {
	d := k.cook(`steps:
- name: sort
  model: small
  system: Be brief.
  temperature: 0
  max_tokens: 50
  prompt: Sort it.
  schema: {type: object, required: [queue]}
  check: {value: "{{reply.queue}}", in: [a, b]}
  retries: 1
  escalate: large
  error: Cannot sort {{args.id}}.`, "small", "large")
	correction := func(problem string) string {
		return " | That reply cannot be used:\n- " + problem + "\nGive the whole reply again, corrected."
	}
	const unlisted = `reply.queue must be one of ["a","b"] (it is "c")`
	d.want(d.call(`{}`, "no", `{"queue":"c"}`, `{"queue":"a"}`), `{"queue":"a"}`)
	d.wantAll(d.asked, "small | Sort it.", "small | Sort it. | no"+correction("the reply must be JSON"), `large | Sort it. | {"queue":"c"}`+correction(unlisted))
	d.wantAll(d.trace, "sort: attempt 1 by small failed: the reply must be JSON", "sort: attempt 2 by small failed: "+unlisted, `sort {"queue":"a"}`)
	const schema = `{"type":"object","required":["queue"]}`
	p := d.prompts[2]
	d.want(fmt.Sprint(p.System, " ", *p.Temperature, p.MaxTokens, " ", string(p.Schema)), "Be brief.\n\nReply with JSON alone, which fits this schema: "+schema+" 0 50 "+schema)

	d.want(d.call(`{"id": 7}`, "!", "{}", "{}"),
		`plugin_error: r.yaml:2: step sort: Cannot sort 7. (3 attempts failed, the last because reply must have the key "queue")`)
	d.want(d.asked[1], "large | Sort it.")
}

func testReplies(k kitchen) {
	d := k.cook("prompt: a\nschema: {type: object, required: [n]}", "only")
	for _, reply := range []string{
		`{"n": 1}`,
		"```json\n{\"n\": 1}\n```",
		"Sure! Here's \"it\" [1] :-[ as asked:\n{\"n\": 1}\nAnything {else}?",
		"Given {\"n\": 0}:\n```\n{\"n\": 1}\n```\nand not {\"n\": 2}",
		`First {"n": 0}, but really {"n": 1}. See {"other": 1}`,
		`<think>{"n": 0</think>{"n": 1}`,
	} {
		d.want(d.call("{}", reply), `{"n":1}`)
	}
	d.want(d.call("{}", "So: {\"n\": \"}``` \\\"{\"}."), "{\"n\":\"}``` \\\"{\"}")
	for _, reply := range []string{`{"a": {"n": 1}, "b": `, `{"a": {"n": 1},}`, `[{"n": 1}]`, `{"n": 1e999}`, `{n: 1}`, "<think>a</think>"} {
		if got := d.call("{}", reply); !strings.HasPrefix(got, "plugin_error: r.yaml:1: step step1: ") || !strings.Contains(got, "reply") {
			k.Errorf("%s: got %s", reply, got)
		}
	}

	d = k.cook("prompt: a\nschema: {enum: [spam, '1']}", "only")
	d.wantAll([]string{d.call("{}", "spam"), d.call("{}", `"spam"`), d.call("{}", "```json\n\"spam\"\n```"), d.call("{}", "1")}, `"spam"`, `"spam"`, `"spam"`, `"1"`)
	d.want(string(d.prompts[0].Schema), "")
	d.want(d.call("{}", "ham"), `plugin_error: r.yaml:1: step step1: reply must be one of ["spam","1"], not "ham"`)
}

func testCritic(k kitchen) {
	d := k.cook(`{model: small, prompt: Write., reflect: Again., check: {max: 5}, retries: 2, critic: {model: large, prompt: It rhymes.}}`, "small", "large")
	d.want(d.call("{}", "draft", "too long", "dog", `No. {"pass": false, "reason": "a dog"}`, "cat", `{"pass": true}`), `"cat"`)
	d.want(d.asked[1], "small | Write. | draft | Again.")
	d.want(d.asked[3], "large | Standard: It rhymes.\n\n"+`{"task":"Write.","reply":"dog"}`)
	d.want(d.asked[4], "small | Write. | dog | That reply cannot be used:\n- the critic objects: a dog\nGive the whole reply again, corrected.")
	d.want(d.call("{}", "a", "b", "Fine.", "c", `{"pass": "yes"}`, "d", "Good."),
		"plugin_error: r.yaml:1: step step1: 3 attempts failed, the last because the critic gave no verdict (the reply must be JSON)")
}

func testTools(k kitchen) {
	d := k.cook(`steps:
- {name: refuse, if: "{{args.refuse}}", error: "Not {{args.refuse}}."}
- {name: flaky, if: "{{args.flaky}}", tool: broken, retries: 1}
- {name: other, if: "{{args.other}}", tool: other, retries: 3}
- name: each
  for_each: "{{args.list}}"
  tool: echo
  args: {n: "{{item}}"}
  check: {value: "{{reply.n}}", max: 5, message: "{{item}} is too much"}
- {name: never, if: "{{args.never}}", tool: echo, args: "{{steps.flaky}}"}`)
	d.want(d.call(`{"list": [1, 2]}`), `[{"n":1},{"n":2}]`)
	d.wantAll(d.trace[2:], "other: skipped by the condition at r.yaml:4", `each [{"n":1},{"n":2}]`, "never: skipped by the condition at r.yaml:10")
	for input, want := range map[string]string{
		`{"refuse": "today"}`:      "plugin_error: r.yaml:2: step refuse: Not today.",
		`{"flaky": 1}`:             "plugin_error: r.yaml:3: step flaky: 2 attempts failed, the last because ",
		`{"other": 1}`:             "denied: ",
		`{"list": [1, 6]}`:         "plugin_error: r.yaml:5: step each: item 1: 6 is too much",
		`{"list": "ab"}`:           `plugin_error: r.yaml:5: step each: for_each must be a list, not "ab"`,
		`{"list": [], "never": 1}`: "plugin_error: r.yaml:10: step never: there is no steps.flaky: that step was skipped.",

		`{"list": [0` + strings.Repeat(",0", 100) + `]}`: "plugin_error: r.yaml:5: step each: for_each has 101 items, over the limit of 100",
	} {
		if got := d.call(input); !strings.HasPrefix(got, want) {
			k.Errorf("\n got %s\nwant %s", got, want)
		}
	}
	if got := d.call(`{"other": 1}`); !strings.Contains(got, "r.yaml:4: step other: ") || len(d.trace) != 2 {
		k.Errorf("a denial is retried, or has no place: %s, %q", got, d.trace)
	}
}
