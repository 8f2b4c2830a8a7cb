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
	var known strings.Builder
	for _, p := range report.Problems {
		if message := strings.TrimSpace(lines.First(p.Message)); strings.Contains(log, message) && (p.Path == "" || len(message) > 20 || strings.Contains(log, p.Path)) ||
			p.Path != "" && mentions(log, p) || p.Path == "" && sharesError(all, p.Detail) {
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
			!slices.ContainsFunc(open, func(p problem.Problem) bool { return mentions(entry, p) }) {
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

func mentions(text string, p problem.Problem) bool {
	return slices.ContainsFunc(place.FindAllStringSubmatch(text, 1000), func(m []string) bool {
		line, _ := strconv.Atoi(m[2])
		return line == p.Line && names(m[1], p.Path)
	})
}

func pointsInto(text string, sources []string) bool {
	return slices.ContainsFunc(place.FindAllStringSubmatch(text, 10), func(m []string) bool {
		return slices.ContainsFunc(sources, func(file string) bool { return names(m[1], file) })
	})
}

func sharesError(log []string, output string) bool {
	return slices.ContainsFunc(log, func(line string) bool {
		return len(line) > 20 && check.Alarming.MatchString(line) && strings.Contains(output, strings.TrimSpace(line))
	})
}
