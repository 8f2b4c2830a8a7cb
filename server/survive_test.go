package server

import (
	"context"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

type listener struct {
	protocol.Client
	shown chan string
}

func (l listener) ShowMessage(_ context.Context, params *protocol.ShowMessageParams) error {
	l.shown <- params.Message
	return nil
}

func TestAPanicInTheBackgroundIsShown(t *testing.T) {
	editor := listener{shown: make(chan string, 1)}
	s := &server{ctx: t.Context(), client: editor, said: map[string]bool{}}
	s.mu.Lock()
	s.spawn(func() { panic("the gears are jammed") })
	s.mu.Unlock()
	s.work.Wait()
	if text := <-editor.shown; !strings.Contains(text, "the gears are jammed") {
		t.Errorf("shown: %s", text)
	}
}
