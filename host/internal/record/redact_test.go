package record

import (
	"regexp"
	"strings"
	"testing"

	"github.com/airlock/airlock/host"
	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/jsonx"
	"github.com/airlock/airlock/host/internal/store"
)

func everyRule() Redactor {
	rules := Redactor{{Key: "password"}, {Path: []string{"user", "*", "pin"}}, {Pattern: regexp.MustCompile(`sk-\w+`)}}
	for _, name := range config.NamedRedactions {
		rules = append(rules, config.Redaction{Named: name})
	}
	return rules
}

// In redactions, # stands for the mask, and "" for no change.
var redactions = map[string]string{
	`{"z": 1.50, "a": "<b>"}`:                                                 "",
	`{"z": 1.50, "PassWord": {"a": [1]}, "a": "<\u00e9>"}`:                    `{"z":1.50,"PassWord":"#","a":"<\u00e9>"}`,
	`[{"x": {"pass\u0077ord": null}}, [], {}]`:                                `[{"x":{"pass\u0077ord":"#"}},[],{}]`,
	`{"user": [{"card": {"pin": 1}}], "pin": 2}`:                              `{"user":[{"card":{"pin":"#"}}],"pin":2}`,
	`{"text": "{\"password\": \"x\"}"}`:                                       `{"text":"{\"password\":\"#\"}"}`,
	`{"note": "it is hunter2", "password": "hunter2"}`:                        `{"note":"it is #","password":"#"}`,
	`{"ada@example.com": "to:\nbo\u0040example.co.uk."}`:                      `{"#":"to:\n#."}`,
	`{"card": 4111111111111111, "order": 4111111111111112}`:                   `{"card":"#","order":4111111111111112}`,
	`{"ms": 1700000000004}`:                                                   "",
	`pay 12 4111-1111-1111-1111 12 30, 378282246310005`:                       `pay 12 # 12 30, #`,
	`https://x.test/?password=a%20b&to=ada%40example.com&n=1`:                 `https://x.test/?password=#&to=#&n=1`,
	`{"password": "a \" b", "cut`:                                             `{"password": #, "cut`,
	"Password: two words\nmy_password=kept":                                   "Password: #\nmy_password=kept",
	`Authorization: Bearer abc.DEF-123=, and sk-live_1`:                       `Authorization: #, and #`,
	`t=eyJhbGciOi.eyJzdWIi.c2ln;`:                                             `t=#;`,
	"a\n-----BEGIN EC PRIVATE KEY-----\nMHc\n-----END EC PRIVATE KEY-----\nb": "a\n#\nb",
	"\xff\x00 the bearer of it":                                               "",
}

func TestRedact(t *testing.T) {
	for text, want := range redactions {
		if want = strings.ReplaceAll(want, "#", Mask); want == "" {
			want = text
		}
		if got := everyRule().Text(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAHiddenValueIsHiddenInEveryPart(t *testing.T) {
	call := store.Call{
		Args: []byte(`{"password":"open sesame"}`), Message: `"open sesame" is wrong`, Flags: []string{"has open sesame"},
		Trace: []host.Event{{Target: "https://x.test/open%20sesame?q=open+sesame", Detail: "open sesame"}},
	}
	clean := everyRule().Call(call)
	if all := string(clean.Args) + clean.Message + clean.Flags[0] + clean.Trace[0].Target + clean.Trace[0].Detail; strings.Contains(all, "sesame") || !clean.Redacted {
		t.Errorf("got %s, marked %v", all, clean.Redacted)
	}
	if call.Trace[0].Detail != "open sesame" || call.Flags[0] != "has open sesame" {
		t.Error("the original, which others still read, was changed")
	}
	if everyRule().Call(store.Call{Args: []byte(`{"a": 1}`)}).Redacted {
		t.Error("a call that no rule changed is marked")
	}
}

func FuzzRedact(f *testing.F) {
	for text := range redactions {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		before := string(data)
		clean := everyRule().Bytes(data)
		if string(data) != before || jsonx.Check(data) == nil && jsonx.Check(clean) != nil {
			t.Errorf("%q became %q, and gave %q", before, data, clean)
		}
	})
}
