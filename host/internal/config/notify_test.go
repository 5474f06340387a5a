package config

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestNotifyAndGit(t *testing.T) {
	p := mustLoad(t, withTool("")+`
notify:
  - {url: "https://hooks.example.com/x", secret: {file: secret.txt}, events: [Review, drift]}
  - {url: {file: url.txt}, format: slack}
git: {branch: airlock/live}`)
	secret, url := filepath.Join(p.Dir, "secret.txt"), filepath.Join(p.Dir, "url.txt")
	assertEqual(t, p.Notify, []Hook{
		{Address: "https://hooks.example.com/x", SecretFrom: Whereabouts{File: secret, Name: "secret.txt"}, Format: FormatWebhook, Events: []string{EventReview, EventDrift}},
		{AddressFrom: Whereabouts{File: url, Name: "url.txt"}, Format: FormatSlack, Events: hookEvents},
	})
	assertEqual(t, p.Git, Git{Repo: p.Dir, Branch: "airlock/live"})
	assertEqual(t, mustLoad(t, withTool("")+"\ngit: false").Git, Git{})
	if private := p.Private(); !slices.Contains(private, secret) || !slices.Contains(private, url) {
		t.Errorf("only %v are private", private)
	}
}

func TestBadNotifyAndGit(t *testing.T) {
	for text, want := range map[string]string{
		"notify: https://h.example/private":                         "a hook is a mapping",
		"notify: {url: h.example/private}":                          "must start with https://",
		"notify: {url: {env: https://h.example/private}}":           "write {env: NAME} or {file: PATH}",
		"notify: {url: https://h.example, secret: private}":         "write {env: NAME} or {file: PATH}",
		"notify: {format: slack}":                                   `has no "url"`,
		"notify: {url: {env: A}, format: teams}":                    "webhook or slack",
		"notify: {url: {env: A}, events: [promotions]}":             `did you mean "promotion"`,
		"notify: {url: {env: A}, events: []}":                       "leave it out",
		"notify: [{url: {env: A}}, {url: {env: A}, events: drift}]": "an earlier hook has the same url",
		"notify: [" + strings.Repeat("{url: {env: A}},", 33) + "]":  "the limit is 32",
		"git: {repo: https://ada:private@git.example/a}":            "never pushes",
		"git: {branch: --force}":                                    "the name of a branch",
		"git: {branch: a..b}":                                       "the name of a branch",
	} {
		_, err := Load(folder(t, FileName, text+"\n"+withTool("")))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), FileName+":1:") || strings.Contains(err.Error(), "private") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
