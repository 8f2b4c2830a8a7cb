package model

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/propose"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// studied is how many sites of a cause get all of their surroundings, and have their names looked up.
const studied = 3

// A cause is the problems that one thing explains, or else the uses of a declaration that no check has reported.
type cause struct {
	problems []problem.Problem
	uses     propose.Uses
	// sites are the places of either, and listed is how many of them the request has room for.
	sites  []problem.Place
	listed int
}

func causesOf(problems []problem.Problem, unreached []propose.Uses) (all []*cause) {
	byMessage := map[[2]string]*cause{}
	for _, group := range problem.ByCause(problems) {
		key := [2]string{group[0].Message, group[0].Test}
		if byMessage[key] == nil {
			byMessage[key] = &cause{}
			all = append(all, byMessage[key])
		}
		c := byMessage[key]
		for _, p := range group {
			if c.problems = append(c.problems, p); p.Path != "" {
				c.sites = append(c.sites, problem.Place{Path: p.Path, Line: p.Line})
			}
		}
	}
	for _, uses := range unreached {
		all = append(all, &cause{uses: uses, sites: uses.Places})
	}
	return all
}

func (c *cause) size() int { return max(len(c.problems), len(c.sites)) }

// heading says what is wrong. Redacting comes before cutting, after which the rest of a secret would not be recognised.
func (b Brief) heading(c *cause, longest int) string {
	if len(c.problems) == 0 {
		return "not reported yet, and found by name or type: " + count(len(c.sites), "use") + " of " + c.uses.Was
	}
	p := c.problems[0]
	text := fmt.Sprintf("%s (%s", lines.Clip(b.Source.scrub(p.Message), longest), p.Check)
	if p.Test != "" && !strings.Contains(p.Message, p.Test) {
		text += ", " + lines.Clip(b.Source.scrub(p.Test), 150)
	}
	if len(c.problems) == 1 && p.Path != "" {
		return p.Where() + ": " + text + ")"
	} else if len(c.problems) == 1 {
		return text + ")"
	}
	return text + ", " + count(len(c.problems), "site") + ")"
}

// list chooses the causes and the sites that there is room for, each with its line, and names them.
func (b Brief) list(causes []*cause, p *pages, logBudget int) (text string, listed []*cause) {
	var entries []string
	for i, c := range causes {
		entry := "- " + b.heading(c, 600/min(i+1, 2)) + "\n"
		if log := b.log(c, logBudget/(i+1)); i < studied {
			entry += log
		}
		if p.spent += cost(entry); p.spent > p.budget && i > 0 {
			p.spent -= cost(entry)
			break
		}
		entries, listed = append(entries, entry), append(listed, c)
		b.listSite(c, p)
	}
	for _, c := range listed {
		for b.listSite(c, p) {
		}
	}
	var out strings.Builder
	out.WriteString("Problems:\n")
	for i, c := range listed {
		out.WriteString(entries[i])
		if len(c.problems) != 1 {
			out.WriteString(placeList(c.sites[:c.listed]))
		} else if one := c.problems[0]; len(b.Source.line(problem.Place{Path: one.Path, Line: one.Line})) > longestLine {
			out.WriteString(b.partOfLine(one))
		}
		if more := len(c.sites) - c.listed; more > 0 {
			fmt.Fprintf(&out, "  (no room for %d more; they come later)\n", more)
		}
	}
	if rest := causes[len(listed):]; len(rest) > 0 {
		sites := 0
		for _, c := range rest {
			sites += c.size()
		}
		fmt.Fprintf(&out, "(no room for %s with %s; they come later)\n", count(len(rest), "more cause"), count(sites, "site"))
	}
	return out.String() + "\n", listed
}

// listSite adds the next site of a cause, and reports whether there was one, and room for it.
func (b Brief) listSite(c *cause, p *pages) bool {
	if c.listed == len(c.sites) {
		return false
	}
	at, price := c.sites[c.listed], len(", 1000")
	if c.listed == 0 || c.sites[c.listed-1].Path != at.Path {
		price += len(at.Path)
	}
	if p.spent += price; !p.add(at.Path, at.Line) {
		p.spent -= price
		return false
	}
	c.listed++
	return true
}

func placeList(places []problem.Place) string {
	var out strings.Builder
	places = slices.Compact(slices.Clone(places))
	for i, at := range places {
		if i == 0 || places[i-1].Path != at.Path {
			out.WriteString("  " + at.Path + ":")
		}
		if out.WriteString(strconv.Itoa(at.Line)); i+1 < len(places) && places[i+1].Path == at.Path {
			out.WriteString(", ")
		} else {
			out.WriteString("\n")
		}
	}
	return out.String()
}

// partOfLine shows the place of a problem in a line that is too long to be shown whole.
func (b Brief) partOfLine(p problem.Problem) string {
	text, _ := b.Source.read(p.Path)
	line := lines.Text(b.redact(text), p.Line)
	at := min(max(p.Column-1, 0), len(line))
	return "  in the line: " + strings.TrimSpace(line[max(at-100, 0):min(at+100, len(line))]) + "\n"
}

// log returns what a check printed about a cause, beyond its message.
func (b Brief) log(c *cause, budget int) string {
	if len(c.problems) == 0 || budget < 300 {
		return ""
	}
	p := c.problems[0]
	detail := strings.TrimSpace(p.Detail)
	if !strings.Contains(detail, "\n") || strings.HasSuffix(squeezed(detail), squeezed(p.Message)) &&
		strings.Count(detail, "\n") <= strings.Count(p.Message, "\n") {
		return ""
	}
	// Where no reader understood the output, it is all that there is to go by.
	if p.Path == "" {
		budget *= 3
	}
	// The project's own folder is noise in every frame of a trace.
	detail = strings.ReplaceAll(detail, b.Source.Guard.Tree.Root()+"/", "")
	return "```\n" + excerpt(b.Source.scrub(detail), budget) + "\n```\n"
}

// sitesOf returns the lines of each file that have a site, in order.
func sitesOf(problems []problem.Problem, unreached []propose.Uses) map[string][]int {
	sites := map[string][]int{}
	add := func(places ...problem.Place) {
		for _, at := range places {
			sites[at.Path] = append(sites[at.Path], at.Line)
		}
	}
	for _, p := range problems {
		add(problem.Place{Path: p.Path, Line: p.Line})
		add(p.Related...)
	}
	for _, uses := range unreached {
		add(uses.Places...)
	}
	delete(sites, "")
	for _, all := range sites {
		slices.SortFunc(all, cmp.Compare)
	}
	return sites
}
