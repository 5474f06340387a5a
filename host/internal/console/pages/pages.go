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
	"GET /ui/": request.unknown,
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
	if errors.Is(err, errNoPage) {
		p.Title, p.status = "Not found", http.StatusNotFound
	}
	return p
}

// field is a value of the form that was posted, as it was typed.
func (r request) field(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(r.PostFormValue(name), "\r\n", "\n"))
}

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
