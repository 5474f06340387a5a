package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/airlock/airlock/host/internal/pack"
)

var someDigest = pack.Digest(nil)

func TestParse(t *testing.T) {
	for ref, want := range map[string]string{
		"oci://example.com/a/b:1":            "example.com/a/b:1",
		"oci://localhost/a":                  "localhost/a:latest",
		"oci://[::1]:5000/a:1@" + someDigest: "[::1]:5000/a@" + someDigest,
		"oci://team/near:1":                  "no default registry",
		"oci://near:1":                       "no default registry",
		"example.com/a:1":                    "not a reference",
		"oci://example.com/Near:1":           "in lower case",
		"oci://example.com/a:":               "the tag is empty",
		"oci://example.com/a@sha512:" + strings.Repeat("0", 128): "must be sha256",
	} {
		if parsed, err := parse(ref); err == nil && parsed.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, %v, want %s", ref, parsed, err, want)
		}
	}
	const withLogin, want = "oci://me:s3cret@example.com/a:1", "oci://example.com/a:1: a reference cannot hold a login: run docker login example.com"
	if _, err := parse(withLogin); err == nil || named(withLogin, err).Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestPlainHTTPIsOnlyForLoopback(t *testing.T) {
	errDialled := errors.New("dialled")
	refuse := func(context.Context, string, string) (net.Conn, error) { return nil, errDialled }
	for _, c := range []struct {
		registry, url string
		allowed       bool
	}{
		{"127.0.0.1:5000", "http://127.0.0.1:5000/", true},
		{"[::1]:5000", "http://localhost:5001/", true},
		{"example.com", "https://blobs.example.com/", true},
		{"example.com", "http://example.com/", false},
		{"example.com", "http://127.0.0.1/", false},
		{"localhost", "http://example.com/", false},
		{"localhost.example.com", "http://localhost.example.com/", false},
		{"192.0.2.1:5000", "http://192.0.2.1:5000/", false},
	} {
		if err := get(newHTTPClient(c.registry, refuse), c.url); errors.Is(err, errDialled) != c.allowed {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func get(client *http.Client, url string) error {
	response, err := client.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.ReadAll(response.Body)
	return err
}

func TestSilenceTimesOut(t *testing.T) {
	for _, answer := range []string{"", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"} {
		synctest.Test(t, func(t *testing.T) {
			client := newHTTPClient("localhost", func(context.Context, string, string) (net.Conn, error) {
				near, far := net.Pipe()
				go func() {
					_, _ = far.Read(make([]byte, 4096))
					_, _ = io.WriteString(far, answer)
				}()
				return near, nil
			})
			wantError(t, explain("localhost", get(client, "http://localhost/")), "localhost timed out")
		})
	}
}

func TestTLSOnLoopbackIsUsedAndChecked(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	wantRefused(t, Resolver{}, "oci://"+server.Listener.Addr().String()+"/a:1", "certificate")
}

func imageWith(layers ...string) string { return `{"layers": [` + strings.Join(layers, ",") + `]}` }

func layer(mediaType, digest string, size int) string {
	return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digest, size)
}

func TestNothingIsDownloadedForABadManifest(t *testing.T) {
	good := layer(packageType, someDigest, 1)
	for want, manifest := range map[string]string{
		"over the limit of 72 MiB":            imageWith(layer(packageType, someDigest, pack.MaxSize+1)),
		"the signature has 1048577 bytes":     imageWith(good, layer(signatureType, someDigest, pack.MaxSignature+1)),
		"manifest is over the limit of 1 MiB": imageWith(good) + strings.Repeat(" ", maxManifest),
		"more than one package":               imageWith(good, good),
		"no valid size and sha256 digest":     imageWith(layer(packageType, "sha256:../../a", 1)),
		"not an Airlock package":              "<html>",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.Path, "/blobs/") {
				t.Errorf("%s: it asked for %s", want, r.URL)
			}
			w.Header().Set("Docker-Content-Digest", pack.Digest([]byte(manifest)))
			w.Header().Set("Content-Length", fmt.Sprint(len(manifest)))
			_, _ = io.WriteString(w, manifest)
		}))
		wantRefused(t, Resolver{}, "oci://"+server.Listener.Addr().String()+"/a:1", want)
		server.Close()
	}
}

func TestABusyRegistryIsAskedAgain(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v2/" && asked.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()
	wantRefused(t, Resolver{}, "oci://"+server.Listener.Addr().String()+"/a:1", "does not allow this (403)")
}

func FuzzArtifact(f *testing.F) {
	f.Add(imageWith(layer(packageType, someDigest, 1), layer(signatureType, someDigest, 1)))
	f.Fuzz(func(t *testing.T, manifest string) {
		found, err := parseArtifact([]byte(manifest))
		if err == nil && (found.data.Size > pack.MaxSize || found.data.Digest.Validate() != nil) {
			t.Errorf("it would download %+v", found.data)
		}
	})
}
