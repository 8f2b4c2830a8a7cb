// Package check runs a project's checks in its shadow, bounded in time and
// output, and gathers what their readers find into a report.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"selfrepair/internal/config"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// MaxProblems is the most that one check reports.
const MaxProblems = 10_000

// maxMessage is where the message of a problem is cut.
const maxMessage = 16 << 10

// The codes of problems that say nothing about the source.
const (
	// CodeEnvironment marks a failure that no edit can cure. Its message names the cure.
	CodeEnvironment = "environment"
	// CodeLog marks a failure whose output no reader understood.
	CodeLog = "log"
	// CodeTimeout marks a check that was stopped.
	CodeTimeout = "timeout"
)

// A Check is one command and the reader of its output.
type Check struct {
	Name  string
	Stage problem.Stage
	// Command is what the user is shown when asked for trust.
	Command string
	// Dir is the folder that it runs in, relative to the project, with "/".
	Dir string
	// Group is the same for the checks of one detected project.
	Group string
	// Reads are the extensions of the source files in which it would notice an error, such as ".ts".
	// Detection makes nil those of the check's toolchain. For a command of the user's, nil means any file.
	Reads []string
	// Members, when set, are the folders of the members of a workspace to which Run may keep.
	Members []string
	// OnDemand keeps it out of the background.
	OnDemand bool
	// Script is set when it runs a script of the project's, and not a tool that is known.
	Script bool
	// Narrows is set when Run leaves out, by itself, what does not compile.
	Narrows bool
	// Covered is set when a later check finds the same problems. It then takes
	// part only in a pass that goes no further than its own stage.
	Covered bool
	// Selective is set when Run keeps to the scope's Tests and Affected, and so is quicker with them.
	Selective bool
	// Settings are the user's for this check. Run puts their Flags on its command line; Exec adds their variables.
	Settings config.Check
	Timeout  time.Duration
	Run      func(context.Context, *Session) (Findings, error)
}

// Findings are what a check's reader made of its output.
type Findings struct {
	Failed   bool
	Problems []problem.Problem
	// Units are those that the check reached. Without any, the check is one unit.
	Units problem.Units
	// Tests is set by a check that names its tests.
	Tests      *problem.TestCounts
	NotReached int
	// NotRun is set when the check had nothing to run on.
	NotRun bool
	// Cut and StillRunning are those of a problem.CheckResult.
	Cut, StillRunning bool
	Log               string

	added map[identity]bool
}

// Record notes how far a unit got. A failure is not forgotten for a later pass.
func (f *Findings) Record(stage problem.Stage, name, test string, status problem.Status) {
	if f.Units == nil {
		f.Units = problem.Units{}
	}
	if unit := (problem.Unit{Stage: stage, Name: name, Test: test}); f.Units[unit] != problem.Failed {
		f.Units[unit] = status
	}
}

// Add notes a problem, up to the limit.
func (f *Findings) Add(p problem.Problem) {
	if len(f.Problems) < MaxProblems {
		f.Problems = append(f.Problems, p)
	}
}

// A Scope selects the checks of one pass, and how much they cover.
type Scope struct {
	// Stage is the last stage to run. Empty means all.
	Stage problem.Stage
	// Quick leaves out the checks that wait to be asked for.
	Quick bool
	// Eager runs tests on what compiles even while something else does not.
	Eager bool
	// Unblocked runs every check, whatever does not compile. It is for errors that are there to stay.
	Unblocked bool
	// Affected, when set, lets a test check leave out what these files cannot affect.
	Affected []string
	// Tests, when set, lets a test check run these alone, and afresh.
	Tests []problem.Unit
	// Background lowers the priority of the commands.
	Background bool
	// Begins, when set, is told the name of each check as it starts.
	Begins func(check string)
}

// Selects reports whether the scope includes a check.
func (s Scope) Selects(c Check) bool {
	if len(s.Tests) > 0 && !c.Stage.Compiles() {
		return slices.ContainsFunc(s.Tests, func(u problem.Unit) bool { return u.Check == c.Name })
	}
	return (s.Stage == "" || c.Stage.Rank() <= s.Stage.Rank()) && (!s.Quick || !c.OnDemand)
}

// Pass runs the checks that the session's scope selects, stage by stage. A
// check that fails is part of the report; an error means that none could be made.
func Pass(ctx context.Context, checks []Check, s Session) (*problem.Report, error) {
	// A pass in which nothing ran would look green.
	if stage := s.Scope.Stage; stage != "" && !slices.ContainsFunc(checks, Scope{Stage: stage}.Selects) {
		return nil, fmt.Errorf("no check runs at the stage %s or before it; name a later stage, or give a [[check]] this one", stage)
	}
	report := &problem.Report{Checks: []problem.CheckResult{}, Problems: []problem.Problem{}, Units: problem.Units{}}
	s.Earlier, s.Shared = report, map[string]any{}
	checks = slices.Clone(checks)
	conflicts := unmerged(ctx, s.Tree)
	hopeless := slices.ContainsFunc(conflicts, problem.Problem.BlocksChecks)
	slices.SortStableFunc(checks, func(a, b Check) int { return cmp.Compare(a.Stage.Rank(), b.Stage.Rank()) })
	for _, c := range checks {
		if c.Covered && s.Scope.Stage != c.Stage {
			continue
		}
		result := problem.CheckResult{Name: c.Name, Stage: c.Stage, Status: problem.NotRun}
		result.Blocked = s.Scope.Selects(c) && blocked(c, checks, s.Scope, report)
		if s.Scope.Selects(c) && !result.Blocked && !hopeless {
			s.Check = c
			if s.Scope.Begins != nil {
				s.Scope.Begins(c.Name)
			}
			began := time.Now()
			found, err := runOne(ctx, &s)
			if err != nil {
				return nil, err
			}
			result = merge(report, c, found)
			result.Took = time.Since(began)
		}
		report.Checks = append(report.Checks, result)
	}
	for i := range report.Problems {
		if p := &report.Problems[i]; s.Classify != nil && p.Category == problem.Other {
			s.Classify(p, s.Tree.Read)
		}
	}
	return withConflicts(report, append(conflicts, stumbledOn(s.Tree, report.Problems, conflicts)...)), nil
}

