package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"oras.land/oras-go/v2/errdef"
	oci "oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

// connect prepares the requests of one push or pull.
func connect(ctx context.Context, ref oci.Reference) *remote.Repository {
	client := newHTTPClient(ref.Registry, dial)
	return &remote.Repository{
		Reference:        ref,
		PlainHTTP:        isLoopback(ref.Registry) && !speaksTLS(ctx, client, ref.Registry),
		MaxMetadataBytes: maxManifest,
		Client: &auth.Client{
			Client:     client,
			Header:     http.Header{"User-Agent": {"airlock"}},
			Cache:      auth.NewCache(),
			Credential: dockerLogin,
		},
	}
}

// speaksTLS relies on this: a TLS server answers plain HTTP with status 400.
func speaksTLS(ctx context.Context, client *http.Client, host string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+host+"/v2/", nil)
	if err != nil {
		return false
	}
	response, err := client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusBadRequest
}

// dockerLogin runs only when a registry asks who is calling, so a fault in Docker's
// config does not stand in the way of one that is open.
func dockerLogin(ctx context.Context, host string) (auth.Credential, error) {
	if home, _ := os.UserHomeDir(); home == "" && os.Getenv("DOCKER_CONFIG") == "" {
		return auth.EmptyCredential, nil
	}
	store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return auth.EmptyCredential, loginError{err}
	}
	login, err := credentials.Credential(store)(ctx, host)
	if err != nil && strings.Contains(err.Error(), "base64(username:password)") { // that message quotes the secret
		err = errors.New(`"auth" is not USER:PASSWORD in base64: run docker login`)
	}
	if err != nil {
		return auth.EmptyCredential, loginError{fmt.Errorf("%s: %w", store.ConfigPath(), err)}
	}
	return login, nil
}

// loginError is a fault in Docker's config or in a credential helper.
type loginError struct{ error }

// explain words a failure to reach a registry, or its refusal.
func explain(host string, err error) error {
	if login, ok := errors.AsType[loginError](err); ok {
		return fmt.Errorf("cannot read Docker's credentials for %s: %w", host, login.error)
	}
	if refusal, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return explainStatus(host, refusal)
	}
	request, unsent := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return fmt.Errorf("the registry asks for a login (401), and Docker's config has none for it: run docker login %s", host)
	case errors.Is(err, errdef.ErrNotFound):
		return errors.New("the registry has no such package (404): check the repository and the tag")
	case errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s timed out: try again", host)
	case errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%s speaks plain HTTP, which is only for loopback addresses: serve it over TLS", host)
	case unsent:
		return fmt.Errorf("cannot reach %s: %w", host, request.Err)
	}
	return err
}

func explainStatus(host string, refusal *errcode.ErrorResponse) error {
	switch status := refusal.StatusCode; {
	case status == http.StatusUnauthorized:
		return fmt.Errorf("the registry refused the login, or asks for one (401): check the repository, and run docker login %s", host)
	case status == http.StatusForbidden:
		return fmt.Errorf("the registry does not allow this (403): check the repository, and what your login to %s may do", host)
	case len(refusal.Errors) > 0:
		return fmt.Errorf("the registry answered %d: %.300s", status, refusal.Errors.Error())
	default:
		return fmt.Errorf("%s answered %d %s: check that it is a registry, and is working", host, status, http.StatusText(status))
	}
}
