// Package server is the language server. It turns the editor's documents and
// requests into calls on package agent, and holds no repair logic.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"selfrepair/internal/config"
	"selfrepair/server/internal/documents"
	"selfrepair/server/internal/wire"
)

// A server serves one editor.
type server struct {
	// ctx ends with the session, and work counts the goroutines that must end with it.
	ctx     context.Context
	end     context.CancelFunc
	work    sync.WaitGroup
	version string
	dirs    config.Dirs
	conn    *wire.Conn
	client  protocol.Client
	docs    *documents.Store
	// editor is set once, by initialize.
	editor editor
	// turn is held by the one project that is being checked in the background.
	turn chan struct{}
	// editing is held from the last look at a text until the editor has answered an edit to it.
	editing chan struct{}
	// publishing orders diagnostics, so that an older set never follows a newer one. It is taken before mu.
	publishing sync.Mutex
	// offering lets one project at a time decide whether to ask for trust. It is taken before mu.
	offering sync.Mutex

	// mu guards what follows, and the fields of folders and projects that say so.
	// It is never held while the editor is called or a check runs.
	mu      sync.Mutex
	life    life
	options config.Layer
	// pushed is the last section that the editor sent unasked. It holds where no folder has its own.
	pushed   config.Layer
	folders  map[string]*folder
	projects map[string]*project
	jobs     map[*job]bool
	// said holds the messages that are shown only once, and the questions already asked.
	said map[string]bool
	// foreign are other tools' diagnostics, by file.
	foreign map[string][]diagnostic
	// automatic holds the files whose save under way is an auto-save.
	automatic map[string]bool
	// questions end the trust question that is open about a folder.
	questions map[string]context.CancelFunc
	// streams take the words of the editor's model, by request.
	streams map[string]chan string
	paused  bool
	status  status
	// slim gives memory back once work has ended. The runtime by itself would take minutes.
	slim *time.Timer
}

const slimAfter = 3 * time.Second

type life int

const (
	fresh life = iota
	running
	shutDown
	exitedEarly
)

// Serve speaks the Language Server Protocol on in and out until the editor
// exits, in ends, or ctx ends. It returns once every check has stopped.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string) error {
	dirs, err := config.UserDirs()
	if err != nil {
		return err
	}
	s := &server{version: version, dirs: dirs, docs: documents.NewStore(), turn: make(chan struct{}, 1), editing: make(chan struct{}, 1),
		folders: map[string]*folder{}, projects: map[string]*project{}, jobs: map[*job]bool{}, said: map[string]bool{},
		foreign: map[string][]diagnostic{}, automatic: map[string]bool{}, streams: map[string]chan string{},
		questions: map[string]context.CancelFunc{}}
	s.slim = time.AfterFunc(slimAfter, debug.FreeOSMemory)
	defer s.slim.Stop()
	s.ctx, s.end = context.WithCancel(ctx)
	s.conn = wire.New(s.ctx, in, out, s.end)
	s.conn.Admit, s.client = s.admit, protocol.ClientDispatcher(s.conn.Conn)
	s.conn.Start(s.routes())
	<-s.ctx.Done()
	s.mu.Lock() // from here on, track starts nothing
	early := s.life == exitedEarly
	s.mu.Unlock()
	s.work.Wait()
	if early {
		return errors.New("the editor sent exit without shutdown")
	}
	return nil
}

