package critics

import (
	"regexp"
	"strings"
	"testing"

	"github.com/airlock/airlock/sdk"
	"github.com/airlock/airlock/sdk/sdktest"
)

const invoice = `"input":{"text":"ACME Corp. billed $1,250.50 on March 4th, 2025 for 3 crates. ZIP 02134","hint":"Globex"},
"schema":{"type":"object","required":["vendor"],"additionalProperties":false,"properties":{
	"vendor":{"type":"string"},"total":{"type":"number"},"date":{},"zip":{},"paid":{},"note":{},
	"currency":{"enum":["USD","EUR"]},"items":{"items":{"properties":{"qty":{"type":"integer"}}}}}}`

func critique(h sdk.Handler, output, config string) string {
	answer, err := h([]byte(`{` + invoice + `,"output":` + output + `,"config":` + config + `}`))
	if err != nil {
		return "error: " + err.Error()
	}
	return string(answer)
}

func TestRules(t *testing.T) {
	for _, c := range []struct{ name, output, config, want string }{
		{"restated values", `{"vendor":"Acme Corp","total":1250.5,"date":"2025-03-04","zip":"02134","currency":"USD","paid":true}`, `{}`,
			`{"confidence":1}`},
		{"an invented value", `{"vendor":"Acme","total":99,"items":[{"qty":3},{"qty":3}]}`, `{}`,
			`{"wrong":[{"path":"total","reason":"the source does not support 99"}],"corrected":{"items":[{"qty":3},{"qty":3}],"vendor":"Acme"},"confidence":0.6666666666666666}`},
		{"violations", `{"vendor":"Acme","items":[{"qty":"3"}],"x":1}`, `{}`,
			`{"wrong":[{"path":"items[0].qty","reason":"got string, want integer"},{"path":"x","reason":"the schema does not allow it"}],"corrected":{"items":[{"qty":3}],"vendor":"Acme"},"confidence":1}`},
		{"no correction that breaks the schema", `{"vendor":"Globex"}`, `{"source":"text"}`,
			`{"wrong":[{"path":"vendor","reason":"the source does not support \"Globex\""}],"confidence":0}`},
		{"derived", `{"vendor":"Acme","note":"a large order","items":[{"qty":9}]}`, `{"derived":["note","items[].qty"]}`, `{"confidence":1}`},
		{"empty", `{}`, `{}`, `{"missing":["vendor"],"confidence":1}`},
		{"nothing checked", `{"vendor":" "}`, `{}`, `{"wrong":[{"path":"","reason":"the output is empty"}],"confidence":0}`},
		{"no source", `{}`, `{"source":"body"}`, `error: config.source: the input has no body`},
	} {
		if got := critique(sdk.NewCritic(Rules), c.output, c.config); got != c.want {
			t.Errorf("%s: got %s", c.name, got)
		}
	}
}

func TestRulesBoundsItsFindings(t *testing.T) {
	got := critique(sdk.NewCritic(Rules), `{"vendor":"Acme","items":[`+strings.Repeat(`"x",`, 5000)+`"x"]}`, `{}`)
	if n := strings.Count(got, `"path"`); n != maxFindings {
		t.Errorf("%d findings", n)
	}
}

func TestModel(t *testing.T) {
	h := sdktest.New(t)
	model := sdk.NewCritic(Model)
	if got := critique(model, `""`, `{}`); !strings.Contains(got, "the output is empty") || len(h.Trace()) > 0 {
		t.Errorf("got %s after %v", got, h.Trace())
	}
	for members, want := range map[string]string{
		`"missing":["total"],"wrong":[],"corrected":{"vendor":"Acme","total":9007199254740993},"confidence":0.6`: `{"missing":["total"],"corrected":{"total":9007199254740993,"vendor":"Acme"},"confidence":0.6}`,
		`"missing":[],"wrong":[{"path":"vendor","reason":"no"}],"corrected":{"vendor":1},"confidence":0.9`:       `{"wrong":[{"path":"vendor","reason":"no"}],"confidence":0.9}`,
		`"missing":[],"wrong":[],"corrected":null,"confidence":1`:                                                `{"confidence":1}`,

		`"missing":[],"wrong":[],"confidence":90`:            "outside 0..1",
		`"missing":[],"wrong":[]`:                            `it has no "confidence"`,
		`"missing":[],"wrong":[{"path":"a"}],"confidence":1`: "gives no reason",
	} {
		h.Complete = func(p sdk.Prompt) (string, error) {
			if !strings.Contains(p.Messages[0].Content, "additionalProperties") {
				t.Error("the model was not shown the schema")
			}
			return "{" + regexp.MustCompile(`"token": "\w+"`).FindString(p.System) + "," + members + "}", nil
		}
		if got := critique(model, `{"vendor":"Acme"}`, `{}`); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", members, got)
		}
	}
}
