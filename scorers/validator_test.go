package scorers

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/airlock/airlock/sdk"
	"github.com/airlock/airlock/sdk/sdktest"
)

func TestValidatorTakesOnlyAPlainVerdict(t *testing.T) {
	h := sdktest.New(t)
	const config = `{"url":"https://check.example/"}`
	check(t, Validator, row{config: config, err: "denied"}, row{config: config, output: `{}`, reason: "empty"}, row{err: "set one of"})
	for _, c := range []struct {
		status int
		body   string
		row
	}{
		{200, `true`, row{want: 1}},
		{200, `{"valid":0.5}`, row{want: 0.5}},
		{200, `{"valid":false,"reason":"no such ZIP"}`, row{reason: "no such ZIP"}},
		{422, `{"valid":false}`, row{reason: "refused"}},
		{200, ``, row{err: "no true, false or score"}},
		{200, `{}`, row{err: "no true, false or score"}},
		{200, `{"valid":"false"}`, row{err: "no true, false or score"}},
		{200, `{"valid":200}`, row{err: "no true, false or score"}},
		{200, `<html>`, row{err: "no true, false or score"}},
		{404, `{"valid":true}`, row{err: "status 404"}},
		{401, `{"valid":false}`, row{err: "status 401"}},
		{503, `{"valid":true}`, row{err: "status 503"}},
	} {
		h.HTTP = func(sdk.Request) (sdk.Response, error) {
			return sdk.Response{Status: c.status, Body: []byte(c.body)}, nil
		}
		c.config = config
		check(t, Validator, c.row)
	}
	h.HTTP = func(sdk.Request) (sdk.Response, error) { return sdk.Response{}, errors.New("connection refused") }
	check(t, Validator, row{config: config, err: "connection refused"})
}

func TestValidatorKeepsOutputAsText(t *testing.T) {
	h := sdktest.New(t)
	var sent string
	h.HTTP = func(r sdk.Request) (sdk.Response, error) {
		sent = strings.TrimSpace(r.Method + " " + r.URL + " " + string(r.Body))
		return sdk.Response{Body: []byte("true")}, nil
	}
	const lookUp = `{"url":"https://a.example/zip/{{output.zip}}?q={{ input.q }}"}`
	for _, c := range []struct {
		row
		sent string
	}{
		{row{output: `{"zip":"../x?a=1&b#é {{input}}"}`, config: lookUp, want: 1}, "GET https://a.example/zip/..%2Fx%3Fa%3D1%26b%23%C3%A9%20%7B%7Binput%7D%7D?q=1"},
		{row{output: `{"zip":".."}`, config: lookUp, reason: "cannot go in a URL"}, ""},
		{row{output: `{"zip":"","a":1}`, config: lookUp, reason: "cannot go in a URL"}, ""},
		{row{output: `{"a":1}`, config: lookUp, reason: "output.zip is missing"}, ""},
		{row{config: `{"url":"https://a.example{{output}}"}`, err: "in its host"}, ""},
		{row{config: `{"url":"https://a.example/{{expected}}"}`, err: "not a placeholder"}, ""},
		{row{config: `{"url":"https://a.example/","method":"get"}`, err: "a GET has no body"}, ""},
		{row{expected: `"secret"`, config: `{"url":"https://a.example/"}`, want: 1}, `POST https://a.example/ {"input":{"q":1},"output":"done"}`},
		{row{output: `"a\",\"b"`, config: `{"url":"https://a.example/","args":["{{input.q}}","{{output}}: {{input.q}}"]}`, want: 1}, `POST https://a.example/ [1,"a\",\"b: 1"]`},
	} {
		sent, c.input = "", `{"q":1}`
		if check(t, Validator, c.row); sent != c.sent {
			t.Errorf("%s: sent %s", c.config, sent)
		}
	}
}

func TestValidatorThroughATool(t *testing.T) {
	sdktest.New(t).Tools = map[string]func(json.RawMessage) (any, error){
		"geo": func(args json.RawMessage) (any, error) { //nolint:unparam // the signature is given
			return map[string]bool{"found": string(args) == `{"zip":"02134"}`}, nil
		},
		"down": func(json.RawMessage) (any, error) { return nil, errors.New("it crashed") },
	}
	const config = `{"tool":"geo","args":{"zip":"{{output}}"},"field":"found"}`
	check(t, Validator,
		row{output: `"02134"`, config: config, want: 1},
		row{output: `"00000"`, config: config},
		row{config: `{"tool":"geo"}`, err: "at valid"},
		row{config: `{"tool":"down"}`, err: "it crashed"},
		row{config: `{"tool":"other"}`, err: "denied"},
	)
}

func TestUnsentOutputIsNotToBeNegated(t *testing.T) {
	for _, output := range []string{`{"a":1}`, `{"zip":"1` + strings.Repeat(" ", maxURLValue) + `"}`} {
		s, err := run(t, Validator, row{output: output, config: `{"url":"https://a.example/{{output.zip}}"}`})
		if err != nil || s.Metrics["over_limit"] != 1 {
			t.Errorf("%.20s: got %+v, %v", output, s, err)
		}
	}
}

func FuzzFillURL(f *testing.F) {
	f.Add("{{output}}/x", "../a b")
	f.Fuzz(func(t *testing.T, pattern, output string) {
		known := template{"output": output}
		_, _ = known.fillValue(pattern) // it must not panic
		url, err := known.fillURL("https://a.example/{{output}}")
		if rest := strings.TrimPrefix(url, "https://a.example/"); err == nil && (strings.ContainsAny(rest, `/\?#&=@ `) || rest == "..") {
			t.Errorf("%q gave %s", output, url)
		}
	})
}
