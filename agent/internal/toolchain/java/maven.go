package java

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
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
	r := newMavenReader(s)
	err := m.run(ctx, r, nil, "test-compile")
	// Only a javac in a process of its own can be asked for more, which would slow every green check.
	if err == nil && r.found.Cut {
		all := newMavenReader(s)
		env := []string{"JDK_JAVAC_OPTIONS=" + strings.TrimSpace(os.Getenv("JDK_JAVAC_OPTIONS")+allErrors)}
		failure := m.run(ctx, all, env, "-Dmaven.compiler.fork=true", "test-compile")
		if failure == nil && len(all.found.Problems) > len(r.found.Problems) {
			r = all
		}
	}
	r.found.RecordCompiled(problem.Build, r.units, problem.Passed)
	r.explain()
	return r.found, err
}

func (m maven) run(ctx context.Context, r *mavenReader, env []string, args ...string) error {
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
	located = regexp.MustCompile(`^\[(ERROR|WARNING)\] (.+\.java):\[(\d+)(?:,(\d+))?\] (error: )?(.*)`)
)

// A mavenReader reads Maven's log.
type mavenReader struct {
	messages
	// summary is set once Maven has begun to repeat the errors.
	summary bool
}

func newMavenReader(s *check.Session) *mavenReader {
	return &mavenReader{messages: messages{session: s}}
}

func (r *mavenReader) read(line string) {
	line = lines.Clip(line, 4000)
	if r.continues(line) || r.failsOnWarnings(line) {
		return
	}
	r.summary = r.summary || line == "[INFO] BUILD FAILURE" && len(r.found.Problems) > 0
	// Maven does not pass on that javac stopped at its limit.
	r.found.Cut = r.found.Cut || strings.HasPrefix(line, "[INFO] 100 errors")
	if m := goalStart.FindStringSubmatch(line); m != nil {
		if r.unit, r.warnings = m[2]+" "+m[1], nil; m[1] == "compile" || m[1] == "testCompile" {
			r.units = append(r.units, r.unit)
		}
	} else if m := located.FindStringSubmatch(line); m != nil && !r.summary {
		r.begin(driveInURL.ReplaceAllString(m[2], "$1"), number(m[3]), m[6], m[1] == "WARNING")
		if m[5] != "" && m[4] != "" {
			r.point(number(m[4])+1, lines.UTF16)
		} else {
			r.point(number(m[4]), lines.TabStops)
		}
	}
}

var (
	brokenPOM         = regexp.MustCompile(`Non-parseable POM (.+?pom\.xml): (.*) @ (?:.*, )?line (\d+), column \d+`)
	missingJDK        = regexp.MustCompile(`JAVA_HOME.* not (defined|set)|No compiler is provided|release version \d+ not supported|invalid (target|source) release|(Source|Target) option \d+ is no longer supported|UnsupportedClassVersionError|Cannot find matching toolchain`)
	missingDependency = regexp.MustCompile(`Could not (resolve dependencies|transfer artifact|find artifact|create local repository)|could not be resolved|Non-resolvable (parent|import) POM|in offline mode`)
)

// explain accounts for a failure that neither the compiler nor a test has.
func (r *mavenReader) explain() {
	f := &r.found
	if !f.Failed || len(f.Problems) > 0 {
		return
	}
	if m := brokenPOM.FindStringSubmatch(f.Log); m != nil {
		if file, ok := r.session.Resolve(m[1]); ok {
			p := problem.Problem{Path: file, Stage: problem.Syntax, Code: "syntax", Message: m[2]}
			p.SetPosition(r.session.Text(file), number(m[3]), 0)
			f.Add(p)
			return
		}
	}
	_ = f.Lacking(problem.MissingTool, missingJDK, "point JAVA_HOME at the JDK that the project needs") ||
		f.Lacking(problem.MissingDependency, missingDependency,
			"make the dependency available, so that `mvn test` works")
}