func (s *server) routes() map[string]wire.Route {
	return map[string]wire.Route{
		protocol.MethodInitialize:                         wire.Request(s.initialize),
		protocol.MethodInitialized:                        wire.Notification(s.initialized),
		protocol.MethodShutdown:                           wire.Request(s.shutdown),
		protocol.MethodExit:                               wire.Notification(s.exit),
		protocol.MethodTextDocumentDidOpen:                wire.Notification(s.didOpen),
		protocol.MethodTextDocumentDidChange:              wire.Notification(s.didChange),
		"selfrepair/diagnostics":                          wire.Notification(s.forwardedDiagnostics),
		"selfrepair/options":                              wire.Notification(s.changeOptions),
		"selfrepair/modelText":                            wire.Notification(s.modelText),
		"selfrepair/undone":                               wire.Notification(s.undone),
		"selfrepair/models":                               wire.Request(s.listModels).Long(),
		"selfrepair/tryModel":                             wire.Request(s.tryModel).Long(),
		protocol.MethodTextDocumentWillSave:               wire.Notification(s.willSave),
		protocol.MethodTextDocumentDidSave:                wire.Notification(s.didSave),
		protocol.MethodTextDocumentDidClose:               wire.Notification(s.didClose),
		protocol.MethodWorkspaceDidChangeConfiguration:    wire.Notification(s.didChangeConfiguration),
		protocol.MethodWorkspaceDidChangeWatchedFiles:     wire.Notification(s.didChangeWatchedFiles),
		protocol.MethodWorkspaceDidChangeWorkspaceFolders: wire.Notification(s.didChangeFolders),
		protocol.MethodTextDocumentCodeAction:             wire.Request(s.codeAction),
		protocol.MethodWorkspaceExecuteCommand:            wire.Request(s.executeCommand).Long(),
		protocol.MethodWindowWorkDoneProgressCancel:       wire.Notification(s.cancelProgress),
	}
}

const notInitialized jsonrpc2.Code = -32002

func (s *server) admit(method string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case method == protocol.MethodExit:
	case s.life == fresh && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(notInitialized, "initialize must come first")
	case s.life == running && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	case s.life == shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	}
	return nil
}

// track counts one piece of work that Serve must wait for. The caller holds mu.
func (s *server) track() bool {
	if s.ctx.Err() != nil || s.life == shutDown {
		return false
	}
	s.work.Add(1)
	return true
}

// spawn runs do on a goroutine of its own, unless the session is over. The caller holds mu.
func (s *server) spawn(do func()) {
	if s.track() {
		go func() {
			defer s.work.Done()
			s.survive(do)
		}()
	}
}

// survive reports a panic instead of ending the session over work that nobody asked for.
func (s *server) survive(do func()) {
	defer func() {
		if p := recover(); p != nil {
			log.Printf("panic: %v\n%s", p, debug.Stack())
			s.showOnce(protocol.MessageTypeError, fmt.Sprintf("hit a bug in the background, which the server's log describes: %v", p))
		}
	}()
	do()
}

// initializeParams is the part of the request that matters here.
type initializeParams struct {
	ProcessID             int
	RootURI               uri.URI
	RootPath              string
	WorkspaceFolders      []struct{ URI uri.URI }
	InitializationOptions json.RawMessage
	Capabilities          json.RawMessage
}

func (s *server) initialize(_ context.Context, params *initializeParams) (any, error) {
	options, err := config.JSONLayer(optionsName, params.InitializationOptions, false)
	if err != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.life, s.options = running, options
	s.editor = readCapabilities(params.Capabilities)
	for _, f := range params.WorkspaceFolders {
		s.addFolder(f.URI)
	}
	if params.RootURI == "" && filepath.IsAbs(params.RootPath) {
		params.RootURI = uri.File(params.RootPath)
	}
	if len(s.folders) == 0 {
		s.addFolder(params.RootURI)
	}
	if alive(params.ProcessID) { // an editor in another container is never seen alive
		s.spawn(func() { s.outlive(params.ProcessID) })
	}
	return &protocol.InitializeResult{
		ServerInfo:   protocol.ServerInfo{Name: "selfrepair", Version: protocol.NewOptional(s.version)},
		Capabilities: s.editor.offered(),
	}, nil
}

// outlive ends the session when the editor's process does. Its end usually closes our input first.
func (s *server) outlive(pid int) {
	for alive(pid) {
		select {
		case <-s.ctx.Done():
			return
		case <-time.After(3 * time.Second):
		}
	}
	s.end()
}

func (s *server) shutdown(context.Context, *struct{}) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.life = shutDown
	for j := range s.jobs {
		j.cancel()
	}
	for _, f := range s.folders {
		f.close()
	}
	for _, p := range s.projects {
		p.close()
	}
	return nil, nil
}

func (s *server) exit(*struct{}) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life != shutDown {
		s.life = exitedEarly
	}
	s.end()
	return nil
}
