package agent

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/generate"
	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/imports"
	"selfrepair/agent/internal/llm"
	"selfrepair/agent/internal/project"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/propose/command"
	"selfrepair/agent/internal/propose/follow"
	"selfrepair/agent/internal/propose/merge"
	"selfrepair/agent/internal/propose/model"
	"selfrepair/agent/internal/propose/suggested"
	"selfrepair/agent/internal/propose/typo"
	"selfrepair/agent/internal/propose/upgrade"
	"selfrepair/agent/internal/recorder"
	"selfrepair/agent/internal/redact"
	"selfrepair/agent/internal/repair"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/agent/internal/triage"
	"selfrepair/agent/internal/verify"
	"selfrepair/agent/internal/workshop"
	"selfrepair/internal/journal"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

var finder = project.Finder{Toolchains: all.Toolchains}

func (p *Project) secrets() *redact.Secrets {
	return redact.New(p.Root(), p.Settings(), p.inner.Checks(), p.inner.Toolchains)
}

// secretsForAnyText are ready at once for a text that may quote any file of the project.
func (p *Project) secretsForAnyText(ctx context.Context) *redact.Secrets {
	secrets := p.secrets()
	secrets.BeThorough()
	if snap, err := p.inner.Snapshot(ctx, nil); err == nil {
		secrets.Learn(snap.With(nil))
	}
	return secrets
}

func (p *Project) newRun(ctx context.Context, request Request, background bool) *repair.Run {
	r := &repair.Run{Project: p.inner, Wiring: wiring{request}}
	// These are recorded before the run first looks at the project, and also if it is cancelled sooner.
	if request.Goal.Log != "" || request.Intent != "" {
		r.Secrets = p.secretsForAnyText(context.WithoutCancel(ctx))
	} else {
		r.Secrets = p.secrets()
	}
	if p.inner.Beyond(request.Goal.Only) == nil {
		request.Member = p.inner.Member()
	}
	record := journal.Record{ID: request.Resume, Project: p.Root(), Task: request.Task,
		Flags: p.inner.Flags(), Background: background}
	r.Recorder = recorder.New(p.inner.Journal(), record, r.Secrets.Redact)
	// A resumed run checks what it did before.
	if member := r.Recorder.Task().Member; member != p.inner.Member() {
		r.Project = p.inner.From(filepath.Join(p.Root(), member))
	}
	if request.Artifacts {
		r.Stash = &verify.Stash{}
	}
	return r
}

// wiring is the one place that names the proposers and the jobs.
type wiring struct{ request Request }

func (w wiring) Tiers(ctx context.Context, k repair.Kit) (tiers []propose.Proposer) {
	if !k.Task().NoRules {
		shop := newWorkshop(ctx, k)
		// The change comes first, since it says what was meant.
		change := byRule(k, follower(k, shop), upgrader(k, shop))
		slips := byRule(k, typo.Proposer{Workshop: shop}, suggested.Proposer{})
		slips.Complete = func(tree *shadow.Tree) func(patch.Edits) patch.Edits { return imports.WithUses(shop.Toolchains, tree) }
		tiers = append(tiers, merge.Proposer{Toolchains: shop.Toolchains}, change, slips)
		if ask := w.request.QuickFixes; ask != nil {
			tiers = append(tiers, byRule(k, &suggested.Borrowed{Start: k.Checker.View.With(nil), Ask: ask}))
		}
		// A save may have a half-typed import, and nobody waits for a generator after each.
		if !k.Background() {
			tiers = append(tiers, commands(k)...)
		}
	}
	if k.HasModel() {
		tiers = append(tiers, w.model(k))
	}
	return tiers
}

func (w wiring) Job(k repair.Kit) repair.Job {
	task := k.Task().Generate
	if task == nil {
		return nil
	}
	job := generate.Job{Generation: *task, Checker: k.Checker}
	job.Guard = func(tree *shadow.Tree) guard.Guard { return source(k, tree).Guard }
	if k.HasModel() {
		job.Drafter = w.model(k)
	}
	return job
}

