package web

import (
	"net/netip"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/airlock/airlock/host/internal/abi"
)

// allowed decides a request, written "[METHOD ]URL", without any network.
func allowed(t *testing.T, rule, line string, h headers) bool {
	t.Helper()
	rs, err := parseRules([]string{rule})
	if err != nil {
		t.Fatal(err)
	}
	method, url, ok := strings.Cut(line, " ")
	if !ok {
		method, url = "GET", line
	}
	req, err := parseRequest(abi.HTTPRequest{Method: method, URL: url, Headers: h})
	return err == nil && rs.allow(req, req.host)
}

type list = []string

var ruleCases = []struct {
	rule    string
	yes, no list
}{
	{"api.test",
		list{"http://api.test", "DELETE HTTPS://API.Test./a/../b%2fc", "https://api.test:443", "http://api。test"},
		list{"https://api.test:8443", "http://x.api.test", "http://api.test.x", "http://api.test@x.test", "http://x@api.test", `http://x.test\@api.test`, "ftp://api.test", "http://api.test..", "http://api.test:65616"}},
	{" HTTPS://API.test. ", list{"https://api.test"}, list{"http://api.test", "http://api.test:443", "https://api.test:80"}},
	{"api.test:8080", list{"http://api.test:8080", "https://api.test:08080"}, list{"http://api.test"}},
	{"api.test:*", list{"http://api.test:1", "https://api.test"}, list{"http://api.test:0"}},
	{"Bücher.test", list{"http://xn--bcher-kva.test", "http://BÜCHER.test"}, list{"http://bucher.test"}},
	{"r3---my_db", list{"http://r3---my_db"}, nil},
	{"*.api.test", list{"http://a.api.test", "http://a.b.api.test"}, list{"http://api.test", "http://xapi.test", "http://.api.test", "http://*.api.test"}},
	{"*",
		list{"http://any.test", "http://11.0.0.1", "http://[2a00::1]"},
		list{"http://any.test:81", "http://localhost", "http://LOCALHOST.", "http://a.localhost", "http://127.0.0.1", "http://１２７.0.0.1", "http://127.0.0.1.", "http://[::1]", "http://[::ffff:10.0.0.1]",
			"http://2130706433", "http://0x7f.1", "http://0x7f000001", "http://127.1", "http://0177.0.0.1", "http://0", "http://[2a00::1%25eth0]"}},
	{"localhost", list{"http://localhost:9"}, list{"http://127.0.0.1", "http://a.localhost"}},
	{"127.0.0.1", list{"http://127.0.0.1:9", "http://[::ffff:7f00:1]"}, list{"http://127.0.0.2", "http://localhost", "http://[64:ff9b::7f00:1]"}},
	{"[::1]:80", list{"http://[0::1]"}, list{"http://[::1]:81"}},
	{"10.0.0.0/8", list{"http://10.9.9.9:9/x"}, list{"http://11.0.0.1", "http://name.test"}},
	{"10.0.0.0/8:80/8", list{"http://10.0.0.1/8"}, list{"http://10.0.0.1:81/8", "http://10.0.0.1/9"}},
	{"10.0.0.1/2fa", list{"http://10.0.0.1/2fa"}, list{"http://10.0.0.2/2fa"}},
	{"fd00::/8", list{"http://[fd12::1]:9"}, list{"http://[fe80::1]"}},
	{"[fd00::]/8:443", list{"https://[fd12::1]"}, list{"http://[fd12::1]"}},
	{"get, Post api.test", list{"GET http://api.test", "post http://api.test"}, list{"HEAD http://api.test", "POST http://api.test?a=1&%5Fmethod=DELETE"}},
	{"api.test/", list{"http://api.test"}, list{"http://api.test/a"}},
	{"api.test/*", list{"http://api.test/a%2fb"}, nil},
	{"api.test/a%20b", list{"http://api.test/a%20b?q=/../", "http://api.test/%61%20b#x"}, list{"http://api.test/a%20b/", "http://api.test/A%20b"}},
	{"api.test/v1/*",
		list{"http://api.test/v1/", "http://api.test/v1/a.b/..c/.d", "http://api.test/v1/é"},
		list{"http://api.test/v1", "http://api.test/v10", "http://api.test/v1/../x", "http://api.test/v1/..", "http://api.test/v1/%2e%2E/x", "http://api.test/v1/..%2fx",
			"http://api.test/v1%2Fx", "http://api.test/v1//x", "http://api.test/v1/..;/x", `http://api.test/v1/..\x`, "http://api.test/v1/..%5cx", "http://api.test/v1/%252e%252e/x",
			"http://api.test/v1/..%20/x", "http://api.test/v1/..%00/x", "http://api.test/v1/%c0%ae%c0%ae/x", "http://api.test/v1/．．/x", "http://api.test/v1/..%3f"}},
}

