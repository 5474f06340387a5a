package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/airlock/airlock/host/internal/config"
	"github.com/airlock/airlock/host/internal/store"
)

// answerTime is how long a hook may take.
const answerTime = 15 * time.Second

// postAll leaves in the queue what was not taken.
func (q *queue) postAll(ctx context.Context) error {
	for ; len(q.events) > 0; q.events = q.events[1:] {
		e := q.events[0]
		if err := q.post(ctx, *q.hook, e); err != nil {
			return err
		}
		if err := q.taken(ctx, e.entry.Seq); err != nil {
			return err
		}
	}
	return nil
}

// Tested is how a hook took a test event.
type Tested struct {
	Name    string `json:"name"`
	Problem string `json:"problem,omitempty"`
}

// Test sends each hook an event that is neither queued nor retried.
func (o Outbox) Test(ctx context.Context) []Tested {
	return inParallel(o.receivers()[:len(o.Config.Notify)], func(r receiver) Tested {
		e := Event{Type: eventTest, Time: time.Now().UTC(), entry: store.Entry{Hash: store.Hash(rand.Text())}}
		if err := o.post(ctx, *r.hook, e); err != nil {
			return Tested{r.name, err.Error()}
		}
		return Tested{Name: r.name}
	})
}

// post reads the URL, the secret and the CA file each time, so that they can be replaced.
func (o Outbox) post(ctx context.Context, h config.Hook, e Event) error {
	e, err := o.describe(ctx, e)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	request, err := newRequest(ctx, h, e)
	if err != nil {
		return err
	}
	client, err := newClient(o.Config.Sandbox, request.URL)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return unreached(ctx, err)
	}
	defer response.Body.Close() // unread, since it may echo the URL
	if response.StatusCode/100 == 2 {
		return nil
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32) // 0 unless it says
	return refusal{response.StatusCode, time.Duration(seconds) * time.Second}
}

// newRequest follows the Standard Webhooks specification.
func newRequest(ctx context.Context, h config.Hook, e Event) (*http.Request, error) {
	address, err := h.URL()
	if err != nil {
		return nil, err
	}
	key, err := keyOf(h)
	if err != nil {
		return nil, err
	}
	var message any = e
	if h.Format == config.FormatSlack {
		message = e.slack()
	}
	body, err := json.Marshal(message)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("its url cannot be requested")
	}
	now := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"airlock"}, "Webhook-Id": {e.id()}, "Webhook-Timestamp": {now}}
	if len(key) > 0 {
		request.Header.Set("Webhook-Signature", sign(key, e.id(), now, body))
	}
	return request, nil
}

func keyOf(h config.Hook) ([]byte, error) {
	secret, err := h.Secret()
	encoded, standard := strings.CutPrefix(secret, "whsec_")
	if !standard {
		return []byte(secret), err
	}
	key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if err != nil || len(key) == 0 {
		return nil, fmt.Errorf("its secret, in %s, starts with whsec_ but does not go on in base64", h.SecretFrom.Name)
	}
	return key, nil
}

func sign(key []byte, id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%s.%s", id, timestamp, body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// newClient follows no redirect, and like a plugin's takes no proxy to this machine.
func newClient(sandbox config.Sandbox, to *url.URL) (*http.Client, error) {
	opts, err := sandbox.Options()
	if net.ParseIP(to.Hostname()).IsLoopback() || strings.EqualFold(to.Hostname(), "localhost") {
		opts.Proxy = nil
	}
	return &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyURL(opts.Proxy), TLSClientConfig: &tls.Config{RootCAs: opts.RootCAs},
			TLSHandshakeTimeout: answerTime, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, err
}

// refusal is an answer that is no success.
type refusal struct {
	status     int
	retryAfter time.Duration
}

func (r refusal) Error() string {
	text := strings.TrimSpace(fmt.Sprint("it answered ", r.status, " ", http.StatusText(r.status)))
	if r.status/100 == 3 {
		text += ", and redirects are not followed: set its url to where that leads"
	}
	return text
}

// unreached words a failure to connect, whose own text quotes the URL or its host.
func unreached(ctx context.Context, err error) error {
	why := "the connection failed"
	errno, isErrno := errors.AsType[syscall.Errno](err)
	switch {
	case ctx.Err() != nil:
		return errors.New("it did not answer in time")
	case errors.As(err, new(*net.DNSError)):
		why = "the host's name cannot be looked up"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		why = "the certificate is not trusted for that host (sandbox.ca_file adds an authority)"
	case errors.Is(err, http.ErrSchemeMismatch):
		why = "it speaks http, not https"
	case isErrno:
		why = errno.Error()
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
		return errors.New("sandbox.proxy cannot be reached: " + why)
	}
	return errors.New("it cannot be reached: " + why)
}
