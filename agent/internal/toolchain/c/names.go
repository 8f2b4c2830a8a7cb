package c

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/problem"
)

// hidden looks for a name in the standard headers, and in the system's that the project includes,
// as the preprocessor gives them with every feature turned on.
func hidden(ctx context.Context, project *rules.Project) func(*rules.Site) string {
	var declared map[string]string
	return func(site *rules.Site) string {
		if site.Problem.Category != problem.UndefinedName {
			return ""
		}
		if declared == nil {
			declared = systemNames(ctx, project)
		}
		if header := declared[site.Name.Text]; header != "" {
			return "<" + header + "> declares it, so it needs that header or a feature macro such as _GNU_SOURCE"
		}
		return ""
	}
}

// systemNames returns the header of each name. Without a compiler there are none.
func systemNames(ctx context.Context, project *rules.Project) map[string]string {
	wanted := slices.DeleteFunc(slices.Clone(standardHeaders), func(h string) bool { return path.Ext(h) != ".h" })
	for _, f := range project.Corpus().Files {
		for _, b := range project.Corpus().Bindings(f) {
			if strings.HasSuffix(b.Item, ".h>") && !slices.Contains(wanted, b.Module) {
				wanted = append(wanted, b.Module)
			}
		}
	}
	var source strings.Builder
	for _, header := range wanted {
		source.WriteString("#if __has_include(<" + header + ">)\n#include <" + header + ">\n#endif\n")
	}
	reader := headerReader{wanted: wanted, names: map[string]string{}}
	_ = project.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
		file := filepath.Join(s.Scratch("cc"), "headers.c")
		if err := os.WriteFile(file, []byte(source.String()), 0o600); err != nil {
			return err
		}
		_, err := s.Exec(ctx, check.Cmd{Args: []string{"cc", "-D_GNU_SOURCE", "-E", "-dD", file}, Stdout: reader.read})
		return err
	})
	return reader.names
}

var lineMarker = regexp.MustCompile(`^# \d+ "(.*)"`)

// A headerReader reads the preprocessor's output.
type headerReader struct {
	wanted []string
	names  map[string]string
	// header is the last one met that a program would include, and depth counts the brackets that are open.
	header string
	depth  int
}

func (r *headerReader) read(line string) {
	if m := lineMarker.FindStringSubmatch(line); m != nil {
		file := filepath.ToSlash(m[1])
		named := func(h string) bool { return strings.HasSuffix(file, "/"+h) && !strings.HasSuffix(file, "bits/"+h) }
		if i := slices.IndexFunc(r.wanted, named); i >= 0 {
			r.header = r.wanted[i]
		}
		return
	}
	tokens := language.Syntax.Code(line)
	if strings.HasPrefix(line, "#") {
		if len(tokens) > 2 && tokens[1].Text == "define" {
			r.add(tokens[2])
		}
		return
	}
	// What stands in brackets is a parameter or a field.
	for _, t := range tokens {
		if r.depth += lex.Nesting(t); r.depth == 0 {
			r.add(t)
		}
	}
}

func (r *headerReader) add(t lex.Token) {
	if t.Kind == lex.Name && r.names[t.Text] == "" {
		r.names[t.Text] = r.header
	}
}