func commands(k repair.Kit) (tiers []propose.Proposer) {
	p := k.Checker.Project
	runner := command.Runner{Made: k.Made, Warn: k.Warn}
	runner.Written = func(
		ctx context.Context, tree *shadow.Tree, ready bool, job func(*check.Session) error,
	) (patch.Patch, error) {
		return p.Written(ctx, tree, k.Checker.Scope(), ready, job)
	}
	// Fixers come first: a module that is missing may be one that the project generates.
	if fixers := p.Settings().Fixers; len(fixers) > 0 {
		tiers = append(tiers, byRule(k, command.Fixers{Runner: runner, Fixers: fixers}))
	}
	if k.Checker.Installs() {
		tiers = append(tiers, byRule(k, command.Packages{Runner: runner, Toolchains: p.Toolchains, Checks: p.Checks()}))
	}
	return tiers
}

func follower(k repair.Kit, shop workshop.Workshop) follow.Proposer {
	editable := func(tree *shadow.Tree, file string) bool { return k.Guard(tree).Editable(file) == nil }
	return follow.Proposer{Workshop: shop, Editable: editable, Invents: !k.HasModel()}
}

func upgrader(k repair.Kit, shop workshop.Workshop) upgrade.Proposer {
	return upgrade.Proposer{Workshop: shop, Editable: follower(k, shop).Editable}
}

func byRule(k repair.Kit, proposers ...propose.Proposer) propose.Tier {
	return propose.Tier{
		Proposers: proposers,
		Select: func(ctx context.Context, in propose.Input) ([]problem.Problem, error) {
			problems, err := k.Agenda.Select(ctx, in)
			return slices.DeleteFunc(problems, func(p problem.Problem) bool {
				return triage.Misencoded(in.Tree,
					p) != ""
			}), err
		},
	}
}

func newWorkshop(ctx context.Context, k repair.Kit) workshop.Workshop {
	p := k.Checker.Project
	return workshop.Workshop{
		Toolchains: p.Toolchains,
		Checks:     p.Checks(),
		Change: func() baseline.Change {
			change, _ := k.History.Change(ctx, false) // it fails only for a run that is cancelled
			return change
		},
		InShadow: func(ctx context.Context, tree *shadow.Tree, job func(check.Session) error) error {
			return p.InShadow(ctx, tree, k.Checker.Scope(), job)
		},
	}
}

func (w wiring) model(k repair.Kit) *model.Proposer {
	settings := k.Checker.Project.Settings()
	limits := settings.Repair
	limits.MaxTokens = min(limits.MaxTokens, cmp.Or(w.request.MaxTokens, limits.MaxTokens))
	return &model.Proposer{
		Client: llm.NewClient(settings.Model, w.request.EditorModel),
		Ledger: k.Recorder, Limits: limits, Deadline: k.Deadline,
		Source:  func(tree *shadow.Tree) model.Source { return source(k, tree) },
		History: k.History,
		Explain: func(ctx context.Context, in propose.Input) []propose.Excerpt {
			return upgrader(k, newWorkshop(ctx, k)).Explain(ctx, in)
		},
		Unreached: func(ctx context.Context, in propose.Input) []propose.Uses {
			return follower(k, newWorkshop(ctx, k)).Unreached(ctx, in)
		},
		Worth: func(ctx context.Context, in propose.Input) (_ []problem.Problem, err error) {
			if in.Problems, err = k.Agenda.SelectPaid(ctx, in, source(k, in.Tree).Fingerprint); err != nil {
				return nil, err
			}
			return k.Triage.Worth(ctx, in)
		},
	}
}

// source is what the guard allows, less what the model may not see.
func source(k repair.Kit, tree *shadow.Tree) model.Source {
	g := k.Guard(tree)
	g.Withheld = k.Secrets.Why
	k.Secrets.BeThorough()
	return model.NewSource(g, k.Secrets)
}
