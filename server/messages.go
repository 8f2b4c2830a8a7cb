package server

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"selfrepair/internal/config"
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

// spellSettings writes the settings in some advice as an editor does, and returns the first of them.
func spellSettings(advice string) (text, first string) {
	at := len(advice)
	text = advice
	// Where one name starts with another, the longer comes later.
	for _, k := range slices.Backward(config.Keys) {
		// A name with no dot is also a plain word.
		if i := strings.Index(advice, k.Name); i >= 0 && strings.Contains(k.Name, ".") {
			text = strings.NewReplacer(k.Name+" ("+k.Env+")", k.Camel(), k.Name, k.Camel()).Replace(text)
			if i < at {
				at, first = i, k.Camel()
			}
		}
	}
	return text, first
}

func inEditorsWords(err error) error {
	if err == nil {
		return nil
	}
	text, _ := spellSettings(err.Error())
	return errors.New(escapeLinks(text))
}
