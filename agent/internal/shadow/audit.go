package shadow

import (
	"context"
	"errors"
	"os"
)

// errDiffers ends an audit at the first difference.
var errDiffers = errors.New("the copy differs")

// An audit compares the copied dependencies with the user's while the checks run, and changes
// nothing. It takes the place of a sync for as long as syncs have had nothing to do, so a large
// node_modules costs no time. If it finds a difference, the checks are run again after a real sync.
type audit struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

func (c *Copy) startAudit(ctx context.Context, installed []stop) {
	ctx, cancel := context.WithCancel(ctx)
	a := &audit{cancel: cancel, done: make(chan struct{})}
	m := &mirror{Copy: c, ctx: ctx, auditing: true}
	m.group.SetLimit(1) // the other cores are the checks'
	go func() {
		defer close(a.done)
		for _, at := range installed {
			m.group.Go(func() error { return m.visit(at) })
		}
		a.err = m.group.Wait()
	}()
	c.audit = a
}

// Sound reports, once the checks have ended, whether the copy had all that they read, as the
// user has it. If not, what they found means nothing, and the next checkout is better.
func (c *Copy) Sound() bool {
	if c.audit != nil {
		<-c.audit.done
		if c.audit.err != nil {
			_ = os.Remove(c.shadow.cache("state"))
			return false
		}
	}
	return !c.Missed()
}

// endAudit stops an audit that nobody has waited for. The dependencies are then no state's.
func (c *Copy) endAudit() {
	if c.audit != nil {
		c.audit.cancel()
		c.Sound()
	}
}
