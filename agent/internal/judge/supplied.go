package judge

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// SuppliedLog is the Check of the problem that stands for a log from elsewhere.
const SuppliedLog = "the supplied log"

// place matches "file:line" as compilers, stack traces and browsers write it.
var place = regexp.MustCompile(`([\w./\\@-]+\.[A-Za-z]\w*)(?:\?[^\s:]*)?(?:[:(]|"?,? line )(\d+)`)

var exception = regexp.MustCompile(`\b(Uncaught|Unhandled|\w+(Error|Exception):)`)

// MatchLog finds the problems of a report that a log from elsewhere is about.
// Whatever else the log says went wrong is one more problem, which no check can see.
func MatchLog(log string, report *problem.Report, sources []string) (open, unseen []problem.Problem) {
	if log = strings.TrimSpace(lines.Plain(log)); log == "" {
		return nil, nil
	}
	all := strings.Split(log, "\n")
	// The log is searched once, and not for each of what may be thousands of problems.
	mentioned := mentionsIn(log)
	alarms := slices.DeleteFunc(slices.Clone(all), func(line string) bool { return len(line) <= 20 || !check.Alarming.MatchString(line) })
	var known strings.Builder
	for _, p := range report.Problems {
		if message := strings.TrimSpace(lines.First(p.Message)); strings.Contains(log, message) && (p.Path == "" || len(message) > 20 || strings.Contains(log, p.Path)) ||
			p.Path != "" && mentioned(p) || p.Path == "" && sharesError(alarms, p.Detail) {
			open = append(open, p)
			known.WriteString(p.Message + "\n" + p.Detail + "\n")
		}
	}
	headline := ""
	for i, line := range all {
		if line = strings.TrimSpace(line); !check.Alarming.MatchString(line) {
			continue
		}
		// Beside errors that a check has too, only an exception or one that points into the project is another error, and not a wrapper's echo.
		entry := strings.Join(all[i:min(i+2, len(all))], "\n")
		if len(open) == 0 || !strings.Contains(known.String(), line) && (exception.MatchString(line) || pointsInto(entry, sources)) &&
			!slices.ContainsFunc(open, mentionsIn(entry)) {
			headline = line
			break
		}
	}
	if headline != "" || len(open) == 0 {
		unseen = []problem.Problem{{Check: SuppliedLog, Code: check.CodeLog, Severity: problem.Error, Message: lines.Clip(cmp.Or(headline, all[0]), 300), Detail: log + "\n"}}
	}
	return open, unseen
}

// names reports whether a file name from another machine, or a URL's path, is that of a project file.
func names(name, file string) bool {
	name = "/" + strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
	return strings.HasSuffix(name, "/"+file) || strings.HasSuffix("/"+file, name)
}

// mentionsIn returns a test of whether text names a problem's file and line.
func mentionsIn(text string) func(problem.Problem) bool {
	files := map[int][]string{}
	for _, m := range place.FindAllStringSubmatch(text, 1000) {
		line, _ := strconv.Atoi(m[2])
		files[line] = append(files[line], m[1])
	}
	return func(p problem.Problem) bool {
		return slices.ContainsFunc(files[p.Line], func(name string) bool { return names(name, p.Path) })
	}
}

func pointsInto(text string, sources []string) bool {
	return slices.ContainsFunc(place.FindAllStringSubmatch(text, 10), func(m []string) bool {
		return slices.ContainsFunc(sources, func(file string) bool { return names(m[1], file) })
	})
}

func sharesError(alarms []string, output string) bool {
	return slices.ContainsFunc(alarms, func(line string) bool { return strings.Contains(output, strings.TrimSpace(line)) })
}
