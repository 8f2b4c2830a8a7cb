package hook

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"selfrepair/agent"
	"selfrepair/internal/config"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// Options say what is checked at the end of a turn.
type Options struct {
	Project agent.Options
	Stage   problem.Stage
}

// EndTurn checks the projects that the agent works in. Whatever goes wrong here is a notice, and never holds the agent.
func (a Agent) EndTurn(ctx context.Context, e Event, options Options) Reply {
	if e.unfinished() {
		return Reply{}
	}
	// It ends in order before the agent would kill it.
	ctx, cancel := context.WithTimeout(ctx, Timeout-30*time.Second)
	defer cancel()
	home, _ := os.UserHomeDir()
	var roots, work, notices []string
	for _, folder := range a.folders(e) {
		root := agent.RootFor(config.Canonical(folder), options.Project)
		// An agent that is started in the home folder has not asked for every project under it.
		if slices.Contains(roots, root) || home != "" && config.Within(root, config.Canonical(home)) {
			continue
		}
		roots = append(roots, root)
		reply, err := a.endTurnIn(ctx, root, e, options)
		if err != nil && !errors.Is(err, agent.ErrNoProject) {
			reply.Notice = "selfrepair could not check " + root + ": " + lines.Plain(err.Error())
		}
		work, notices = append(work, reply.Work), append(notices, reply.Notice)
	}
	return Reply{Work: joined(work, "\n\n"), Notice: joined(notices, "\n")}
}

func joined(parts []string, separator string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func (a Agent) endTurnIn(ctx context.Context, root string, e Event, options Options) (Reply, error) {
	project, err := agent.Open(root, options.Project)
	if err != nil {
		return Reply{}, err
	}
	now := memory{Session: cmp.Or(e.Session, e.Conversation)}
	if now.Files, err = project.Fingerprint(ctx); err != nil {
		return Reply{}, err
	}
	last := a.recall(root, now.Session)
	if last.Files == now.Files {
		return Reply{}, nil
	}
	t, err := mend(ctx, project, options.Stage)
	if err != nil {
		return Reply{}, err
	}
	t.redact = project.Redactor(ctx)
	reply, broken := Reply{Notice: t.notice()}, t.broken()
	now.Problems = names(broken)
	if last.lacksAny(now.Problems) {
		// What it cannot be told now is kept for its next turn.
		if e.sentBack() {
			return reply, nil
		}
		reply.Work = t.work(root, broken)
	}
	// Files that were mended, or could not be checked, must be looked at again if the next turn leaves them so.
	unchecked := func(p problem.Problem) bool { return p.NotRun || p.Category.Outside() }
	if t.left.Reason == run.Flaky || slices.ContainsFunc(t.left.Remaining, unchecked) {
		now.Files = ""
	} else if t.fix.Applied {
		now.Files, _ = project.Fingerprint(ctx) // without one, the next turn is checked
	}
	a.remember(root, now)
	return reply, nil
}

// A turn is what the rules made of an agent's work.
type turn struct {
	// fix is the run of the rules, and left a run whose problems are those on disk now.
	fix, left run.Result
	redact    func(string) string
}

func mend(ctx context.Context, project *agent.Project, stage problem.Stage) (t turn, _ error) {
	request := agent.Request{Task: run.Task{NoModel: true, FindOld: true, Stage: stage}}
	host := project.OnDisk(false)
	// A verified part is written too, since the agent is there to do the rest.
	host.Approve = func(_ context.Context, r run.Result) bool {
		return len(r.Doubts) == 0 && (r.Outcome == run.Fixed || r.Outcome == run.Partial)
	}
	t.fix = project.Repair(ctx, request, host)
	t.left = t.fix
	if len(t.fix.Patch) > 0 && !t.fix.Applied {
		request.NoRules = true
		t.left = project.Repair(ctx, request, agent.Host{})
	}
	switch {
	case t.left.Outcome == run.Cancelled && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return t, errors.New("the checks took too long; add --stage lint to the hook's command")
	case t.left.Outcome == run.Error, t.left.Outcome == run.Cancelled, t.left.Outcome == run.Conflict:
		return t, errors.New(project.Redactor(context.WithoutCancel(ctx))(t.left.Headline()))
	}
	return t, nil
}

// broken returns the problems that are the agent's to mend.
func (t turn) broken() []problem.Problem {
	r := t.left
	// Then nothing has changed since the last commit, which may be anybody's.
	if r.Baseline != nil && r.Baseline.Guessed() || r.Reason == run.Flaky {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Remaining), func(p problem.Problem) bool {
		// A manifest that does not parse is beyond our own repairs, but not beyond an agent.
		outside := p.Category.Outside() || r.Reason == run.Environment && p.Category != problem.BadSyntax
		return p.Preexisting || p.NotRun || outside
	})
}
