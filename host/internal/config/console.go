package config

import "strings"

// Console is server.console.
type Console struct {
	// Off keeps the console and its API out of "airlock serve".
	Off bool
	// URL is where reviewers reach it, as an origin such as https://airlock.example.com.
	// It may be empty.
	URL string
}

func readConsole(n *node) (c Console) {
	off := switchedOff(n, keys{"url": set(&c.URL, readConsoleURL)})
	c.Off = off
	return c
}

func readConsoleURL(n *node) string {
	origin := readOrigin(n)
	if scheme, _, _ := strings.Cut(origin, "://"); origin != "" && scheme != "http" && scheme != "https" {
		n.want("an address that starts with https:// or http://")
	}
	return origin
}
