package pages

import (
	"cmp"
	"embed"
	"html/template"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/airlock/airlock/host/internal/term"
)

//go:embed templates
var markup embed.FS

// templates are parsed at first use, since most runs of the command show no page.
var templates = sync.OnceValue(func() *template.Template {
	all := template.New("").Funcs(formats())
	files, _ := markup.ReadDir("templates") // they are embedded
	for _, file := range files {
		text, _ := markup.ReadFile("templates/" + file.Name())
		template.Must(all.New(file.Name()).Parse(strings.ReplaceAll(string(text), "\r", ""))) // a checkout may have added them
	}
	return all
})

// page is an answer, and what a template reads. It has a template, a place to go, or else
// plain text as its Data.
type page struct {
	template string
	goTo     string
	status   int // 0 is OK

	Title   string
	Section string // the link that is marked in the navigation
	Data    any

	Done    string // what the last form brought about
	Next    string // where to go on from there, if not here
	Problem string // or why it was refused
	Typed   typed  // and what it held

	Reviewer, CSRF string
}

// typed is what a person wrote in a form, so that a refusal does not lose it.
type typed struct{ Comment, Correction string }

// write spells out whatever would hide or reorder text. It does so to the whole page, so
// that no template can forget to.
func (p page) write(w http.ResponseWriter) {
	if p.goTo != "" {
		w.Header().Set("Location", p.goTo)
		w.WriteHeader(http.StatusSeeOther)
		return
	}
	body, kind, err := p.render()
	if err != nil {
		http.Error(w, term.Escape(err.Error()), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	w.WriteHeader(cmp.Or(p.status, http.StatusOK))
	_, _ = io.WriteString(w, term.EscapeLines(body)) // it fails only if the reviewer has left
}

func (p page) render() (body, kind string, err error) {
	if text, ok := p.Data.(string); ok && p.template == "" {
		return text, "text/plain", nil
	}
	var out strings.Builder
	for _, name := range []string{"top", p.template, "bottom"} {
		if err := templates().ExecuteTemplate(&out, name, p); err != nil {
			return "", "", err
		}
	}
	return out.String(), "text/html", nil
}
