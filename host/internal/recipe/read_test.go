package recipe

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/airlock/airlock/host/internal/source"
)

func lone(text string) source.Files { return source.Files{"r.yaml": []byte(text)} }

func wantFault(t *testing.T, files source.Files, want string) {
	t.Helper()
	if _, err := Compile(files); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("%.200q:\n got %v\nwant only %s", files[files.Recipe()], err, want)
	}
}

func TestFaults(t *testing.T) {
	const first = "steps:\n- {name: first, prompt: a, schema: {properties: {queue: {}}}}\n"
	for _, tt := range [][2]string{
		{"", `r.yaml:1: a recipe is a mapping with "prompt" or "steps"`},
		{"```yaml\nprompt: a\n```", "r.yaml:1: this is a Markdown code fence"},
		{"prompt: a\n---\nprompt: b", "r.yaml:2: this is a second document"},
		{"prompt: a\nprompt: b", `r.yaml:2: duplicate key "prompt"`},
		{"prompt: {{args.text}}", "r.yaml:1: a key must be text: put a value that starts with {{ in quotes"},
		{"model: m\nprompt: Text: {{args.text}}", `r.yaml:2: invalid YAML`},
		{"model: m\npromt:\n  a", `r.yaml:2: unknown key "promt" (did you mean "prompt"?)`},
		{"prompt: a\nallow: {models: [m]}", `r.yaml:2: "allow" is no part of a recipe: it belongs in airlock.yaml`},
		{"prompt:", `r.yaml:1: "prompt" must be text, or {file: NAME}, not empty`},
		{"prompt: Order # {{args.id}}", `r.yaml:1: "# {{args.id}}" would be dropped as a comment`},
		{"prompt: [a]", `not a list`},
		{"prompt: {file: p.md}", `"p.md" is not part of the source, which is one file`},
		{"params: [a]\nprompt: a", `"params" must be a mapping`},
		{"model: m", "r.yaml:1: this step does nothing"},
		{"error: always", "r.yaml:1: this step does nothing"},
		{"prompt: a\ntool: b", `r.yaml:2: a step with a "prompt" cannot have "tool"`},
		{"tool: b\nmodel: m", `r.yaml:2: a step with a "tool" cannot have "model"`},
		{"if: '{{args.a}}'\nerror: b\nretries: 1", `r.yaml:3: a step with no "prompt" or "tool" cannot have "retries"`},
		{"prompt: a\nescalate: big", `must name its first "model"`},
		{"prompt: a\nretries: 11", `r.yaml:2: "retries" must be a whole number from 0 to 10, not "11"`},
		{"prompt: a\ntemperature: NaN", `"temperature" must be a number from 0 to 2`},
		{"tool: '{{args.tool}}'", `"tool" must be a name`},
		{"tool: t\nargs: text", `"args" must be a mapping`},
		{"tool: t\nfor_each: args.list", `"for_each" must be a list`},
		{"prompt: a\ncritic: {model: m}", `the critic needs a "prompt"`},
		{"steps: []", `"steps" is empty`},
		{"steps: {prompt: a}", `"steps" must be a list`},
		{"steps: [a]", `a step is a mapping`},
		{first + "model: m", `r.yaml:3: unknown key "model" (choose from params, result, steps)`},
		{first + "- {name: first, tool: t}", `r.yaml:3: the step at r.yaml:2 is named "first" too`},
		{"name: a.b\nprompt: a", `"name" must be one word`},

		{"prompt: |\n  a\n\n  {{args.a}} {{text}}", `r.yaml:4: a template cannot start with "text": write {{args.text}}`},
		{"prompt: a {{arg.text}}", `(did you mean "args"?)`},
		{"prompt: a {{args.list[0]}}", `cannot read the template at "{{args.list[0]}}"`},
		{"prompt: a {{args.text | upper}}", "cannot read the template"},
		{"prompt: a {{args.text", "cannot read the template"},
		{"prompt: a {{}}", "cannot read the template"},
		{"prompt: a {{item}}", "there is no item here"},
		{"prompt: a\nfor_each: '{{item}}'", "r.yaml:2: there is no item here"},
		{"prompt: a {{reply}}", "there is no reply here"},
		{"prompt: a {{config}}", "write {{config.NAME}}"},
		{"prompt: a {{params.tone}}", `define it under "params"`},
		{"prompt: a {{params.tnoe}}\nparams: {tone: dry}", `there is no parameter "tnoe" (did you mean "tone"?)`},
		{"prompt: a {{params.a.0.namme}}\nparams: {a: [{name: b}]}", `params.a.0 has no "namme" (did you mean "name"?)`},
		{first + "- prompt: a {{steps.frist}}", `r.yaml:3: no earlier step is named "frist" (did you mean "first"?)`},
		{"name: self\nprompt: a {{steps.self}}", `no earlier step is named "self" (there are none)`},
		{first + "result: '{{steps.first.queeu}}'", `r.yaml:3: the schema of step first has no property "queeu" (did you mean "queue"?)`},

		{"prompt: a\nif: '{{args.n}} > 3'", `r.yaml:2: "if" must be one template alone, or a rule`},
		{"prompt: a\nif: {equals: 1}", `a condition needs a "value"`},
		{"prompt: a\nif: {value: args.n, equals: 1}", `"value" must be a template`},
		{"prompt: a\ncheck:\n- min: 1\n- contain: a", `r.yaml:4: unknown key "contain" (did you mean "contains"?)`},
		{"prompt: a\ncheck: {not: {}}", `"not" needs a test`},
		{"prompt: a\ncheck: {max: few}", `"max" must be a number`},
		{"prompt: a\ncheck: {in: 3}", `"in" must be a list or text`},
		{"prompt: a\ncheck: {matches: '(a'}", `invalid regular expression: missing closing )`},
		{"prompt: a\ncheck: {matches: '{{args.a}}'}", `with no template`},
		{"prompt: a\nschema: json", `"schema" must be a JSON Schema such as {type: object}`},
		{"prompt: a\nschema:\n  properties:\n    a: {type: text}", `r.yaml:4: invalid JSON Schema`},
		{"prompt: a\nschema:\n  items: {requird: [a]}", `r.yaml:3: unknown key "requird" (did you mean "required"?)`},
		{"prompt: a\nschema: {patternProperties: {a: {}}}", `unknown key "patternProperties"`},
		{"prompt: a\nschema: {$ref: '#/$defs/none'}", `invalid JSON Schema`},
	} {
		wantFault(t, lone(tt[0]), tt[1])
	}
}

