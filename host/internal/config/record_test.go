package config

import (
	"strings"
	"testing"
	"time"
)

func withRecord(text string) string { return withTool("") + "\nserver: {record: " + text + "}\n" }

func TestRecord(t *testing.T) {
	for text, want := range map[string]Record{
		"": {}, "true": {}, "false": {Off: true},
		"{retention: 48h, max_size: 1MiB, feedback: false}":   {Retention: 48 * time.Hour, MaxSize: 1 << 20, NoFeedback: true},
		`{redact: [Email, {key: pin}, {path: "$.a[*].*.b"}]}`: {Redact: []Redaction{{Named: "email"}, {Key: "pin"}, {Path: []string{"a", "*", "b"}}}},
	} {
		assertEqual(t, mustLoad(t, withRecord(text)).Server.Record, want)
	}
}

func TestARuleThatWouldHideNothingIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{redact: [password]}":          "{key: NAME}",
		"{redact: [{key: a, path: b}]}": "an item of its own",
		"{redact: [{}]}":                "an item of its own",
		`{redact: [{key: "*_token"}]}`:  "a whole key",
		`{redact: [{path: "a[0]"}]}`:    "every item of a list",
		`{redact: [{pattern: "("}]}`:    "missing closing )",
		`{redact: [{pattern: "a*"}]}`:   "matches empty text",
		"{retention: 0s}":               "record: false",
	} {
		if _, err := Load(folder(t, FileName, withRecord(text))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
