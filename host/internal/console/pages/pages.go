// Package pages is what a reviewer sees of the console: HTML that the server renders,
// and plain forms. It holds no rule of its own, and asks package rollout for all that it
// shows or does. Who may see it is for package console to say.
//
// Nothing is inline, neither script nor style, and nothing is loaded from elsewhere.
package pages

import (
	"errors"
	"net/http"
	"strings"

	"github.com/airlock/airlock/host/internal/rollout"
	"github.com/airlock/airlock/host/internal/store"
)

// Visit is who a request comes from.
type Visit struct {
	Rollout rollout.Rollout // its Actor is the reviewer
	CSRF    string          // goes in each form, as the field "csrf"
}

// request is one that is being answered.
type request struct {
	*http.Request
	Visit
}

// routes has a GET for each thing to see, and a POST for each thing to do.
var routes = map[string]func(request) (page, error){
	"GET /ui/":                        request.unknown,
	"GET /ui/{$}":                     request.overview,
	"GET /ui/queue":                   request.queue,
	"POST /ui/queue/{id}":             request.confirm,
	"GET /ui/versions/{id}":           request.version,
	"GET /ui/versions/{id}/diff":      request.wholeDiff,
	"POST /ui/versions/{id}/approve":  request.approve,
	"POST /ui/versions/{id}/override": request.override,
	"POST /ui/versions/{id}/reject":   request.reject,
	"GET /ui/tools/{name}":            request.tool,
	"POST /ui/tools/{name}/rollback":  request.rollBack,
	"POST /ui/tools/{name}/lift":      request.lift,
	"GET /ui/rate":                    request.rate,
	"POST /ui/rate/draw":              request.draw,
	"POST /ui/rate/samples":           request.rateSample,
	"POST /ui/rate/findings":          request.answerFinding,
	"POST /ui/rate/corrections":       request.answerCorrection,
	"GET /ui/calls":                   request.calls,
	"GET /ui/calls/{id}":              request.call,
	"GET /ui/log":                     request.log,
}

// Handler serves everything under /ui/ that needs a login. It checks neither the session
// nor the CSRF token of a POST: whoever calls it must have.
func Handler(visit func(*http.Request) Visit) http.Handler {
	mux := http.NewServeMux()
	for pattern, answer := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			v := visit(r)
			p, err := answer(request{r, v})
			if err != nil {
				p = failure(err)
			}
			p.Reviewer, p.CSRF = v.Rollout.Actor, v.CSRF
			p.write(w)
		})
	}
	return mux
}

var errNoPage = errors.New("the console has no such page")

func (request) unknown() (page, error) { return page{}, errNoPage }

func failure(err error) page {
	p := page{template: "failure", Title: "This cannot be shown", status: http.StatusInternalServerError, Data: err.Error()}
	if errors.Is(err, errNoPage) || errors.Is(err, store.ErrNotFound) {
		p.Title, p.status = "Not found", http.StatusNotFound
	}
	return p
}

// field is a value of the form that was posted, as it was typed.
func (r request) field(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(r.PostFormValue(name), "\r\n", "\n"))
}

// query is a value of the address.
func (r request) query(name string) string { return strings.TrimSpace(r.URL.Query().Get(name)) }

// done reports whether a form has led here. Any link can claim that, so the page then says
// how things stand, not what was done.
func (r request) done() bool { return r.URL.Query().Has("done") }

// refused shows the page of a form again, as it is now, with why the form came to nothing
// and all that was typed into it.
func (r request) refused(show func() (page, error), why error) (page, error) {
	p, err := show()
	p.status, p.Problem, p.Typed = http.StatusUnprocessableEntity, why.Error(), typed{r.field("comment"), r.field("correction")}
	if errors.Is(why, rollout.ErrChanged) {
		p.status, p.Problem = http.StatusConflict, outOfDate
	}
	return p, err
}

const outOfDate = "That page was out of date, so nothing was done. This is how things stand now: look again before you decide."

// LoginForm is what the login page says and posts.
type LoginForm struct {
	Problem string // why the last try failed
	Next    string // where to go afterwards, posted as "next"
	Code    string // from a link. With it the page has one button, and asks for no token.
}

// Login writes the page that posts a reviewer's "token", or a link's "code", to /ui/login.
func Login(w http.ResponseWriter, status int, form LoginForm) {
	page{template: "login", Title: "Log in", status: status, Data: form}.write(w)
}
