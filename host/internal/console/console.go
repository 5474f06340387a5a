// Package console lets reviewers in over HTTP: to the pages with a session, and to the
// JSON API with a bearer token. Nobody is trusted for being on loopback, since a tool
// may have been granted that port.
//
// It holds no rule about versions: each page and route is an operation of package
// rollout. Checking the Host is for whoever listens.
package console

import (
	"net/http"
	"strings"

	"github.com/airlock/airlock/host/internal/console/pages"
	"github.com/airlock/airlock/host/internal/rollout"
)

// These are where a Console serves.
const (
	PagesPath = "/ui/"
	APIPath   = "/api/v1/"
)

// Options may be left empty.
type Options struct {
	// URL returns server.console.url as it is now: an origin whose forms are the
	// console's own, even where a proxy has changed the Host.
	URL func() string
}

// Console is an http.Handler for PagesPath and APIPath. Its sessions end with the process.
type Console struct {
	rollout  rollout.Rollout
	opts     Options
	sessions sessions
	pages    http.Handler
	api      http.Handler
}

// New returns a console that acts as r, but in the name of each reviewer.
func New(r rollout.Rollout, opts Options) *Console {
	c := &Console{rollout: r, opts: opts, sessions: sessions{now: r.Now}}
	mux := http.NewServeMux()
	mux.Handle("GET /ui/assets/", pages.Assets())
	mux.HandleFunc("GET "+loginPath, c.askToLogIn)
	mux.HandleFunc("POST "+loginPath, c.logIn)
	mux.Handle("POST /ui/logout", c.loggedIn(http.HandlerFunc(c.logOut)))
	mux.Handle(PagesPath, c.loggedIn(pages.Handler(c.visit)))
	c.pages, c.api = c.sameOrigin(mux), c.newAPI()
	return c
}

func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	protect(w.Header())
	if strings.HasPrefix(r.URL.Path, APIPath) {
		c.api.ServeHTTP(w, r)
	} else {
		c.pages.ServeHTTP(w, r)
	}
}

func (c *Console) as(reviewer string) rollout.Rollout {
	r := c.rollout
	r.Actor = reviewer
	return r
}
