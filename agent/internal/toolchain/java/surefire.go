package java

import (
	"context"
	"path"
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/problem"
)

func (m maven) test(ctx context.Context, s *check.Session) (check.Findings, error) {
	var reports []func() []string
	for _, dir := range moduleFolders(s) {
		dir = strings.TrimPrefix(dir+"/", s.Check.Dir+"/")
		reports = append(reports, s.RemoveReports(path.Join(dir, "target/surefire-reports/TEST-*.xml")))
	}
	r := newMavenReader(s)
	r.found.Tests = &problem.TestCounts{}
	if err := m.run(ctx, r, nil, append(selection(s.Scope.Tests, s.Check.Name), "test")...); err != nil {
		return r.found, err
	}
	for _, made := range reports {
		for _, file := range made() {
			addReport(s, &r.found, file)
		}
	}
	r.explain()
	return r.found, nil
}

var (
	method = regexp.MustCompile(`^([\w$]+)(?:$|[(\[{])`)
	class  = regexp.MustCompile(`^[\w.$]+$`)
)

// selection returns the flags that run only some tests, or none if Surefire could not find them by their names.
func selection(tests []problem.Unit, checkName string) []string {
	var patterns []string
	for _, unit := range tests {
		if unit.Check != checkName {
			continue
		}
		if !class.MatchString(unit.Name) {
			return nil
		}
		pattern := unit.Name
		if m := method.FindStringSubmatch(unit.Test); m != nil {
			pattern += "#" + m[1] + "*"
		}
		patterns = append(patterns, pattern)
	}
	if patterns == nil {
		return nil
	}
	// Most modules have none of them.
	return []string{"-Dtest=" + strings.Join(patterns, ","), "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"}
}
