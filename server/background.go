package server

import (
	"context"
	"errors"
	"time"

	"go.lsp.dev/protocol"

	"selfrepair/agent"
	"selfrepair/internal/problem"
)

// A cause is why a background check is due. A weightier one stands for the lighter ones too.
type cause int

const (
	none cause = iota
	// edited is typing, which calls for a check only if it may have mended what is on show.
	edited
	// opened is anything that may have left the content as it was.
	opened
	changed
	saved
)

const (
	// quiet is the pause that ends a burst of changes, typingPause the one that
	// ends a burst of typing, and patience the longest wait for either.
	quiet       = 100 * time.Millisecond
	typingPause = 600 * time.Millisecond
	patience    = 10 * time.Second
	// restPoll is how often a rebase or merge is looked at again. Its end touches no watched file.
	restPoll = time.Second
)

// wake asks for a background check. New content ends the one under way. p may be nil.
func (p *project) wake(why cause) { p.wakeSince(why, time.Now()) }

// wakeSince is wake for something that happened at an earlier time.
func (p *project) wakeSince(why cause, at time.Time) {
	if p == nil {
		return
	}
	p.server.mu.Lock()
	if p.retired {
		p.server.mu.Unlock()
		// The caller looked it up just before it retired.
		if why > opened {
			p.server.projectAt(p.root, p.folder).wakeSince(why, at)
		}
		return
	}
	p.pending = max(p.pending, why)
	if why > opened && at.After(p.changedAt) {
		p.changedAt = at
		// Late news of a save does not end the check that the save began.
		if p.interrupt != nil {
			p.interrupt()
		}
	}
	p.server.mu.Unlock()
	select {
	case p.bell <- struct{}{}:
	default:
	}
}

// work is the project's background worker: one check at a time, and always the latest.
func (p *project) work() {
	defer p.setState(idle)
	defer p.publish(nil, nil)
	// The check that this asks for also ends the resting state.
	again := time.AfterFunc(restPoll, func() { p.wake(opened) })
	again.Stop()
	defer again.Stop()
	for p.due() {
		if midOperation(p.root) {
			p.setState(resting)
			again.Reset(restPoll)
			continue
		}
		ctx, why := p.beginBackground()
		if why == none {
			continue
		}
		var err error
		p.server.survive(func() { err = p.background(ctx, why) })
		interrupted := ctx.Err() != nil
		p.endBackground()
		switch {
		case interrupted:
			p.retry(why)
		case errors.Is(err, agent.ErrNoProject):
			p.publish(nil, nil)
			p.retire()
		case err != nil:
			p.server.showOnce(protocol.MessageTypeError, err.Error())
		}
	}
}

// due waits for the bell, and then for the burst to end.
func (p *project) due() bool {
	var pause, latest <-chan time.Time
	for {
		select {
		case <-p.ctx.Done():
			return false
		case <-p.bell:
			if pause = time.After(quiet); latest == nil {
				latest = time.After(patience)
			}
		case <-pause:
			p.server.mu.Lock()
			left := typingPause - time.Since(p.typed)
			p.server.mu.Unlock()
			if left <= 0 {
				return true
			}
			pause = time.After(left)
		case <-latest:
			return true
		}
	}
}

// beginBackground takes the pending cause, unless the user has paused or a
// command is running. The end of either rings the bell.
func (p *project) beginBackground() (context.Context, cause) {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	why := p.pending
	if why == none || len(p.asked) > 0 || p.server.paused {
		return nil, none
	}
	wanted := why > edited || p.mayBeMended()
	if p.typedIn = nil; !wanted {
		p.pending = none
		return nil, none
	}
	ctx, cancel := context.WithCancel(p.ctx)
	p.pending, p.interrupt = none, cancel
	return ctx, why
}

func (p *project) endBackground() {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.interrupt()
	p.interrupt = nil
}

func (p *project) retry(why cause) {
	p.server.mu.Lock()
	p.pending = max(p.pending, why, opened)
	p.server.mu.Unlock()
	p.wake(none)
}

func (p *project) background(ctx context.Context, why cause) error {
	s := p.server
	if p.absorbed() {
		return agent.ErrNoProject
	}
	project, err := p.open(ctx)
	if err != nil || !project.Settings().Repair.Watch {
		p.setState(idle)
		return err
	}
	if trusted, err := s.trusted(project); !trusted {
		p.setState(untrusted)
		if err == nil {
			p.offerTrust(project)
		}
		return err
	}
	defer project.Tidy(ctx, s.docs.Texts)
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil
	}
	p.setState(checking)
	defer p.setState(idle)
	texts := s.docs.Texts()
	request := agent.CheckRequest{Buffers: func() map[string]string { return texts }, Background: true, Reuse: why != saved}
	request.Early = func(report *problem.Report) { p.publish(report, texts) }
	report, err := project.Check(ctx, request)
	if err != nil || ctx.Err() != nil {
		return err
	}
	p.publish(report, texts)
	p.afterCheck(ctx, project, checked{report, texts}, why)
	return nil
}

// take waits for the project's turn for a command, and makes background work yield.
func (p *project) take(ctx context.Context) (release func(), err error) {
	select {
	case p.asked <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p.server.mu.Lock()
	if p.interrupt != nil {
		p.interrupt()
	}
	p.server.mu.Unlock()
	p.server.announce()
	return func() {
		<-p.asked
		p.server.announce()
		p.wake(none)
	}, nil
}