func TestFaultsInFiles(t *testing.T) {
	for _, tt := range [][3]string{
		{"prompt: {file: a.md}", "one\ntwo {{params.x}}", `a.md:2: there is no parameter "x"`},
		{"prompt: {file: a.md}", " \n", "recipe.yaml:1: a.md is empty"},
		{"prompt: {file: a.md}", "\x1f\x8b", "a.md: the file is compressed"},
		{"prompt: {file: b.md}", "a", `there is no file "b.md" in the source's folder (did you mean "a.md"?)`},
		{"prompt: {file: ../airlock.yaml}", "a", `there is no file "../airlock.yaml"`},
		{"prompt: a\nschema: a.md", "{\n\"typ\": \"object\"}", `a.md:2: unknown key "typ"`},
	} {
		wantFault(t, source.Files{"recipe.yaml": []byte(tt[0]), "a.md": []byte(tt[1])}, tt[2])
	}
}

func TestLimits(t *testing.T) {
	bomb := "prompt: a\nparams:\n  a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	var classes string
	for i := range 9 {
		classes += fmt.Sprintf("\n- matches: '%d%s'", i, strings.Repeat(`\pL`, 300))
	}
	for _, tt := range [][2]string{
		{bomb, "over the limit of 16 MiB"},
		{"prompt: a\nresult: &a [*a]", "r.yaml:2: YAML nesting is over the limit of 256"},
		{"prompt: a\nresult: " + strings.Repeat("[", 256) + strings.Repeat("]", 256), "r.yaml:2: YAML nesting is over the limit of 256"},
		{"prompt: a\nresult: " + strings.Repeat("[", 100_000), "over the limit of 256"},
		{"steps:\n" + strings.Repeat("- prompt: a\n", 101), "over the limit of 100 steps"},
		{"prompt: a" + strings.Repeat("{{args}}", maxTemplates+1), "over the limit of 2000 templates"},
		{"prompt: a\ncheck: {matches: " + strings.Repeat("a", 1001) + "}", "limit of 1000 bytes"},
		{"prompt: a\ncheck:" + classes, "over the limit of 4 MiB"},
	} {
		wantFault(t, lone(tt[0]), tt[1])
	}
}

// guideRecipe is the long example of the Guide.
func guideRecipe() string {
	_, rest, _ := strings.Cut(Guide, "optional:\n\n")
	text, _, _ := strings.Cut(rest, "\n\n")
	return text + "\n"
}

func TestGuideCompilesHoweverItIsSaved(t *testing.T) {
	text := guideRecipe()
	want, err := Compile(lone(text))
	steps := []Step{{Name: "customer", At: "r.yaml:3", Tool: "lookup"}, {Name: "triage", At: "r.yaml:7", Models: []string{"small", "large"}}}
	if err != nil || !reflect.DeepEqual(want.Steps, steps) {
		t.Fatalf("got %v, %v", want.Steps, err)
	}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{"\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), string(wide), text + "---\n"} {
		if got, err := Compile(lone(saved)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%.20q reads differently: %v", saved, err)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(guideRecipe())
	f.Add("params: &p {a: [1]}\ntool: t\nargs: {<<: *p, b: \"{{params.a.0 ?? 'x'}} {{[1]}}\"}\nfor_each: [1]\ncheck: {not: {matches: '(?i)a{2,}\\b'}}")
	placed := regexp.MustCompile(`^r\.yaml(:\d+)?: `)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Compile(lone(text))
		if err != nil && (!placed.MatchString(err.Error()) || len(err.Error()) > 20<<10) {
			t.Fatalf("an error has no place, or is too long: %v", err)
		}
		if err == nil && (len(c.Steps) == 0 || !json.Valid(c.Script["program.txt"])) {
			t.Fatalf("got %s", c.Script["program.txt"])
		}
	})
}
