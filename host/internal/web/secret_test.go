package web

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/host/internal/abi"
)

func TestCheckSecret(t *testing.T) {
	rules := list{"GET https://*.a.test/v1/*", "b.test:8443", "10.0.0.0/8"}
	for secret, want := range map[Secret]string{
		{Host: "API.a.test"}:                "",
		{Host: "*.test", Header: "X-Key"}:   "",
		{Host: "b.test:8443"}:               "",
		{Host: "10.0.0.1:81"}:               "",
		{}:                                  "no host",
		{Host: "*"}:                         "sent to anyone",
		{Host: "a.test"}:                    "add the rule a.test",
		{Host: "b.test"}:                    "no HTTP rule grants",
		{Host: "https://x.a.test"}:          "only a host",
		{Host: "x.a.test", Header: "X Key"}: "not a valid header name",
		{Host: "x.a.test", Header: "Host"}:  "cannot be set",
		{Host: "x.a.test", Header: "Accept-Encoding"}: "cannot be set",
		{Host: "x.a.test", Prefix: "a\n"}:             "prefix",
	} {
		wantError(t, CheckSecret(secret, rules), want)
	}
}

func TestNewRefusesBadSecrets(t *testing.T) {
	for value, want := range (headers{"\r\n": "empty", "hunter2": "fewer than 8", "hunter2\nhunter2": "one line"}) {
		_, err := New(Grants{Rules: list{"*"}, Secrets: []Secret{{Host: "a.test", Value: value}}}, roomy)
		wantError(t, err, want)
		wantEqual(t, strings.Contains(fmt.Sprint(err), "hunter2"), false)
	}
	_, err := New(Grants{Rules: list{"*"}, Secrets: []Secret{{Host: "a.test", Value: token}, {Host: "*.test", Value: token}}}, roomy)
	wantError(t, err, "another secret already sets")
}

func TestSecretGoesOnlyToItsHost(t *testing.T) {
	const sent = "Bearer " + token
	g := withSecret("*:*", "http://api.example.com/plain", "localhost", "10.0.0.1")
	for _, host := range (list{"localhost", "10.0.0.1", publicAddr}) {
		g.Secrets = append(g.Secrets, Secret{Host: host, Value: sent})
	}
	f := setup(t, g, redirector)
	for url, want := range (headers{
		"https://api.example.com":                           sent,
		"https://example.com":                               "mine",
		"http://api.example.com:81":                         "mine",
		"https://api.example.com?to=/same":                  sent,
		"https://api.example.com?to=//sub.example.com":      "",
		"https://example.com?to=//api.example.com":          sent,
		"https://api.example.com?to=http://api.example.com": "",
		"http://api.example.com/plain":                      sent,
		"http://localhost:81":                               sent,
		"http://10.0.0.1":                                   sent,
		"http://" + publicAddr:                              "",
	}) {
		wantOK(t, f.do(abi.HTTPRequest{URL: url, Headers: headers{"authorization": "mine"}}), "hello")
		if got := strings.Join(f.lastSeen().header["Authorization"], ","); got != want {
			t.Errorf("%s got %q, want %q", url, got, want)
		}
	}
	f.get("http://api.example.com")
	wantEqual(t, strings.Contains(f.lastEvent().Detail, "the secret was left out"), true)
}

func TestEchoIsScrubbed(t *testing.T) {
	f := setup(t, withSecret("*"), func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Echo", r.Header.Get("Authorization"))
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		defer zipped.Close()
		fmt.Fprint(zipped, asJSON(r.Header.Get("Authorization"))+r.Header.Get("Range"))
	})
	slice := headers{"range": "bytes=0-9"}
	reply := f.do(abi.HTTPRequest{URL: "https://api.example.com", Headers: slice})
	wantOK(t, reply, `"Bearer [secret]"`)
	wantEqual(t, reply.Headers["x-echo"], "Bearer [secret]")
	wantOK(t, f.do(abi.HTTPRequest{URL: "https://example.com", Headers: slice}), `""bytes=0-9`)
}

