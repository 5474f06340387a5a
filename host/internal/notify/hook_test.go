package notify

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/airlock/airlock/host/internal/shadow/projecttest" //nolint:revive // its steps read as a language
)

func TestSign(t *testing.T) {
	// printf 'msg_1.1700000000.{"a":1}' | openssl dgst -sha256 -hmac key -binary | base64
	if got := sign([]byte("key"), "msg_1", "1700000000", []byte(`{"a":1}`)); got != "v1,KSgv0SSgWzG5LPnm9tfWJRfBlWqAqHz+OlObgspQi/g=" {
		t.Error(got)
	}
}

func TestSecretsAndURLsAreReadAtEachAttempt(t *testing.T) {
	h := newHook(t)
	t.Setenv("HOOK_URL", h.URL+"/path")
	f := newFixture(t, "notify: {url: {env: HOOK_URL}, secret: {file: secret.txt}}")
	const key = "24 bytes, or even longer!"
	for _, saved := range []string{key, "\ufeffwhsec_" + base64.StdEncoding.EncodeToString([]byte(key)) + "\r\n"} {
		f.save("secret.txt", saved)
		if got := f.Test(t.Context()); got[0] != (Tested{Name: "hook 1 ($HOOK_URL)"}) {
			t.Fatal(got)
		}
		r := h.want(t, "test: This is a test of Airlock's notifications")[0]
		id, sent := r.Header.Get("webhook-id"), r.Header.Get("webhook-timestamp")
		if r.Header.Get("webhook-signature") != sign([]byte(key), id, sent, r.body) || r.Method != http.MethodPost || r.URL.Path != "/path" ||
			time.Since(time.Unix(Must(strconv.ParseInt(sent, 10, 64)), 0)).Abs() > time.Hour {
			t.Errorf("got %s %s %v", r.Method, r.URL, r.Header)
		}
	}
}

func TestNoProblemQuotesAURLOrASecret(t *testing.T) {
	moved, broken, closed := newHook(t), newHook(t), newHook(t)
	moved.status.Store(http.StatusTemporaryRedirect)
	broken.status.Store(http.StatusInternalServerError)
	closed.Close()
	f := newFixture(t, "")
	t.Setenv("BAD", "whsec_*private")
	for settings, want := range map[string]string{
		"url: " + moved.URL + "/private":                                 "307 Temporary Redirect, and redirects are not followed",
		"url: " + broken.URL + "/private":                                "it answered 500",
		"url: " + closed.URL + "/private":                                "it cannot be reached: ",
		"url: " + strings.Replace(broken.URL, ":", "s:", 1) + "/private": "it speaks http, not https",
		"url: {env: BAD}":                                                "its url is not one line that starts with https://",
		"url: {env: NOT_SET}":                                            "its url is missing: $NOT_SET is empty or not set",
		"url: " + broken.URL + ", secret: {env: BAD}":                    "does not go on in base64",
		"url: " + broken.URL + ", secret: {env: NOT_SET}":                "its secret is missing",
	} {
		f.configure("notify: {%s}", settings)
		if got := f.Test(t.Context())[0].Problem; !strings.Contains(got, want) || strings.Contains(got, "private") || strings.Contains(got, "127.0.0.1") {
			t.Errorf("%s: got %q, want %q", settings, got, want)
		}
	}
	if n, m := len(moved.take()), len(broken.take()); n != 1 || m != 1 {
		t.Errorf("%d and %d requests: a redirect was followed, or one was sent without its signature", n, m)
	}
}

func TestTheSandboxsProxyAndAuthorityApply(t *testing.T) {
	proxy, secure := newHook(t), httptest.NewUnstartedServer(new(hook))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	hooks := fmt.Sprintf("notify: [{url: http://hook.invalid/x}, {url: %s}]", secure.URL)
	f := newFixture(t, "%s\nsandbox: {proxy: %s}", hooks, proxy.URL)
	if got := f.Test(t.Context()); got[0].Problem != "" || !strings.Contains(got[1].Problem, "sandbox.ca_file") {
		t.Errorf("got %v", got)
	}
	if got := proxy.take(); len(got) != 1 || got[0].RequestURI != "http://hook.invalid/x" {
		t.Errorf("the proxy got %v", got)
	}
	proxy.Close()
	f.save("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	f.configure("%s\nsandbox: {proxy: %s, ca_file: ca.pem}", hooks, proxy.URL)
	if got := f.Test(t.Context()); !strings.HasPrefix(got[0].Problem, "sandbox.proxy cannot be reached") || got[1].Problem != "" {
		t.Errorf("got %v", got)
	}
}
