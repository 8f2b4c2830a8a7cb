package annotate

import (
	"net/url"
	"regexp"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

type object = map[string]any

// SARIF returns a report as a log of SARIF 2.1.0, to be encoded as JSON. version is the program's.
func (p Project) SARIF(report *problem.Report, version string) any {
	rules, results, notices := []object{}, []object{}, []object{}
	index, manifest := map[string]int{}, fromTop(p.top(), p.Manifest)
	for _, f := range p.findings(report) {
		id := strings.TrimSuffix(f.check+"/"+f.code, "/")
		if _, known := index[id]; !known {
			index[id], rules = len(rules), append(rules, object{"id": id})
		}
		// Code scanning refuses a result that has no place.
		if f.path == "" {
			f.path = manifest
		}
		f.region.StartLine = max(f.region.StartLine, 1)
		place := object{"artifactLocation": object{"uri": (&url.URL{Path: f.path}).String()}, "region": f.region}
		results = append(results, object{"ruleId": id, "ruleIndex": index[id], "level": f.level,
			"message": message(f.message), "locations": []object{{"physicalLocation": place}}})
	}
	for _, warning := range report.Warnings {
		notices = append(notices, object{"level": "warning", "message": message(lines.Plain(warning))})
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "selfrepair", "version": version, "rules": rules}},
			"invocations": []object{{"executionSuccessful": true, "toolExecutionNotifications": notices}},
			"columnKind":  "utf16CodeUnits",
			"results":     results,
		}},
	}
}

var placeholder = regexp.MustCompile(`\{\d+\}`)

// message escapes a text that would be read as having a link or a placeholder.
// Other brackets and braces stay, since many viewers would show their escapes.
func message(text string) object {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	if placeholder.MatchString(text) {
		text = strings.NewReplacer("{", "{{", "}", "}}").Replace(text)
	}
	return object{"text": text}
}
