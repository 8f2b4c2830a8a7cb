package toolchain

import (
	"context"
	"path"
	"slices"

	"selfrepair/agent/internal/check"
)

// A Formatter lays out a text of one file. It fails for one that does not parse, and if its tool is missing.
type Formatter struct {
	// Direct does that in process. Where it is nil, Run does with a tool.
	Direct func(text string) (string, bool)
	Run    func(ctx context.Context, s *check.Session, text string) (string, bool)
}

// Filter is the formatter that pipes a text through the first command that works.
func Filter(commands func(*check.Session) []check.Cmd) *Formatter {
	return &Formatter{Run: func(ctx context.Context, s *check.Session, text string) (string, bool) {
		for _, cmd := range commands(s) {
			cmd.Stdin = text
			if out, exit, err := s.Capture(ctx, cmd); err == nil && exit.Code == 0 && !exit.Cut && out != "" {
				return out, true
			}
		}
		return "", false
	}}
}

// Formatter returns the one that the project in root uses for a file, or nil.
func (s Set) Formatter(root, file string) *Formatter {
	for _, t := range s {
		if t.Formatter != nil && slices.Contains(t.Extensions, path.Ext(file)) {
			return t.Formatter(root, file)
		}
	}
	return nil
}
