package model

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/secret"
)

// DraftInstructions is the fixed part of a request for new code.
const DraftInstructions = `You write new code from a requirement. It is compiled and run in a copy of the project before anybody sees it.

Write each named file whole, with no placeholders. Use the standard library and what the project already has: nothing is installed. Follow the project's style. Do not suppress any check. Where no test covers a program, it is run with no arguments and no input, and must succeed or print its usage.

If you must see more source first, reply only {"read": "path:line"} or {"search": "text"}. If the requirement is too unclear to meet, reply only {"decline": "why"}.

Otherwise reply with one line of JSON and then one block for each file, with nothing under SEARCH.

{"summary": "what the edit does, in a few words"}

path/of/file
<<<<<<< SEARCH
=======
the whole file
>>>>>>> REPLACE`

// DraftRequest writes the user's turn of a request for new files.
// It also returns what that shows of the source.
func (b Brief) DraftRequest(files []string) (string, *pages) {
	head := b.goal() + "Write these files: " + strings.Join(files, ", ") + "\n\n"
	tail := "Reply with a summary and the files."
	p := newPages(b.Source, max(min(b.Room, 2*smallRequest)-cost(DraftInstructions)-cost(head+tail), 2500))
	return b.requirement() + b.redact(head+b.surroundings(files, p)+b.history()+tail), p
}

// surroundings shows what new files must fit in with: what they replace, the manifests, their tests and their neighbours.
func (b Brief) surroundings(files []string, p *pages) string {
	g, all := b.Source.Guard, b.Source.listed()
	if len(all) == 0 {
		return "The project is empty.\n\n"
	}
	list := "The project's files: " + lines.Clip(strings.Join(all, " "), 1000) + "\n\n"
	p.spent += cost(list)
	for _, near := range []func(file, drafted string) bool{
		func(file, drafted string) bool { return file == drafted || strings.Contains(b.Requirement, file) },
		func(file, drafted string) bool {
			return g.Toolchains.IsManifest(file) && (path.Dir(file) == "." || strings.HasPrefix(drafted, path.Dir(file)+"/"))
		},
		func(file, drafted string) bool {
			return g.Toolchains.IsTest(file) && strings.Contains(path.Base(file), strings.TrimSuffix(path.Base(drafted), path.Ext(drafted)))
		},
		func(file, drafted string) bool {
			return path.Dir(file) == path.Dir(drafted) && path.Ext(file) == path.Ext(drafted)
		},
	} {
		shown := 0
		for _, file := range all {
			if shown < 10 && slices.ContainsFunc(files, func(drafted string) bool { return near(file, drafted) }) {
				p.extend(span{file, 1, 2 * radius})
				shown++
			}
		}
	}
	return list + p.flush() + "\n"
}

// Draft turns a reply into the named files, and any new tests that came with
// them. An error is worded for the model.
func (r Reply) Draft(s Source, files []string) (patch.Patch, error) {
	if err := r.fault(); err != nil {
		return nil, err
	}
	blocks, tree := append(slices.Clip(r.Blocks), r.Listings...), s.Guard.Tree
	texts := map[string]string{}
	for i, b := range blocks {
		name := s.relative(b.Path)
		// The path may be missing or lack its folder, and a listing may be only an example of use.
		if at := slices.IndexFunc(files, func(file string) bool { return file == name || path.Base(file) == name }); at >= 0 && !slices.Contains(files, name) {
			name = files[at]
		} else if len(files) == 1 && i == 0 && !pathLike.MatchString(name) {
			name = files[0]
		}
		switch {
		case slices.Contains(files, name), pathLike.MatchString(name) && s.Guard.Toolchains.IsTest(name) && !tree.Has(name):
		case len(r.Blocks) == 0:
			continue
		default:
			return nil, fmt.Errorf("%q is not one of the files to write, which are %s", lines.Clip(b.Path, 100), strings.Join(files, ", "))
		}
		text := strings.Join(b.Replace, "\n") + "\n"
		if len(trimBlank(b.Search)) > 0 {
			return nil, fmt.Errorf("%s: leave SEARCH empty, and write the whole file under =======", name)
		} else if line := b.stray(name, ""); line != "" {
			return nil, fmt.Errorf("%s: %q would land in the source; write out every line, with no placeholder or marker", name, line)
		} else if strings.Contains(text, secret.Mark) {
			return nil, errRedacted
		}
		texts[name] = text
	}
	var changes []patch.Change
	for name, text := range texts {
		before, exists := tree.Read(name)
		if strings.Contains(before, "\r\n") {
			text = lines.WithEnd(text, "\r\n")
		}
		changes = append(changes, patch.Change{Path: name, Before: before, After: text, Created: !exists})
	}
	for _, file := range files {
		if text, ok := texts[file]; !ok || strings.TrimSpace(text) == "" && path.Base(file) != "__init__.py" {
			return nil, errors.New("the reply did not write " + file + "; give each file a block of its own, with its path on the line before")
		}
	}
	return patch.Of(changes...), nil
}
