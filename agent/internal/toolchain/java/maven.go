package java

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// maven is how a project is built: with mvn, or with its own wrapper.
type maven struct{ program string }

// english is for the JVM that holds the compiler. It may have its language from an option, or from macOS or Windows.
const english = "-Duser.language=en"

// allErrors also keeps the wording that javac has inside Maven, by which a problem is known in the next check.
var allErrors = fmt.Sprintf(" -Xmaxerrs %d -XDdiags.formatterOptions=-simpleNames,-where,-disambiguateTvars",
	check.MaxProblems)

func (m maven) compile(ctx context.Context, s *check.Session) (check.Findings, error) {
	r := reader{session: s}
	err := m.run(ctx, &r, nil, "test-compile")
	// Only a javac in a process of its own can be asked for more, which would slow every green check.
	if err == nil && r.found.Cut {
		all := reader{session: s}
		env := []string{"JDK_JAVAC_OPTIONS=" + strings.TrimSpace(os.Getenv("JDK_JAVAC_OPTIONS")+allErrors)}
		failure := m.run(ctx, &all, env, "-Dmaven.compiler.fork=true", "test-compile")
		if failure == nil && len(all.found.Problems) > len(r.found.Problems) {
			r = all
		}
	}
	r.found.RecordCompiled(problem.Build, r.units, problem.Passed)
	r.explain()
	return r.found, err
}

func (m maven) run(ctx context.Context, r *reader, env []string, args ...string) error {
	s := r.session
	if err := dropStaleClasses(s); err != nil {
		return err
	}
	args = slices.Concat([]string{m.program, "--batch-mode", "--fail-at-end", "-Dstyle.color=never"}, s.Check.Settings.Flags, args)
	env = append(env, "MAVEN_OPTS="+os.Getenv("MAVEN_OPTS")+" "+english)
	exit, err := s.Exec(ctx, check.Cmd{Args: args, Env: env, Lines: r.read})
	r.flush()
	r.found.Conclude(s.Check.Stage, exit)
	return err
}

var (
	goalStart = regexp.MustCompile(`^\[INFO\] --- \S+:(\S+) \(.*\) @ (\S+) ---`)
	// With a compiler in a process of its own, "error: " comes before the message, and columns are characters from 0.
	located  = regexp.MustCompile(`^\[(ERROR|WARNING)\] (.+\.java):\[(\d+)(?:,(\d+))?\] (error: )?(.*)`)
	unparsed = regexp.MustCompile(`^(\S+(,? (or )?\S+){0,5} expected$|illegal (start of|character|escape)|reached end of file|unclosed |not a statement|'\w+' without '|orphaned |invalid method declaration|malformed |empty character literal)`)
	expected = regexp.MustCompile(`^'([;)\]])' expected$`)
)

// A reader reads Maven's log. A unit is the main or the test code of one module, which javac compiles as a whole.
type reader struct {
	session *check.Session
	found   check.Findings
	units   []string
	unit    string
	// open is the message that later lines may add to.
	open     *problem.Problem
	warnings []problem.Problem
	// summary is set once Maven has begun to repeat the errors.
	summary bool
}

func (r *reader) read(line string) {
	line = lines.Clip(line, 4000)
	if r.open != nil && lines.Indent(line) != "" && len(r.open.Message) < 2000 {
		// Problems are told apart by their first lines, and this one would not say which symbol.
		if symbol, ok := strings.CutPrefix(strings.TrimSpace(line), "symbol:"); ok {
			r.open.Message += ": " + strings.TrimSpace(symbol)
		} else {
			r.open.Message += "\n" + line
		}
		return
	}
	r.flush()
	r.summary = r.summary || line == "[INFO] BUILD FAILURE" && len(r.found.Problems) > 0
	// Maven does not pass on that javac stopped at its limit.
	r.found.Cut = r.found.Cut || strings.HasPrefix(line, "[INFO] 100 errors")
	if m := goalStart.FindStringSubmatch(line); m != nil {
		if r.unit, r.warnings = m[2]+" "+m[1], nil; m[1] == "compile" || m[1] == "testCompile" {
			r.units = append(r.units, r.unit)
		}
	} else if strings.Contains(line, "warnings found and -Werror specified") {
		for _, p := range r.warnings {
			r.found.AddOnce(p)
		}
		r.warnings = nil
	} else if m := located.FindStringSubmatch(line); m != nil && !r.summary {
		r.begin(m)
	}
}

func (r *reader) begin(m []string) {
	p := problem.Problem{Unit: r.unit, Stage: problem.Build, Code: "compile", Message: r.session.ToUserPaths(m[6])}
	if m[1] == "WARNING" {
		p.Severity = problem.Warning
	}
	r.open = &p
	file, ok := r.session.Resolve(m[2])
	if !ok {
		p.Message = r.session.ToUserPaths(m[2]) + ":" + m[3] + ": " + p.Message
		return
	}
	text := r.session.Text(file)
	line, _ := strconv.Atoi(m[3])
	column, _ := strconv.Atoi(m[4])
	p.Path = file
	unit := lines.TabStops
	if m[5] != "" && m[4] != "" {
		unit, column = lines.UTF16, column+1
	}
	p.SetSpan(text, unit, line, column, 0, 0)
	// javac points at the dot before a member that it cannot find.
	if strings.HasPrefix(text[p.Start:], ".") {
		p.SetPosition(text, p.Line, p.Column+1)
	}
	if unparsed.MatchString(p.Message) {
		p.Stage, p.Code = problem.Syntax, "syntax"
	}
	if mark := expected.FindStringSubmatch(p.Message); mark != nil && column > 0 {
		at := lines.Offset(text, line, column, unit)
		p.Fixes = []problem.Fix{{Title: "insert the missing " + mark[1], Edits: map[string][]patch.Edit{file: {{Start: at, End: at, New: mark[1]}}}}}
	}
}

func (r *reader) flush() {
	switch {
	case r.open == nil, r.open.Severity == problem.Warning && len(r.warnings) >= check.MaxProblems:
	case r.open.Severity == problem.Warning:
		r.warnings = append(r.warnings, *r.open)
	default:
		r.found.AddOnce(*r.open)
	}
	r.open = nil
}

var (
	brokenPOM         = regexp.MustCompile(`Non-parseable POM (.+?pom\.xml): (.*) @ (?:.*, )?line (\d+), column \d+`)
	missingJDK        = regexp.MustCompile(`JAVA_HOME.* not (defined|set)|No compiler is provided|release version \d+ not supported|invalid (target|source) release|(Source|Target) option \d+ is no longer supported|UnsupportedClassVersionError|Cannot find matching toolchain`)
	missingDependency = regexp.MustCompile(`Could not (resolve dependencies|transfer artifact|find artifact|create local repository)|could not be resolved|Non-resolvable (parent|import) POM|in offline mode`)
)

// explain accounts for a failure that neither the compiler nor a test has.
func (r *reader) explain() {
	f := &r.found
	if !f.Failed || len(f.Problems) > 0 {
		return
	}
	if m := brokenPOM.FindStringSubmatch(f.Log); m != nil {
		if file, ok := r.session.Resolve(m[1]); ok {
			line, _ := strconv.Atoi(m[3])
			p := problem.Problem{Path: file, Stage: problem.Syntax, Code: "syntax", Message: m[2]}
			p.SetPosition(r.session.Text(file), line, 0)
			f.Add(p)
			return
		}
	}
	_ = f.Lacking(problem.MissingTool, missingJDK, "point JAVA_HOME at the JDK that the project needs") ||
		f.Lacking(problem.MissingDependency, missingDependency,
			"make the dependency available, so that `mvn test` works")
}