// NoFurther reports whether a pass in scope would run only what the quick pass that gave report did.
func NoFurther(checks []Check, scope Scope, report *problem.Report) bool {
	return !slices.ContainsFunc(checks, func(c Check) bool {
		return c.OnDemand && scope.Selects(c) && !blocked(c, checks, scope, report)
	})
}

// blocked reports whether code that does not compile makes a check pointless.
// A detected check is not held up by another project or language beside it.
func blocked(c Check, checks []Check, scope Scope, report *problem.Report) bool {
	if scope.Unblocked || c.Narrows && (c.Stage != problem.Test || scope.Eager) {
		return false
	}
	return slices.ContainsFunc(report.Checks, func(earlier problem.CheckResult) bool {
		return earlier.Status == problem.Failed && earlier.Stage.Compiles() && earlier.Stage.Rank() < c.Stage.Rank() &&
			slices.ContainsFunc(checks, func(other Check) bool { return other.Name == earlier.Name && other.Group == c.Group })
	})
}

func runOne(ctx context.Context, s *Session) (Findings, error) {
	limit := s.Check.Timeout
	if limit == 0 {
		if limit = 300 * time.Second; s.Check.Stage == problem.Test {
			limit = 900 * time.Second
		}
	}
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	s.stopped = ""
	found, err := s.Check.Run(bounded, s)
	if ctx.Err() != nil {
		return found, ctx.Err()
	}
	if missing, ok := errors.AsType[*NotInstalled](err); ok {
		var p problem.Problem
		MarkOutside(&p, problem.MissingTool, "", missing.Message)
		return Findings{Failed: true, Problems: []problem.Problem{p}}, nil
	}
	if missing, ok := errors.AsType[*EnvironmentError](err); ok {
		return Findings{Failed: true, Problems: []problem.Problem{{Code: CodeEnvironment, Message: missing.Error()}}}, nil
	}
	if bounded.Err() != nil {
		s.stopped, err = fmt.Sprintf("did not finish in %s and was stopped", limit), nil
	}
	if s.stopped != "" {
		found.Failed, found.Cut, found.NotRun = true, true, false
		found.Problems = append(found.Problems, problem.Problem{Code: CodeTimeout, Message: s.Check.Name + " " + s.stopped, Detail: found.Log})
	}
	return found, err
}

func merge(report *problem.Report, c Check, found Findings) problem.CheckResult {
	result := problem.CheckResult{Name: c.Name, Stage: c.Stage, Status: problem.Passed,
		TestCounts: found.Tests, NotReached: found.NotReached, StillRunning: found.StillRunning, Log: found.Log}
	switch {
	case found.NotRun:
		return problem.CheckResult{Name: c.Name, Stage: c.Stage, Status: problem.NotRun}
	case lacksTool(found):
		result.Status, found.Problems[0].NotRun = problem.NotRun, true
	case found.Failed:
		result.Status, result.Cut = problem.Failed, found.Cut || len(found.Problems) >= MaxProblems
		if len(found.Problems) == 0 {
			found.Add(Unread(c.Name, found.Log))
		}
	default:
		// Warnings that do not fail the project's own command are not ours to raise.
		found.Problems = nil
	}
	if len(found.Units) == 0 && result.Status != problem.NotRun {
		found.Record(c.Stage, "", "", result.Status)
	}
	for unit, status := range found.Units {
		unit.Check = c.Name
		report.Units[unit] = status
	}
	for _, p := range found.Problems {
		p.Check, p.Stage, p.Severity = c.Name, cmp.Or(p.Stage, c.Stage), cmp.Or(p.Severity, problem.Error)
		// A part of a line would keep the whole of it, and of the output around it, for as long as the report.
		p.Message, p.Code = strings.Clone(lines.Clip(p.Message, maxMessage)), strings.Clone(p.Code)
		report.Problems = append(report.Problems, p)
	}
	return result
}

// Unread is the problem that stands for a failure whose log no reader understood.
func Unread(name, log string) problem.Problem {
	return problem.Problem{Code: CodeLog, Message: name + " failed" + gist(log), Detail: log}
}

// An EnvironmentError keeps a check from starting, and is reported as its failure.
type EnvironmentError struct{ Message string }

func (e *EnvironmentError) Error() string { return e.Message }
