package serve

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/airlock/airlock/host/internal/upstream"
)

// isOwnURI reports whether a URI is of the scheme that no upstream may use.
func isOwnURI(uri string) bool { return strings.HasPrefix(strings.ToLower(uri), "airlock:") }

var uriScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)

// checkURI also refuses a template whose scheme is a variable, and so could be Airlock's.
func checkURI(uri string) error {
	switch {
	case isOwnURI(uri):
		return errors.New("the scheme airlock: is for Airlock's own resources")
	case !uriScheme.MatchString(uri):
		return errors.New("its URI does not start with a scheme")
	}
	return nil
}

func (u *upstreams) publishResource(o *offer, listing *mcp.Resource) error {
	if err := checkURI(o.name); err != nil {
		return err
	}
	u.server.mcp.AddResource(listing, readerOf(o.server))
	return nil
}

func (u *upstreams) publishTemplate(o *offer, listing *mcp.ResourceTemplate) (err error) {
	if o.template, err = uritemplate.New(o.name); err != nil {
		return err
	}
	if err := checkURI(o.name); err != nil {
		return err
	}
	u.server.mcp.AddResourceTemplate(listing, readerOf(o.server))
	return nil
}

func readerOf(server *upstream.Server) mcp.ResourceHandler {
	return func(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		caller := callerFor(req, req.Params.InputResponses, req.Params.RequestState)
		result, err := server.Read(onBehalf(ctx, caller, req.Params.GetProgressToken()), req.Params.URI)
		if err == nil {
			result.CacheScope = "private"
			result.Contents = append([]*mcp.ResourceContents{}, result.Contents...)
		}
		return relay(caller, result, err)
	}
}

// ownerOf returns the server that lists a URI, picking among templates as the SDK does.
// A URI that none lists, as a tool's result may link to, belongs to the only server
// that has resources. With several there is no telling whose it is.
func (u *upstreams) ownerOf(uri string) (server *upstream.Server, listed bool) {
	if isOwnURI(uri) {
		return nil, false
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if o := u.offers[offerKey{resourceKind, uri}]; o != nil {
		return o.server, true
	}
	var first *offer
	for _, o := range u.offers {
		if o.template != nil && (first == nil || o.name < first.name) && o.template.Regexp().MatchString(uri) {
			first = o
		}
	}
	if first != nil {
		return first.server, true
	}
	for _, s := range u.sources {
		if catalog := s.server.Catalog(); catalog != nil && catalog.HasResources {
			if server != nil {
				return nil, false
			}
			server = s.server
		}
	}
	return server, false
}

func (u *upstreams) readUnlisted(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if read, ok := req.(*mcp.ReadResourceRequest); ok {
			if server, listed := u.ownerOf(read.Params.URI); server != nil && !listed {
				return readerOf(server)(ctx, read)
			}
		}
		return next(ctx, method, req)
	}
}

// subscribers lets clients share one subscription to each resource of an upstream.
type subscribers struct {
	mu        sync.Mutex
	resources map[string]*subscription
	sessions  map[*mcp.ServerSession]bool // whose end is awaited
}

type subscription struct {
	server   *upstream.Server
	sessions map[*mcp.ServerSession]bool
}

func (u *upstreams) subscribe(ctx context.Context, req *mcp.SubscribeRequest) error {
	uri := req.Params.URI
	server, _ := u.ownerOf(uri)
	switch {
	case isOwnURI(uri):
		return nil
	case server == nil:
		return mcp.ResourceNotFoundError(uri)
	}
	u.subscribers.add(uri, server, req.Session)
	err := server.Subscribe(ctx, uri)
	if err != nil {
		u.subscribers.remove(uri, req.Session)
	}
	return err
}

func (u *upstreams) unsubscribe(_ context.Context, req *mcp.UnsubscribeRequest) error {
	u.subscribers.remove(req.Params.URI, req.Session)
	return nil
}

// updated passes on a server's word about its own resources, and no other's.
func (u *upstreams) updated(from *upstream.Server) func(*mcp.ResourceUpdatedNotificationParams) {
	return func(p *mcp.ResourceUpdatedNotificationParams) {
		if server, _ := u.ownerOf(p.URI); server == from {
			_ = u.server.mcp.ResourceUpdated(u.open, p) // it reports no failure
		}
	}
}

func (s *subscribers) add(uri string, server *upstream.Server, session *mcp.ServerSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.resources == nil {
		s.resources, s.sessions = map[string]*subscription{}, map[*mcp.ServerSession]bool{}
	}
	if s.resources[uri] == nil {
		s.resources[uri] = &subscription{sessions: map[*mcp.ServerSession]bool{}}
	}
	s.resources[uri].server, s.resources[uri].sessions[session] = server, true
	if !s.sessions[session] {
		s.sessions[session] = true
		go s.outlast(session)
	}
}

func (s *subscribers) remove(uri string, session *mcp.ServerSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(uri, session)
}

func (s *subscribers) drop(uri string, session *mcp.ServerSession) {
	if sub := s.resources[uri]; sub != nil {
		if delete(sub.sessions, session); len(sub.sessions) == 0 {
			delete(s.resources, uri)
			sub.server.Unsubscribe(context.Background(), uri)
		}
	}
}

// outlast ends the subscriptions of a client that leaves without doing so.
func (s *subscribers) outlast(session *mcp.ServerSession) {
	_ = session.Wait() // however it ends
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sessions, session)
	for uri := range s.resources {
		s.drop(uri, session)
	}
}
