package java

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var (
	taskStart    = regexp.MustCompile(`^> Task (\S*:(\w+))( NO-SOURCE| SKIPPED)?`)
	compileTask  = regexp.MustCompile(`^compile\w*(Java|Kotlin|Groovy|Scala)`)
	javacMessage = regexp.MustCompile(`^(\S.*\.java):(\d+): (error|warning): (.*)`)
	// Before 1.8, Kotlin wrote "file: (line, column): message".
	kotlinMessage  = regexp.MustCompile(`^([ew]): (.+?\.kts?)(?::(\d+):(\d+):?|: \((\d+), (\d+)\):) (.*)`)
	kotlinUnparsed = regexp.MustCompile(`^(Syntax error|Expecting |Unexpected tokens)`)
	groovyMessage  = regexp.MustCompile(`^(\S.*\.groovy): (\d+): (.*)`)
	// driveInURL matches the slash that a URL has before a drive of Windows.
	driveInURL = regexp.MustCompile(`^/([A-Za-z]:/)`)
)

// A gradleReader reads Gradle's log. A unit is a task that compiles.
type gradleReader struct {
	messages
	// awaitsCaret is how many more lines may be javac's quotation of the source and its caret.
	awaitsCaret int
	// summary is set once Gradle has begun to repeat the errors.
	summary bool
}

func newGradleReader(s *check.Session) *gradleReader {
	return &gradleReader{messages: messages{session: s}}
}

func (r *gradleReader) read(line string) {
	line = lines.Clip(line, 4000)
	if r.awaitsCaret > 0 && !javacMessage.MatchString(line) {
		if r.awaitsCaret--; strings.TrimSpace(line) == "^" {
			r.point(strings.IndexByte(line, '^')+1, lines.UTF16)
			r.awaitsCaret = 0
		}
		return
	}
	if r.awaitsCaret = 0; r.continues(line) || r.failsOnWarnings(line) {
		return
	}
	r.summary = r.summary || strings.HasPrefix(line, "FAILURE: ") && len(r.found.Problems) > 0
	if m := taskStart.FindStringSubmatch(line); m != nil && m[1] != r.unit {
		r.unit, r.warnings = m[1], nil
		if compileTask.MatchString(m[2]) && m[3] == "" && !slices.Contains(r.units, r.unit) {
			r.units = append(r.units, r.unit)
		}
	} else if r.summary {
		return
	} else if m := javacMessage.FindStringSubmatch(line); m != nil {
		r.begin(m[1], number(m[2]), m[4], m[3] == "warning")
		r.awaitsCaret = 2
	} else if m := kotlinMessage.FindStringSubmatch(line); m != nil {
		r.begin(pathOf(m[2]), number(m[3]+m[5]), m[7], m[1] == "w")
		r.point(number(m[4]+m[6]), lines.UTF16)
		if kotlinUnparsed.MatchString(m[7]) {
			r.open.Stage, r.open.Code = problem.Syntax, "syntax"
		}
	} else if m := groovyMessage.FindStringSubmatch(line); m != nil {
		r.begin(m[1], number(m[2]), m[3], false)
		r.flush()
	}
}

// pathOf returns the file that Kotlin names by a path or a URL.
func pathOf(name string) string {
	if u, err := url.Parse(name); err == nil && u.Scheme == "file" {
		return driveInURL.ReplaceAllString(u.Path, "$1")
	}
	return name
}

var (
	unsuitableJDK = regexp.MustCompile(missingJDK.String() + `|JAVA_HOME is set to an invalid|Gradle requires JVM|` +
		`Unsupported class file major version|Cannot find a Java installation|No matching toolchains found|` +
		`No compatible toolchains found|does not provide the required capabilities|requires at least JVM`)
	notCached = regexp.MustCompile(`No cached (version|resource).* offline mode|Plugin \[id: .*, version: .*\] was not found|` +
		`Could not (find|resolve) [\w.-]+:[\w.-]+:`)
	noAndroidSDK = regexp.MustCompile(`SDK location not found`)
	// brokenScript matches where a script failed, and then why.
	brokenScript = regexp.MustCompile(`(?m)^(?:Build file|Settings file|Script) '(.+)' line: (\d+)\n+` +
		`\* What went wrong:\n((?:.+\n)+)`)
)

// explain accounts for a failure that neither a compiler nor a test has.
func (r *gradleReader) explain() {
	f := &r.found
	if !f.Failed || len(f.Problems) > 0 {
		return
	}
	if f.Lacking(problem.MissingTool, unsuitableJDK, "point JAVA_HOME at the JDK that the project needs") ||
		f.Lacking(problem.MissingTool, noAndroidSDK, "point ANDROID_HOME at the SDK") ||
		f.Lacking(problem.MissingTool, notCached, "checks download nothing, so run Gradle's `test` once yourself") {
		f.Units = nil // so that the check counts as not run
		return
	}
	for _, m := range brokenScript.FindAllStringSubmatch(f.Log, -1) {
		if file, ok := r.session.Resolve(m[1]); ok {
			p := problem.Problem{Path: file, Code: "gradle", Message: strings.Join(strings.Fields(m[3]), " ")}
			p.SetPosition(r.session.Text(file), number(m[2]), 0)
			f.AddOnce(p)
		}
	}
}
