package repair

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/guard"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// advice adds to a stop's own how the person can go on.
func (r *Run) advice(stop *run.Stop, res *run.Result) string {
	parts := []string{stop.Advice}
	if res.Sound() && stop.Reason == run.NoModel {
		parts = nil // the change is mended, and a model is not what is missing
	} else if stop.Reason == run.Ambiguous && !r.host.inEditor() {
		parts[0] += " Say what you want with: selfrepair runs resume " + r.Recorder.RunID() + ` --intent "…"`
	} else if stop.Outcome == run.GaveUp && stop.Reason != run.Changed && stop.Advice != "" {
		parts[0] += r.afterGivingUp(stop.Reason)
		if refusal := r.Recorder.Refusal(); refusal != "" {
			if r.host.inEditor() {
				refusal = strings.ReplaceAll(refusal, guard.FlagForTests, "")
			}
			parts = slices.Insert(parts, 0, "A patch was refused: "+strings.TrimSuffix(refusal, ".")+".")
		}
	}
	return strings.TrimSpace(strings.Join(append(parts, r.waysAround(res)...), " "))
}

func (r *Run) afterGivingUp(reason run.Reason) string {
	resume := "selfrepair runs resume " + r.Recorder.RunID()
	switch {
	case reason != run.NoModel && r.host.inEditor():
	case reason != run.NoModel && r.search.HasModel():
		return " To go on with a hint: " + resume + ` --intent "…"`
	case reason != run.NoModel:
		return " To go on: " + resume
	case r.Recorder.Task().NoModel:
		return ", and the model was not to be asked."
	case !r.search.HasModel() && r.host.inEditor():
		return ", and no model is set up (model.name)."
	case !r.search.HasModel():
		return ", and no model is set up. Name one with SELFREPAIR_MODEL, plus SELFREPAIR_API_KEY for a hosted model " +
			"or SELFREPAIR_BASE_URL for a local one, or under [model] in " + r.Project.Dirs().UserFile() +
			"; then try `selfrepair doctor`."
	}
	return ""
}

// waysAround names the flag or the setting that gets past what remains.
func (r *Run) waysAround(res *run.Result) (ways []string) {
	flags := !r.host.inEditor()
	old := slices.DeleteFunc(slices.Clone(res.Remaining), func(p problem.Problem) bool { return !p.Preexisting })
	if len(old) > 0 {
		text := fmt.Sprintf("Of the %d problems that remain, %d were there at %s.", len(res.Remaining), len(old), res.Baseline)
		if len(old) == len(res.Remaining) {
			text = fmt.Sprintf("All that remains was there at %s.", res.Baseline)
		}
		if i := slices.IndexFunc(old, func(p problem.Problem) bool { return p.Path != "" && !p.Category.Outside() }); i >= 0 && flags {
			text += fmt.Sprintf(" To have one fixed, name its file: --only %s.", old[i].Path)
		}
		ways = append(ways, text+" "+leaveOut(old[0], res, flags))
	}
	if i := slices.IndexFunc(res.Remaining, func(p problem.Problem) bool { return p.NotRun }); i >= 0 {
		ways = append(ways, res.Remaining[i].Check+" did not run. "+leaveOut(res.Remaining[i], res, flags))
	}
	widespread := slices.ContainsFunc(problem.ByCause(res.Remaining), func(sites []problem.Problem) bool { return len(sites) > 2 })
	if widespread && res.Baseline != nil && res.Baseline.Kind == run.BaselineNone && res.Outcome == run.GaveUp {
		ways = append(ways, "To make uses follow a declaration that you changed, it takes git or an earlier check that passed.")
	}
	// With no baseline, only the person knows whether the rest is old.
	if flags && ways == nil && res.Outcome == run.Partial && len(res.Remaining) > 0 && r.Recorder.Task().Goal.Everything() {
		first, paths := res.Remaining[0], res.Patch.Paths()
		if first.Path != "" && !slices.Contains(paths, first.Path) {
			ways = append(ways, fmt.Sprintf("To fix one file whatever else fails, name it: --only %s.", paths[0]))
		}
	}
	return ways
}

// leaveOut says how to do without the check that found a problem.
func leaveOut(p problem.Problem, res *run.Result, flags bool) string {
	var own, earlier problem.Stage
	for _, c := range res.Checks {
		if c.Name == p.Check {
			own = c.Stage
		}
	}
	for _, c := range res.Checks {
		if c.Stage.Rank() < own.Rank() {
			earlier = c.Stage
		}
	}
	way := fmt.Sprintf(`an [[adjust]] with name = %q and when = "never"`, p.Check)
	if earlier != "" && flags {
		way = "--stage " + string(earlier) + ", or " + way
	}
	return "To leave that check out, use " + way + "."
}
