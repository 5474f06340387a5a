package pages

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/airlock/airlock/host/internal/gate"
	"github.com/airlock/airlock/host/internal/report/diff"
	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/source"
	"github.com/airlock/airlock/host/internal/store"
	"github.com/airlock/airlock/host/internal/term"
)

const hostile = "\"'></textarea></title></pre><script>x</script>\x1b[2J\u202e\xff"

// filled is a T that has everything: each text is this one, and each number 1.
func filled[T any](text string) (value T) {
	fill(reflect.ValueOf(&value).Elem(), text)
	return value
}

func fill(v reflect.Value, text string) {
	switch {
	case v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]():
		for i := range v.NumField() {
			if name := v.Type().Field(i).Name; name == "Version" || name == "Title" || name == "About" { // Airlock's own are short
				fill(v.Field(i), term.Cut(text, maxName))
			} else {
				fill(v.Field(i), text)
			}
		}
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		encoded, _ := json.Marshal(map[string]string{text: text})
		v.SetBytes(encoded)
	case v.Type() == reflect.TypeFor[error]():
		v.Set(reflect.ValueOf(errors.New(text)))
	case v.Kind() == reflect.String && v.Type().Name() != "string":
		v.SetString("word") // a state, a code or a kind, which Airlock chose
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(1)
	case v.CanFloat():
		v.SetFloat(1)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), text)
	case v.Kind() == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, text)
		fill(value, text)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	}
}

// everyPage shows text wherever a page can.
func everyPage(text string) (all []page) {
	add := func(template string, data any) {
		p := filled[page](text)
		p.template, p.Data, p.Next = template, data, "/ui/"
		all = append(all, p)
	}
	for _, state := range []gate.State{gate.Review, gate.Shadow, gate.Unproven, gate.Live} {
		v := filled[versionView](text)
		v.State, v.Shadow.Examples[0].Kind, v.Patch = state, exampleKinds[0].kind, diff.ReadPatch(source.Diff(nil, source.Files{"a.js": []byte(strings.ToValidUTF8(text, ""))}))
		v.Patch.Cut, v.Patch.Invisible = true, 1
		add("version-page", v)
	}
	overview := filled[overviewView](text)
	overview.Tools[0].Removed = false
	add("overview", overview)
	overview.Tools = slices.Repeat(overview.Tools, maxCards+1)
	add("overview", overview)
	r := filled[rateView](text)
	r.Kind = kindSamples
	add("rate", r)
	r.Sample = nil
	add("rate", r)
	r.Finding = nil
	add("rate", r)
	r.Correction = nil
	add("rate", r)
	calls, log := filled[listing[rollout.RecordedCall]](text), filled[listing[store.Entry]](text)
	calls.Filter = url.Values{"tool": {text}, "version": {text}, "caller": {text}, "actor": {text}, "action": {text}, "since": {text}}
	log.Filter = calls.Filter
	add("calls", calls)
	add("log", log)
	add("call", filled[callView](text))
	add("tool-page", filled[toolView](text))
	add("queue", filled[queueView](text))
	add("login", filled[LoginForm](text))
	add("failure", text)
	return all
}

func written(t *testing.T, p page) string {
	t.Helper()
	w := httptest.NewRecorder()
	if p.write(w); w.Code != http.StatusOK {
		t.Fatalf("%s: %s", p.template, w.Body)
	}
	return w.Body.String()
}

// skeleton lists a page's elements and the names of their attributes.
func skeleton(t *testing.T, text string) (names []string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	for node := range root.Descendants() {
		if node.Type == html.ElementNode {
			names = append(names, node.Data)
		}
		for _, a := range node.Attr {
			names = append(names, node.Data+" "+a.Key)
		}
	}
	return names
}

func TestTextStaysText(t *testing.T) {
	plain := everyPage("plain")
	for i, p := range everyPage(hostile) {
		got := written(t, p)
		if !slices.Equal(skeleton(t, got), skeleton(t, written(t, plain[i]))) {
			t.Errorf("%s: the text became markup:\n%s", p.template, got)
		}
		if strings.ContainsAny(got, "\x1b\u202e") || strings.Contains(got, "\xff") || !strings.Contains(got, `\x1b[2J\u202e\xff`) {
			t.Errorf("%s: the controls are not spelt out:\n%q", p.template, got)
		}
	}
}

func TestHugeValuesAreCut(t *testing.T) {
	huge := strings.Repeat("y", maxSubject+1)
	for _, p := range everyPage(huge) {
		p.Typed, p.CSRF = typed{}, ""
		root, _ := html.Parse(strings.NewReader(written(t, p)))
		for node := range root.Descendants() {
			if node.Type == html.TextNode && strings.Contains(node.Data, huge) {
				t.Errorf("%s shows all of it, in a %s", p.template, node.Parent.Data)
			}
		}
	}
}

func TestLaidOut(t *testing.T) {
	deep := strings.Repeat("[", 600) + strings.Repeat("]", 600)
	long := `{"a":"` + strings.Repeat("x", maxCompact) + `\\n\n"}`
	for text, want := range map[string]string{
		`{"a":1}`:                     `{"a":1}`,
		long:                          "{\n  \"a\": \"" + strings.Repeat("x", maxCompact) + `\\n\n` + "\n    \"\n}",
		`"\u00e9\\u00e9\u0022\u202e"`: `"é\\u00e9\u0022\u202e"`,
		deep:                          deep,
		strings.Repeat("é", 2048):     strings.Repeat("é", 1000) + "…\n(cut: it has 4 KiB)",
	} {
		if got := laidOut(text, 2001); got != want {
			t.Errorf("%.20s became %.80q", text, got)
		}
	}
}
