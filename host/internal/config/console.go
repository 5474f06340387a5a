package config

// Console is server.console.
type Console struct {
	// Off keeps the console and its API out of "airlock serve".
	Off bool
	// URL is where reviewers reach it, as an origin such as https://airlock.example.com.
	// It may be empty.
	URL string
}

func readConsole(n *node) (c Console) {
	off := switchedOff(n, keys{"url": set(&c.URL, readOrigin)})
	c.Off = off
	return c
}
