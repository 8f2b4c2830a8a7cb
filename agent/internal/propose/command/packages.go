package command

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/conflict"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// Packages proposes what the package manager writes in the manifests and lock files. It is for a user who allows that.
type Packages struct {
	Runner
	Toolchains toolchain.Set
	Checks     []check.Check
}

// Propose implements propose.Proposer.
func (p Packages) Propose(ctx context.Context, in propose.Input) (choices []propose.Choice, _ error) {
	for _, need := range p.Toolchains.Needs(in.Tree, p.Checks, in.Problems) {
		manager := need.Toolchain.Manager
		cure := manager.Cure(in.Tree, need)
		if cure == nil {
			continue
		}
		start, concerns := ourSide(in.Tree, need.Conflicted)
		j := job{Check: check.Check{Name: cure.Line, Dir: cure.Dir, Timeout: managerTime}, run: cure.Run}
		written, failure, err := p.changes(ctx, in.Tree.Then(start), j)
		if err != nil {
			return nil, err
		}
		if failure != nil {
			p.Warn(fmt.Sprintf("%s failed in the private copy: %v", cure, failure))
			continue
		}
		written = start.Then(slices.DeleteFunc(written, func(c patch.Change) bool {
			name := path.Base(c.Path)
			return !slices.Contains(manager.Manifests, name) && (c.Created || !slices.Contains(manager.Locks, name))
		}))
		if len(written) > 0 {
			p.Made.Add(written, true, concerns)
			choices = append(choices, propose.Choice{candidate(title(cure, need), written, need.Problems)})
			// The next folder may share this one's lock file, so it waits for the state after this step.
			if manager.Locks != nil {
				break
			}
		}
	}
	return choices, nil
}

func title(cure *toolchain.Command, need toolchain.Need) string {
	if need.Packages != nil {
		return "add " + strings.Join(need.Packages, ", ")
	}
	return "run " + cure.Line
}

// ourSide returns the patch that takes our side of each conflict in some lock files.
func ourSide(tree *shadow.Tree, locks []string) (_ patch.Patch, concerns []policy.Concern) {
	var changes []patch.Change
	for _, lock := range locks {
		text, _ := tree.Read(lock)
		changes = append(changes, patch.Change{Path: lock, Before: text, After: conflict.Ours(text)})
		concerns = append(concerns, policy.Relocks.Says(
			"%s was made anew from our side of its conflicts, so versions that the other side had locked may differ.",
			lock))
	}
	return patch.Of(changes...), concerns
}
