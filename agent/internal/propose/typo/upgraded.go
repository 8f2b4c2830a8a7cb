package typo

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

func (p Proposer) beforeUpgrade(t *toolchain.Toolchain, tree *shadow.Tree) *shadow.Tree {
	change := p.Change().Patch
	moved := func(u toolchain.Upgrade) bool { return u.Toolchain == t && !u.Now.Language }
	if !slices.ContainsFunc(p.Toolchains.Upgrades(change), moved) {
		return nil
	}
	return tree.Snapshot.With(change.Inverse())
}

// takenByUpgrade reports whether an unknown name was right until a dependency moved on.
// A name like it is then another thing.
func (j *job) takenByUpgrade(s *site) bool {
	if s.Problem.Category == problem.UnknownModule && s.Problem.Hidden {
		return true
	}
	if s.Name.Text == "" || j.beforeUpgrade() == nil {
		return false
	}
	was, _ := j.beforeUpgrade().Read(s.Path)
	line := strings.TrimSpace(lines.Text(s.Text, lines.Of(s.Text, s.Name.Start)))
	return strings.Contains(was, line) || s.Problem.Category != problem.UndefinedName &&
		slices.Contains(lex.Texts(j.language.Syntax.Code(was)), s.Name.Text)
}
