// Package registrytest runs a real OCI registry on loopback: the Distribution
// project's server, which Debian packages as docker-registry. It serves this
// repository's tests, and is no part of the Go API.
package registrytest

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

// Server is a running registry.
type Server struct {
	// Host is its address and port.
	Host string
	// Stop ends it before the test does.
	Stop    func()
	storage string
}

// Program returns the path of the first of the names that is installed. If none
// is, it skips the test, or fails it where CI=true.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI needs %s on PATH", names[0])
	}
	t.Skipf("%s is not on PATH: install it to run this test", names[0])
	return ""
}

// Start runs a registry that is open to all, until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	return start(t, "")
}

// StartPrivate runs a registry that takes only one login.
func StartPrivate(t testing.TB, user, password string) *Server {
	t.Helper()
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	return start(t, fmt.Sprintf("auth: {htpasswd: {realm: test, path: %q}}\n", write(t, "htpasswd", user+":"+string(hash)+"\n")))
}

var listening = regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)`)

func start(t testing.TB, more string) *Server {
	t.Helper()
	s := &Server{storage: t.TempDir()}
	config := fmt.Sprintf("version: 0.1\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: \"127.0.0.1:0\"}\n", s.storage)
	cmd := exec.Command(Program(t, "docker-registry", "registry"), "serve", write(t, "config.yml", config+more))
	cmd.Env = []string{"OTEL_TRACES_EXPORTER=none"} // or version 3 would look for a collector
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	s.Stop = sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	t.Cleanup(s.Stop)
	var said string
	for lines := bufio.NewScanner(log); lines.Scan(); said += lines.Text() + "\n" {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			s.Host = match[1]
			return s
		}
	}
	t.Fatalf("the registry did not start:\n%s", said)
	return nil
}

// BlobPath is the file in which the registry keeps the blob with a sha256 digest.
func (s *Server) BlobPath(digest string) string {
	hex := digest[len("sha256:"):]
	return filepath.Join(s.storage, "docker/registry/v2/blobs/sha256", hex[:2], hex, "data")
}

// DockerConfig returns what docker login would write in config.json.
func (s *Server) DockerConfig(login string) string {
	return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, s.Host, base64.StdEncoding.EncodeToString([]byte(login)))
}

func write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