func TestRedirectCarriesNoSecret(t *testing.T) {
	padding := strings.Repeat("a", 990) // the trace cuts the URL within the secret
	f := setup(t, withSecret("*"), func(w http.ResponseWriter, r *http.Request) {
		if r.Host == "api.example.com" {
			http.Redirect(w, r, "https://example.com/?"+padding+url.QueryEscape(token), http.StatusFound)
		}
	})
	wantOK(t, f.get("https://api.example.com"), "")
	wantEqual(t, f.lastSeen().line, "GET example.com/?"+padding+"[secret]")
	wantEqual(t, f.lastEvent().Target, "https://example.com/?"+padding+"[secret]")
}

func TestErrorsAreScrubbed(t *testing.T) {
	f := setup(t, withSecret("http://api.example.com"), raw("HTTP/1.1 200 OK\r\n"+token+"\r\n\r\n"))
	wantFailure(t, f.get("http://api.example.com").Err, abi.CodePluginError, `"[secret]"`)
	wantEqual(t, strings.Contains(f.lastEvent().Detail, `"[secret]"`), true)
}

func TestHeadWithASecretKeepsNoConnection(t *testing.T) {
	f := setup(t, withSecret("http://api.example.com"), hello)
	wantOK(t, f.do(abi.HTTPRequest{Method: "HEAD", URL: "http://api.example.com"}), "")
	wantEqual(t, f.lastSeen().header.Get("Connection"), "close")
}

func TestOtherEncodingsCouldHideASecret(t *testing.T) {
	for _, encoding := range (list{"br", "gzip, gzip", "gzip\r\nContent-Encoding: br"}) {
		f := setup(t, withSecret("http://*"), raw("HTTP/1.1 200 OK\r\nContent-Encoding: "+encoding+"\r\n\r\nopaque"))
		wantFailure(t, f.get("http://api.example.com").Err, abi.CodePluginError, "cannot be searched")
		wantOK(t, f.get("http://example.com"), "opaque")
	}
}

func asJSON(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func eachByte(format string) func(string) string {
	return func(text string) (escaped string) {
		for _, c := range []byte(text) {
			escaped += fmt.Sprintf(format, c)
		}
		return escaped
	}
}

var escapers = []func(string) string{
	strings.Clone, url.QueryEscape, url.PathEscape, eachByte("%%%02x"), eachByte(`\u%04X`),
	strings.NewReplacer(`\`, `\\`, `"`, `\"`, "/", `\/`).Replace,
	func(text string) string { encoded := asJSON(text); return encoded[1 : len(encoded)-1] },
}

func TestScrubFindsEveryForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := "k" + rapid.StringMatching(`[ -~]{6,30}`).Draw(t, "value") + "z"
		var s scrubber
		s.add(value)
		text, want := value, placeholder
		encoding := rapid.SampledFrom([]*base64.Encoding{nil, base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "base64")
		if encoding != nil {
			around := rapid.StringMatching(`[a-z]{0,4}`)
			text = encoding.EncodeToString([]byte(around.Draw(t, "before") + value + around.Draw(t, "after")))
		}
		for range escapeDepth {
			text = escapers[rapid.IntRange(0, len(escapers)-1).Draw(t, "escaper")](text)
		}
		const before, after = `100% \n é`, `é %4`
		got := string(s.scrub([]byte(before + text + after)))
		if encoding == nil && got != before+want+after || !strings.Contains(got, want) {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

func TestScrubOverlappingSecrets(t *testing.T) {
	var s scrubber
	s.add("abcdefgh")
	s.add("efghijklm")
	wantEqual(t, string(s.scrub([]byte("<abcdefghijklm ABCDEFGH abcdefg>"))), "<[secret] [secret] abcdefg>")
}

// FuzzScrub holds that no text around a secret hides it, or grows by scrubbing.
func FuzzScrub(f *testing.F) {
	f.Add(`%2\u00`, `\`)
	f.Add("%25%5C", token[:9])
	var s scrubber
	s.add(token)
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, form := range (list{token, url.QueryEscape(token), asJSON(token)}) {
			text := before + form + after
			if got := string(s.scrub([]byte(text))); strings.Contains(got, form) || len(got) > len(text) {
				t.Fatalf("%q became %q", text, got)
			}
		}
	})
}
