package annotate

import (
	"fmt"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// With these, no text can end its command or start another.
var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
)

// GitHub returns a report as workflow commands of GitHub Actions, one to a line.
func (p Project) GitHub(report *problem.Report) string {
	var out strings.Builder
	for _, f := range p.findings(report) {
		fmt.Fprintf(&out, "::%s ", f.level)
		if f.path != "" {
			fmt.Fprintf(&out, "file=%s,", escapeProperty(f.path))
		}
		r := f.region
		if r.StartLine > 0 {
			fmt.Fprintf(&out, "line=%d,endLine=%d,", r.StartLine, r.EndLine)
		}
		// GitHub takes columns only within one line.
		if r.StartColumn > 0 && r.EndLine == r.StartLine {
			fmt.Fprintf(&out, "col=%d,endColumn=%d,", r.StartColumn, max(r.EndColumn, r.StartColumn))
		}
		title := strings.TrimSpace(lines.Plain(f.check + " " + f.code))
		fmt.Fprintf(&out, "title=%s::%s\n", escapeProperty(title), escapeData(f.message))
	}
	for _, warning := range report.Warnings {
		fmt.Fprintf(&out, "::notice title=selfrepair::%s\n", escapeData(lines.Plain(warning)))
	}
	return out.String()
}
