package server

import (
	"context"

	"go.lsp.dev/protocol"
)

func (s *server) show(kind protocol.MessageType, text string) {
	_ = s.client.ShowMessage(s.ctx, &protocol.ShowMessageParams{Type: kind, Message: "Self-repair: " + escapeLinks(text)})
}

// first reports whether this is the first time that key comes up.
func (s *server) first(key string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := s.said[key]
	if len(s.said) > 1000 {
		clear(s.said)
	}
	s.said[key] = true
	return !seen
}

func (s *server) showOnce(kind protocol.MessageType, text string) {
	if s.first(text) {
		s.show(kind, text)
	}
}

func (s *server) logOnce(text string) {
	if s.first(text) {
		_ = s.client.LogMessage(s.ctx, &protocol.LogMessageParams{Type: protocol.MessageTypeWarning, Message: escapeLinks(text)})
	}
}

// confirm asks a question with two answers, and reports whether the first was chosen.
func (s *server) confirm(ctx context.Context, question, yes, no string) bool {
	answer, err := s.client.ShowMessageRequest(ctx, &protocol.ShowMessageRequestParams{
		Type: protocol.MessageTypeInfo, Message: escapeLinks(question), Actions: []protocol.MessageActionItem{{Title: yes}, {Title: no}},
	})
	return err == nil && answer != nil && answer.Title == yes
}
