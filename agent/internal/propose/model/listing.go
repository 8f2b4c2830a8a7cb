package model

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// listings returns the fenced code of a reply, each with the line before it as its path.
func listings(all []string) (found []Block) {
	var open *Block
	before := ""
	for _, line := range all {
		switch {
		case fence.MatchString(line) && open == nil:
			open = &Block{Path: cleanPath(before)}
		case fence.MatchString(line):
			found, open, before = append(found, *open), nil, ""
		case open != nil:
			open.Replace = append(open.Replace, line)
		case strings.TrimSpace(line) != "":
			before = line
		}
	}
	return found
}

// Rewrites turns listings into blocks. Small models ignore the block format, and
// answer as the source was shown to them: with a file, or a function, in a fence.
// Only whole definitions that a file of the request already has are taken, so an
// example or a fragment changes nothing. Of two versions of one, the later counts.
func (s Source) Rewrites(r Reply, problems []problem.Problem) (blocks []Block) {
	shown := s.shown(problems)
	for _, listing := range r.Listings {
		files := shown
		if name := s.relative(listing.Path); slices.Contains(shown, name) {
			files = []string{name}
		}
		for _, file := range files {
			// A model that copies a test along has not set out to change it.
			if s.Guard.Toolchains.IsTestIn(s.Guard.Tree.Snapshot, file) && len(files) > 1 {
				continue
			}
			for _, b := range s.rewrites(file, listing.Replace) {
				blocks = append(slices.DeleteFunc(blocks, func(o Block) bool { return o.Path == b.Path && slices.Equal(o.Search, b.Search) }), b)
			}
		}
	}
	return slices.DeleteFunc(blocks, func(b Block) bool { return slices.Equal(b.Search, b.Replace) })
}

func (s Source) rewrites(file string, listing []string) (blocks []Block) {
	text, _ := s.read(file)
	language, old := s.Guard.Toolchains.Language(file), view(text, s.Secrets.Known())
	had, written := language.Definitions(text), language.Definitions(strings.Join(listing, "\n"))
	named := func(all []toolchain.Definition, name string) []toolchain.Definition {
		return slices.DeleteFunc(slices.Clone(all), func(d toolchain.Definition) bool { return d.Name != name })
	}
	// With the same first line and every definition, it is the whole file, imports included.
	lacks := func(d toolchain.Definition) bool { return len(named(written, d.Name)) == 0 }
	if listing := trimBlank(listing); len(had) > 0 && len(listing) > 0 && listing[0] == old[0] && !slices.ContainsFunc(had, lacks) && had[len(had)-1].Last >= len(trimBlank(old)) {
		return []Block{{Path: file, Search: trimBlank(old), Replace: listing}}
	}
	end := 0
	for _, d := range written {
		if same := named(had, d.Name); len(same) == 1 && d.First > end {
			blocks, end = append(blocks, Block{Path: file, Search: old[same[0].First-1 : same[0].Last], Replace: listing[d.First-1 : d.Last]}), d.Last
		}
	}
	return blocks
}
