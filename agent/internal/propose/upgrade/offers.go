package upgrade

import (
	"cmp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/spell"
)

// members returns what an owner declares, or with "" the package itself.
func (v *version) members(owner string) []*symbols.Declaration {
	all := slices.DeleteFunc(slices.Clone(v.declared), func(d *symbols.Declaration) bool {
		return lastName(d.Owner) != owner
	})
	marked := slices.DeleteFunc(slices.Clone(all), func(d *symbols.Declaration) bool {
		return !slices.Contains(d.Signature, "export") && !slices.Contains(d.Signature, "pub")
	})
	if len(marked) > 0 && owner == "" {
		return marked
	}
	return all
}

// offer lists the names that an owner has now: first those like one that is gone, then those that are new.
func (j *job) offer(l *library, owner, gone string) string {
	all, old := l.now().members(owner), map[string]bool{}
	for _, d := range l.was().members(owner) {
		old[d.Name] = true
	}
	fresh := slices.DeleteFunc(slices.Clone(all), func(d *symbols.Declaration) bool { return old[d.Name] })
	var out strings.Builder
	listed := map[string]bool{}
	for _, d := range slices.Concat(j.likest(all, gone), fresh, all) {
		if listed[d.Name] || !j.exported(d.Name) {
			continue
		} else if out.Len() > maxOffer {
			return out.String() + "…"
		}
		listed[d.Name] = true
		if out.WriteString(d.Name + " "); len(listed)%8 == 0 {
			out.WriteString("\n")
		}
	}
	return out.String()
}

// likest returns the few declarations whose names share most of their words with one.
func (j *job) likest(all []*symbols.Declaration, name string) []*symbols.Declaration {
	words := spell.Words(name)
	likeness := func(d *symbols.Declaration) int {
		own, shared := spell.Words(d.Name), 0
		for _, word := range own {
			if slices.ContainsFunc(words, func(other string) bool { return strings.EqualFold(word, other) }) {
				shared++
			}
		}
		return 200 * shared / max(len(own)+len(words), 1)
	}
	like := slices.DeleteFunc(slices.Clone(all), func(d *symbols.Declaration) bool {
		return likeness(d) <= 50 || !j.exported(d.Name)
	})
	slices.SortStableFunc(like, func(a, b *symbols.Declaration) int { return cmp.Compare(likeness(b), likeness(a)) })
	return like[:min(len(like), 2)]
}

// show returns a declaration under its comment. A function loses its body, and a long type its inner comments.
func (j *job) show(v *version, d *symbols.Declaration) string {
	text := v.code[d.Path][d.Start:d.End]
	if head, _, found := strings.Cut(text, "{\n"); found && d.Kind == toolchain.Function && !j.Syntax.Indented &&
		strings.Count(head, "(") == strings.Count(head, ")") && !strings.HasSuffix(head, ": ") {
		text = head + "{ … }"
	}
	if len(text) > maxDeclaration {
		for _, t := range slices.Backward(j.Syntax.Scan(lines.Clip(text, 10*maxDeclaration))) {
			if t.Kind == lex.Comment && t.End() <= len(text) {
				text = strings.TrimRight(text[:t.Start], " \t\n") + text[t.End():]
			}
		}
	}
	comment := v.comment(d)
	if len(comment) > maxDeclaration/2 {
		comment = lines.Clip(comment, maxDeclaration/2) + "\n"
	}
	return comment + lines.Clip(text, maxDeclaration)
}

// heir returns the type that now has the most members of one that is gone, if that is over half of them.
func (j *job) heir(l *library, gone *symbols.Declaration) *symbols.Declaration {
	had, shared, best := map[string]bool{}, map[string]int{}, ""
	for _, d := range l.was().members(gone.Name) {
		if j.exported(d.Name) {
			had[d.Name] = true
		}
	}
	for _, d := range l.now().declared {
		if owner := lastName(d.Owner); owner != "" && had[d.Name] {
			if shared[owner]++; shared[owner] > shared[best] {
				best = owner
			}
		}
	}
	if 2*shared[best] <= len(had) {
		return nil
	}
	return l.now().find("", best)
}