func TestRules(t *testing.T) {
	for _, c := range ruleCases {
		for want, lines := range map[bool]list{true: c.yes, false: c.no} {
			for _, line := range lines {
				if allowed(t, c.rule, line, nil) != want {
					t.Errorf("rule %q, request %q: want allowed = %v", c.rule, line, want)
				}
			}
		}
	}
}

func TestOverridesNeedARuleThatDoesNotCare(t *testing.T) {
	for name, narrow := range (headers{"X-HTTP-Method-Override": "GET api.test", "x_http_method": "GET api.test", "X-Original-URL": "api.test/a"}) {
		wantEqual(t, allowed(t, narrow, "http://api.test/a", nil), true)
		wantEqual(t, allowed(t, narrow, "http://api.test/a", headers{name: "x"}), false)
		wantEqual(t, allowed(t, "api.test", "http://api.test/a", headers{name: "x"}), true)
	}
}

func TestCheckRule(t *testing.T) {
	for rule, want := range map[string]string{
		"":                       "no host",
		"/v1":                    "no host",
		"a.test, b.test":         "not an HTTP method",
		"CONNECT a.test":         "cannot be granted",
		"ftp://a.test":           "only http and https",
		"me:pw@a.test":           "user name",
		"a.test:":                "from 1 to 65535",
		"a.test:70000":           "from 1 to 65535",
		"a*.test":                "stand alone",
		"*.10.0.0.1":             "as a range",
		"::1":                    "needs brackets",
		"[fe80::1%eth0]":         "without a zone",
		"0x7f.1":                 "four decimal numbers",
		"10.0.0.1/8":             "write 10.0.0.0/8",
		"10.0.0.0/33":            "not a range",
		"::ffff:10.0.0.0/104":    "IPv4 form",
		"a.test?x":               "not a host name",
		"a.test/*/b":             "only at the end",
		"a.test/a/../b":          "ambiguous",
		strings.Repeat("é", 300): "limit of 253",
	} {
		wantError(t, CheckRule(rule), want)
		wantError(t, CheckRule(rule), "like api.example.com")
	}
}

func TestPublic(t *testing.T) {
	for want, addrs := range map[bool]string{
		true: "11.0.0.1 100.128.0.0 172.32.0.0 223.255.255.255 2a00::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1",
		false: `0.0.0.0 10.0.0.1 100.127.255.255 127.9.9.9 169.254.0.1 172.31.255.255 192.168.0.1 198.19.0.1 224.0.0.1 255.255.255.255
			:: ::1 ::10.0.0.1 ::ffff:10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1 fd00::1 fe80::1 fec0::1 ff02::1`,
	} {
		for addr := range strings.FieldsSeq(addrs) {
			if public(netip.MustParseAddr(addr)) != want {
				t.Errorf("%s: want public = %v", addr, want)
			}
		}
	}
}

// FuzzRule holds that a denial's advice works, that the URL which is sent is the
// one that was judged, and that no rule reaches a private address or leaves its
// path without saying so.
func FuzzRule(f *testing.F) {
	for _, c := range ruleCases {
		for _, url := range append(c.no, c.yes...) {
			f.Add(c.rule, url)
		}
	}
	f.Fuzz(func(t *testing.T, text, rawURL string) {
		r, ruleErr := parseRule(text)
		req, err := parseRequest(abi.HTTPRequest{URL: rawURL})
		if err != nil || len(req.url.String()) > maxURL {
			return
		}
		if advice := ruleFor(req.host, req.port); !allowed(t, advice, "GET "+req.url.String(), nil) {
			t.Fatalf("the advice %q does not allow %s", advice, req.url)
		}
		if ruleErr != nil || !r.allows(req, req.host) {
			return
		}
		sent, err := url.Parse(req.url.String())
		if err != nil {
			t.Fatal(err)
		}
		addr, _ := netip.ParseAddr(sent.Hostname())
		if addr != req.host.addr || (addr.IsLoopback() || addr.IsPrivate() || addr.IsLinkLocalUnicast()) && !r.addrs.Contains(addr) {
			t.Fatalf("%q reaches %s", text, addr)
		}
		served := path.Clean(strings.ReplaceAll(sent.Path, `\`, "/"))
		if !strings.HasPrefix(served+"/", r.path) {
			t.Fatalf("%q reaches the path %q", text, served)
		}
	})
}
