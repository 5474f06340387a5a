package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestConsole(t *testing.T) {
	for text, want := range map[string]any{
		"false": Console{Off: true},
		"true":  Console{},
		"{url: HTTPS://Airlock.example.com:443/}": Console{URL: "https://airlock.example.com"},
		"{url: 'http://127.0.0.1:8080'}":          Console{URL: "http://127.0.0.1:8080"},
		"{url: https://example.com/airlock}":      "with no path",
		"{url: 'javascript://example.com'}":       "http",
		"{url: example.com}":                      "a scheme and a host",
		"{uri: https://example.com}":              "choose from url",
		"https://example.com":                     "or false",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, FileName), []byte("tools: {t: {source: t.wasm}}\nserver:\n  console: "+text), 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := Load(dir)
		if fault, ok := want.(string); ok {
			if err == nil || !strings.Contains(err.Error(), FileName+":3") || !strings.Contains(err.Error(), fault) {
				t.Errorf("%s: got %v, want an error with %q", text, err, fault)
			}
		} else if err != nil || p.Server.Console != want {
			t.Errorf("%s: got %+v and %v", text, p, err)
		}
	}
}
