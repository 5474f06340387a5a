package host

// Recording is the answer to one HTTP or tool request, for CallOptions.Replay.
// A request that several match takes them in turn, and then the last again.
type Recording struct {
	// Method and URL are those of an HTTP request. Empty means GET. The case of the
	// host, a default port, and the order of the query's keys do not matter.
	Method, URL string
	// Tool names a tool instead.
	Tool string
	// Request is the body or the arguments to match, as a value if both are JSON.
	// Nil matches any, but a Recording that names them comes first.
	Request []byte

	// Status and Headers are those of an HTTP response. Zero means 200. A redirect
	// is followed, so its target needs a Recording too.
	Status  int
	Headers map[string]string
	// Body is the response's body, or the tool's result.
	Body []byte
	// Error, if set, makes the request fail with this message.
	Error string
}
