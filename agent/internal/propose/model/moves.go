package model

import (
	"fmt"
	"strings"

	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/symbols"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// ends returns the two sides of a move.
func (e *editor) ends(order string) (from, to string) {
	from, to, _ = strings.Cut(order, "->")
	return e.relative(strings.TrimSpace(from)), e.relative(strings.TrimSpace(to))
}

// move takes a file to a new path, or a declaration to the end of another file.
func (e *editor) move(order string) error {
	from, to := e.ends(order)
	if to == "" {
		return fmt.Errorf("the move %q does not say where to; write it as from -> to", lines.Clip(order, 200))
	}
	target, exists, err := e.now(to)
	if err != nil {
		return err
	}
	source, text, err := e.take(from)
	switch file, _ := e.Guard.Tree.Stat(from); {
	case err != nil:
		return err
	case source.Path == to:
		return fmt.Errorf("%s is in %s already", from, to)
	case source.Deleted && exists:
		return fmt.Errorf("%s cannot move to %s, which exists", from, to)
	case source.Deleted && file.Mode&0o155 != 0o044:
		return fmt.Errorf("%s cannot move, since it is executable or private, and a new file is neither", from)
	case !source.Deleted && target != "":
		eol := lines.EndAt(target, len(target))
		text = strings.TrimSuffix(target, eol) + lines.WithEnd("\n\n"+strings.TrimRight(text, "\r\n")+"\n", eol)
	}
	e.add(source, patch.Change{Path: to, Before: target, After: text, Created: !exists})
	return nil
}

func (e *editor) delete(order string) error {
	change, _, err := e.take(e.relative(strings.TrimSpace(order)))
	if err == nil {
		e.add(change)
	}
	return err
}

// take returns the change that takes away a file, or a declaration such as "cart.go#Cart.Total", and the text of that.
func (e *editor) take(what string) (_ patch.Change, taken string, _ error) {
	file, name, _ := strings.Cut(what, "#")
	if e.Guard.Tree.Has(what) {
		file, name = what, ""
	}
	text, exists, err := e.now(file)
	switch {
	case err != nil:
		return patch.Change{}, "", err
	case !exists:
		return patch.Change{}, "", fmt.Errorf("there is no file %s", lines.Clip(file, 200))
	case name == "":
		return patch.Change{Path: file, Before: text, Deleted: true}, text, nil
	}
	start, end, err := e.extent(file, text, name)
	if err != nil {
		return patch.Change{}, "", err
	}
	// One of the blank lines round it goes too.
	above, below := text[:start], text[end:]
	for _, eol := range []string{"\n", "\r\n"} {
		if strings.HasSuffix(above, eol+eol) && (below == "" || strings.HasPrefix(below, eol)) {
			above = strings.TrimSuffix(above, eol)
		}
	}
	return patch.Change{Path: file, Before: text, After: above + below}, text[start:end], nil
}

// extent returns the whole lines of the one declaration with a name, and of the comment above it.
func (e *editor) extent(file, text, name string) (start, end int, _ error) {
	var found []*symbols.Declaration
	language, starts := e.language(file), map[int]int{}
	for _, d := range symbols.Declared(language, file, text) {
		if starts[d.Start]++; d.FullName() == name {
			found = append([]*symbols.Declaration{d}, found...)
		} else if d.Name == name {
			found = append(found, d)
		}
	}
	if len(found) == 0 {
		return 0, 0, fmt.Errorf("%s declares no %s outside a function", file, lines.Clip(name, 100))
	} else if len(found) > 1 && (found[0].FullName() != name || found[1].FullName() == name) {
		return 0, 0, fmt.Errorf("%s declares %s %d times; name its owner too, or use a block", file, name, len(found))
	}
	s := rewrite.NewSource(file, text, language.Syntax)
	first, after := s.Index(found[0].Start), s.Index(found[0].End)
	if s.Is(after, ",", ";") {
		after++
	}
	if !s.StartsLine(first) || !s.StartsLine(after) || starts[found[0].Start] > 1 {
		return 0, 0, fmt.Errorf("in %s, %s shares its line with other code; use a block", file, name)
	}
	return s.CommentsAbove(first), s.LineEnd(after - 1), nil
}
