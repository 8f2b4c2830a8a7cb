// Package wire carries JSON-RPC between the editor and the server: framing,
// dispatch in order, cancellation, and errors that never end the connection.
package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"reflect"
	"runtime/debug"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// A Route handles one method. Routes run one at a time, in the order of their
// messages, and must not call the client, unless they are Long.
type Route struct {
	handle func(context.Context, []byte) (any, error)
	long   bool
}

// Request makes a route that answers.
func Request[P any](handle func(context.Context, *P) (any, error)) Route {
	return Route{handle: func(ctx context.Context, data []byte) (any, error) {
		params := new(P)
		if len(data) > 0 && string(data) != "null" {
			if err := (codec{}).Unmarshal(data, params); err != nil {
				return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "bad parameters: %v", err)
			}
		}
		return handle(ctx, params)
	}}
}

// Notification makes a route that does not answer.
func Notification[P any](handle func(*P) error) Route {
	return Request(func(_ context.Context, params *P) (any, error) { return nil, handle(params) })
}

// Long lets later messages pass a request. Its context ends on $/cancelRequest.
func (r Route) Long() Route {
	r.long = true
	return r
}

// A Conn is the connection to one editor.
type Conn struct {
	jsonrpc2.Conn
	ctx context.Context
	// Admit, when set, can refuse a method, such as one that comes before initialize.
	Admit func(method string) error

	mu      sync.Mutex // guards running
	running map[jsonrpc2.ID]context.CancelFunc
}

// New makes a connection that lives until ctx ends. It calls ended when the editor has gone.
func New(ctx context.Context, in io.Reader, out io.Writer, ended func()) *Conn {
	stream := &frames{in: bufio.NewReader(in), out: out, ended: ended}
	return &Conn{Conn: jsonrpc2.NewConn(stream, jsonrpc2.WithCodec(codec{})), ctx: ctx, running: map[jsonrpc2.ID]context.CancelFunc{}}
}

// Start begins to read and dispatch messages.
func (c *Conn) Start(routes map[string]Route) {
	routes[protocol.MethodCancelRequest] = Notification(c.cancel)
	c.Go(c.ctx, func(pooled context.Context, request *jsonrpc2.Request) (any, error) {
		method, isCall := strings.Clone(request.Method()), request.IsCall()
		result, err := c.dispatch(pooled, request, routes)
		switch _, coded := errors.AsType[*jsonrpc2.Error](err); {
		case err == nil || isCall && coded:
			return result, err
		case !isCall:
			// The library hangs up on an error from a notification.
			if !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
				log.Printf("%s: %v", method, err)
			}
			return nil, nil
		case errors.Is(err, context.Canceled):
			return nil, protocol.ErrRequestCancelled
		}
		return nil, jsonrpc2.NewError(requestFailed, err.Error())
	})
}

// requestFailed is LSP's code for a well-formed request that could not be served.
const requestFailed jsonrpc2.Code = -32803

func (c *Conn) dispatch(pooled context.Context, request *jsonrpc2.Request, routes map[string]Route) (result any, err error) {
	defer func() {
		if p := recover(); p != nil {
			log.Printf("panic: %v\n%s", p, debug.Stack())
			err = jsonrpc2.Errorf(jsonrpc2.InternalError, "selfrepair hit a bug: %v", p)
		}
	}()
	if c.Admit != nil {
		if err := c.Admit(request.Method()); err != nil {
			return nil, err
		}
	}
	route, known := routes[request.Method()]
	if !known {
		return nil, jsonrpc2.ErrMethodNotFound
	}
	// The request's own context is pooled, so nothing may be derived from it.
	ctx := c.ctx
	if route.long {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		id := request.Clone().ID()
		c.track(id, cancel)
		defer c.track(id, nil)
		jsonrpc2.Async(pooled)
	}
	return route.handle(ctx, request.Params())
}

func (c *Conn) track(id jsonrpc2.ID, cancel context.CancelFunc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running[id] = cancel; cancel == nil {
		delete(c.running, id)
	}
}

func (c *Conn) cancel(params *protocol.CancelParams) error {
	var id jsonrpc2.ID
	switch value := params.ID.(type) {
	case protocol.Integer:
		id = jsonrpc2.NewNumberID(int64(value))
	case protocol.String:
		id = jsonrpc2.NewStringID(string(value))
	default:
		return fmt.Errorf("cannot cancel the request %v", params.ID)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.running[id]; cancel != nil {
		cancel()
	}
	return nil
}

// codec gives the protocol's types the library's JSON, which knows their unions,
// and ours the standard one, which every other door uses too.
type codec struct{}

func ours(v any) bool {
	t := reflect.TypeOf(v)
	for t != nil && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice) {
		t = t.Elem()
	}
	return t == nil || t.PkgPath() == "" || strings.HasPrefix(t.PkgPath(), "selfrepair/")
}

func (codec) Marshal(v any) ([]byte, error) {
	if ours(v) {
		return json.Marshal(v)
	}
	return protocol.Marshal(v)
}

func (codec) Unmarshal(data []byte, v any) error {
	if _, raw := v.(*[]protocol.LSPAny); ours(v) && !raw {
		return json.Unmarshal(data, v)
	}
	return protocol.Unmarshal(data, v)
}
