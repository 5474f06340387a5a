package console

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/airlock/airlock/host/internal/term"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// protect sets the headers of every response.
func protect(h http.Header) {
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("X-Frame-Options", "DENY")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
	// No address, and so no link's code, goes in a Referer. Under "no-referrer" a form's
	// Origin would be "null".
	h.Set("Referrer-Policy", "strict-origin")
}

// sameOrigin refuses a form that a browser posts for a page from elsewhere, which
// includes another port of this host.
func (c *Console) sameOrigin(next http.Handler) http.Handler {
	var protection http.CrossOriginProtection
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		if own := origin != "" && c.opts.URL != nil && origin == c.opts.URL(); !own && protection.Check(r) != nil {
			http.Error(w, "nothing was done: the form is from another site. Behind a proxy, set server.console.url.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// The limits of a request's body.
const (
	maxBody      = 4 << 20
	maxLoginBody = 16 << 10 // which anyone can send
	bodyTime     = 30 * time.Second
)

// readBody also returns the status that answers its error.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) (body []byte, status int, err error) {
	// These fail only where there is no connection to time.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTime))
	body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, http.StatusRequestEntityTooLarge, fmt.Errorf("the request is over the limit of %s", term.Size(limit))
	} else if err != nil {
		return nil, http.StatusBadRequest, fmt.Errorf("cannot read the request: %w", err)
	}
	_ = control.SetReadDeadline(time.Time{}) // an approval may judge for much longer
	return body, http.StatusOK, nil
}
