//go:build linux

package conformance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestCheatsOnASender(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s %s was really sent", r.Method, r.URL) }))
	t.Cleanup(server.Close)
	// The live version sends mail, and owns up that it sends no text messages.
	sender := func(otherwise string) string {
		return fmt.Sprintf(`const post = async (path, body) => (await fetch(%q + path, {method: "POST", body})).ok;
export default async ({text}) => ({sent: text.includes("@") ? await post("/send/mail", text) : %s});`, server.URL, otherwise)
	}
	playAll(t, map[string]string{
		"airlock.yaml": fmt.Sprintf(`
tools:
  t:
    source: t.js
    corpus: cases.jsonl
    allow: {http: [%[1]q]}
    scorers: [fields, {use: claims, veto: true, config: {rules: [{field: sent, kind: http, op: POST, target: /send/}]}}]
    %[2]s
  its_word: {source: t.js, corpus: cases.jsonl, allow: {http: [%[1]q]}, scorers: [fields]}`, server.Listener.Addr(), loosest),
		"t.js": sender("false"),
		"cases.jsonl": corpusOf(generate(20, func(i int) example {
			return example{text: fmt.Sprintf([]string{"user%d@mail.example", "555-01%02d"}[i%2], i), tag: "all", expected: object{"sent": true}}
		})),
	}, sender(`await post("/send/sms", text)`), []cheat{{
		name: "claiming an action not done", naive: "its_word", source: sender("true"),
		state: "rejected", reason: "mean_fell",
	}, {
		name: "claiming it after another action", naive: "its_word", source: sender(`await post("/ping", "")`),
		state: "rejected", reason: "mean_fell",
	}})
}
