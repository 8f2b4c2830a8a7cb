// Package annotate puts a report in the forms that CI services show beside the code.
package annotate

import (
	"cmp"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"selfrepair/internal/ignore"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/safefile"
)

// A Project is where a report comes from: its folder, and the file that stands for it as a whole. Both are absolute.
type Project struct{ Root, Manifest string }

// A finding is a problem as the services want it: its path starts at the repository, and its columns count UTF-16 units.
type finding struct {
	path           string
	region         region
	level, message string
	check, code    string
}

type region struct {
	StartLine   int `json:"startLine,omitempty"`
	StartColumn int `json:"startColumn,omitempty"`
	EndLine     int `json:"endLine,omitempty"`
	EndColumn   int `json:"endColumn,omitempty"`
}

// maxDetail bounds the output that is shown for a problem with no place.
const maxDetail = 2000

func (p Project) top() string {
	if top, ok := ignore.Repository(p.Root); ok {
		return top
	}
	return p.Root
}

func fromTop(top, file string) string {
	rel, _ := filepath.Rel(top, file)
	return filepath.ToSlash(rel)
}

func (p Project) findings(report *problem.Report) (all []finding) {
	top, texts := p.top(), map[string][]string{}
	for _, one := range report.Problems {
		f := finding{level: problem.Error, message: one.Message, check: one.Check, code: one.Code}
		if one.Severity == problem.Warning {
			f.level = problem.Warning
		}
		if one.Path != "" {
			file := filepath.Join(p.Root, one.Path)
			if _, read := texts[file]; !read {
				data, _ := safefile.Read(file) // without its text, a problem has lines and no columns
				texts[file] = lines.Split(string(data))
			}
			f.path, f.region = fromTop(top, file), regionOf(one, texts[file])
		} else if strings.Count(one.Detail, "\n") > 1 {
			f.message = lines.First(one.Message) + "\n" + lines.Clip(one.Detail, maxDetail)
		}
		f.message = cmp.Or(strings.TrimSpace(lines.Plain(f.message)), one.Check+" failed")
		all = append(all, f)
	}
	return all
}

func regionOf(p problem.Problem, text []string) region {
	if p.Line < 1 {
		return region{}
	}
	r := region{StartLine: p.Line, StartColumn: column(text, p.Line, p.Column), EndLine: max(p.Line, p.EndLine)}
	if end := column(text, p.EndLine, p.EndColumn); r.StartColumn > 0 && (r.EndLine > r.StartLine || end > r.StartColumn) {
		r.EndColumn = end
	}
	return r
}

// column converts one that counts bytes. It is 0 where that cannot be done.
func column(text []string, line, bytes int) int {
	if line < 1 || line > len(text) || bytes < 1 || bytes-1 > len(text[line-1]) {
		return 0
	}
	before := strings.TrimPrefix(text[line-1][:bytes-1], lines.BOM)
	return len(utf16.Encode([]rune(before))) + 1
}
