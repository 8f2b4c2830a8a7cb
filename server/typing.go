package server

import (
	"context"
	"strings"
	"time"

	"selfrepair/internal/config"
	"selfrepair/internal/lines"
)

// midLine is how long a person may stop in the middle of a line before a fix ceases to wait for them.
const midLine = 10 * time.Second

// A typist is the user, as one run sees them type.
type typist struct {
	project  *project
	progress *progress
	// seen are the buffers as the run began, or at the last pause.
	seen map[string]string
}

// awaitPause is agent.Host.Typing.
func (t *typist) awaitPause(ctx context.Context, unfinished bool) (typed bool) {
	var wait time.Duration
	if unfinished {
		wait = midLine
		t.progress.report("the fix does not pass with what you are typing, and waits for you to finish")
	}
	for t.types(ctx, wait) {
		typed, wait = true, typingPause
	}
	return typed
}

// types reports whether a buffer of the project has changed, or does within some time.
func (t *typist) types(ctx context.Context, within time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	docs := t.project.server.docs
	return docs.Await(ctx, func() bool {
		before := t.seen
		t.seen = docs.Texts()
		for path, text := range t.seen {
			// A file that was opened meanwhile may have been typed in too.
			if was, _ := textOf(path, before); config.Within(t.project.root, path) && strings.TrimPrefix(was, lines.BOM) != text {
				return true
			}
		}
		return false
	})
}
