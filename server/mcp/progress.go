package mcp

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"selfrepair/internal/run"
)

// remind is how often a long phase is told again. Clients time a call out when it has been silent.
const remind = 10 * time.Second

// progress tells a caller that asked for it of each phase. A slow caller misses some, and never holds up the run.
type progress struct {
	phases chan string
	ended  chan struct{}
}

func newProgress(ctx context.Context, call *sdk.CallToolRequest) *progress {
	p := &progress{make(chan string, 64), make(chan struct{})}
	go func() {
		defer close(p.ended)
		token, message := call.Params.GetProgressToken(), "waiting"
		for count := 1.0; token != nil; count++ {
			select {
			case phase, more := <-p.phases:
				if message = phase; !more {
					return
				}
			case <-time.After(remind):
			}
			// Progress is a courtesy, so a failure to send it is no error.
			_ = call.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: message})
		}
	}()
	return p
}

func (p *progress) event(e run.Event) {
	// Phases and slow checks can say themselves in a few words.
	if words, ok := e.(fmt.Stringer); ok {
		select {
		case p.phases <- words.String():
		default:
		}
	}
}

// stop returns once nothing more will be sent.
func (p *progress) stop() {
	close(p.phases)
	<-p.ended
}
