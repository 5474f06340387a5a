package serve

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/console"
)

// screened lets through the requests whose Host and Origin are in order.
func (d door) screened(next http.Handler, exposed bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server := d.config().Server
		allowed, page := server.HTTP, strings.HasPrefix(r.URL.Path, console.PagesPath)
		if page || strings.HasPrefix(r.URL.Path, console.APIPath) {
			allowed = forConsole(server, r.Host)
		}
		if err := checkOrigin(r, allowed, exposed); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
		} else if page || !shareWithOrigin(w, r, server.HTTP) { // no other site may read a page
			next.ServeHTTP(w, r)
		}
	})
}

// forConsole also allows the name in server.console.url, and the console's own pages.
func forConsole(s config.Server, host string) config.HTTP {
	allowed := s.HTTP
	allowed.Origins = slices.Concat(allowed.Origins, []string{"http://" + host, "https://" + host})
	if u, err := url.Parse(s.Console.URL); err == nil && u.Host != "" {
		allowed.Hosts, allowed.Origins = slices.Concat(allowed.Hosts, []string{u.Hostname()}), append(allowed.Origins, s.Console.URL)
	}
	return allowed
}

// checkOrigin refuses what a web page from elsewhere can make a browser send, also
// by pointing its own name at this machine. That takes a name, so a server that is
// exposed may be reached by any address.
func checkOrigin(r *http.Request, allowed config.HTTP, exposed bool) error {
	name := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	_, err := netip.ParseAddr(name)
	if known := isLoopback(name) || exposed && err == nil || slices.Contains(allowed.Hosts, name); !known {
		return fmt.Errorf("the Host %.80q is not a loopback address: connect to 127.0.0.1 or localhost, or add it to server.http.hosts", r.Host)
	}
	for _, origin := range r.Header.Values("Origin") {
		u, err := url.Parse(origin)
		if local := err == nil && isLoopback(u.Hostname()) && isLoopback(name); !local && !slices.Contains(allowed.Origins, origin) {
			return fmt.Errorf("the Origin %.80q is not on this machine: add it to server.http.origins", origin)
		}
	}
	return nil
}

// shareWithOrigin lets a listed origin's pages read the response. It reports
// whether the request only asked that, and has been answered.
func shareWithOrigin(w http.ResponseWriter, r *http.Request, allowed config.HTTP) bool {
	origin := r.Header.Get("Origin")
	if !slices.Contains(allowed.Origins, origin) {
		return false
	}
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate")
	h.Add("Vary", "Origin")
	if r.Method != http.MethodOptions {
		return false
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	h.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.WriteHeader(http.StatusNoContent)
	return true
}
