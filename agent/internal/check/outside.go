package check

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var readOnly = regexp.MustCompile(`(?i)(:|\]|^) ?read-only file system|\bEROFS\b`)

// The patterns are the operating system's and the tools' own wordings, with
// their punctuation, so that a test which only talks about them does not match.
var causes = []struct {
	category problem.Category
	// Every match has one of the words, in lower case. They spare most lines the pattern, which is slow.
	words   []string
	pattern *regexp.Regexp
}{
	{problem.DiskFull, strings.Fields("space quota enospc"), regexp.MustCompile(
		`(?i)no space left on device|disk quota exceeded|\bENOSPC\b|not enough space on the disk`)},
	{problem.PortBusy, strings.Fields("addr"), regexp.MustCompile(
		`(?i)(:|\]|^) ?address already in use|\bEADDRINUSE\b|only one usage of each socket address`)},
	{problem.ConnectionRefused, strings.Fields("refused connect"), regexp.MustCompile(
		`(?i)(:|\]|^) ?connection refused|\bECONNREFUSED\b|actively refused it|failed to connect to \S+ port`)},
	{problem.NoNetwork, strings.Fields("host unreach name enotfound eai_again dial lookup"), regexp.MustCompile(
		`(?i): no such host|network is unreachable|(could not|couldn't) resolve host|name or service not known|` +
			`temporary failure in name resolution|\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH)\b|` +
			`dial tcp.*(i/o timeout|lookup )|module lookup disabled`)},
	{problem.ReadOnly, strings.Fields("read-only erofs"), readOnly},
	{problem.PermissionDenied, strings.Fields("denied permitted eacces eperm"), regexp.MustCompile(
		`(?i)(:|\]|^) ?(permission denied|operation not permitted|access is denied)|\b(EACCES|EPERM)\b`)},
	{problem.MissingTool, strings.Fields("found such recognized"), regexp.MustCompile(
		`(?i)command not found|^(/bin/|/usr/bin/)?(ba|da|z)?sh: .*: (not found|no such file or directory)|` +
			`executable file not found|is not recognized as an internal or external command|` +
			`^make.*: \S+: no such file or directory|^env: .*no such file or directory|C compiler .* not found`)},
	{problem.MissingDependency, strings.Fields("go.mod go.sum vendoring requires toolchain replacement lock"),
		regexp.MustCompile(
			`updates to go\.mod needed|missing go\.sum entry|inconsistent vendoring|requires go >= |` +
				`toolchain not available|replacement directory \S+ does not exist|` +
				`package-lock\.json.* are in sync|ERR_PNPM_OUTDATED_LOCKFILE|Your lockfile needs to be updated|` +
				`lockfile would have been modified|lock ?file .*--locked\x60? was (passed|provided)|` +
				`lockfile at .uv\.lock. needs to be updated`)},
}

var (
	// side finds the words that introduce what a test expected (the group) and what it got.
	side = regexp.MustCompile(`(?i)\b(?:(want(?:ed|s)?|expect(?:ed|ing|s)?|should)|got|but|received|actual)\b`)
	// compares finds the message of a failed assertion.
	compares = regexp.MustCompile(`(?i)\b(assert|want(ed)?\b|got\b|expect(ed)?\b)| [!=]==? `)
	// wantsText finds a test that compares wordings.
	wantsText = regexp.MustCompile(`(?i)\b(want(ed)?|expected):? "[^"]`)
)

// aboutCode reports whether the match at line[start:end] is only talked about:
// by a test that expected it, or by a compiler that quotes the source.
func aboutCode(p problem.Problem, line string, start, end int) bool {
	if sides := side.FindAllStringSubmatch(line[:start], -1); len(sides) > 0 && sides[len(sides)-1][1] != "" {
		return true
	}
	quoted := strings.Count(line[:start], `"`)%2 == 1
	if p.Stage == problem.Test || p.Path == "" && p.Code != "compile" {
		return quoted && wantsText.MatchString(line)
	}
	// In the source, a word such as EPERM is a name.
	return quoted && p.Code == "compile" || p.Path != "" && !strings.Contains(line[start:end], " ")
}

// ClassifyOutside gives a problem its category if what was printed shows a cause outside the source.
func ClassifyOutside(p *problem.Problem) {
	if p.Code == CodeEnvironment {
		MarkOutside(p, problem.Environment, "", p.Message)
		return
	}
	said := p.Message
	// A test that got as far as comparing values did not fail for what it logged on the way.
	if p.Test == "" || !compares.MatchString(strings.Replace(p.Message, p.Test, "", 1)) {
		said += "\n" + lines.Clip(p.Detail, 64<<10)
	}
	for line := range strings.Lines(said) {
		line = strings.TrimSpace(lines.Clip(line, 1000))
		if p.Test != "" {
			line = strings.Replace(line, p.Test, "the test", 1) // a case may be named for an error
		}
		lower := strings.ToLower(line)
		for _, cause := range causes {
			if !slices.ContainsFunc(cause.words, func(word string) bool { return strings.Contains(lower, word) }) {
				continue
			}
			if at := cause.pattern.FindStringIndex(line); at != nil && !aboutCode(*p, line, at[0], at[1]) {
				p.Facts = problem.Facts{Category: cause.category, Evidence: strings.Clone(lines.Clip(line, 300))}
				return
			}
		}
	}
}

var (
	// socketCall is how runtimes name the system call that failed.
	socketCall = regexp.MustCompile(`\b(connect|bind|lookup \S+): |\b(connect|listen|getaddrinfo) E|\(os error \d`)
	// fromSystem is any sign that an error came from the system, and is not just one of its kinds.
	fromSystem = regexp.MustCompile(socketCall.String() + `|\[(Errno|WinError) \d|\bE[A-Z]+: .*, \w+ '|` +
		`\b(open|mkdir|remove|rename|read|write|stat|chmod|exec|sh:) \S+: `)
	// hole is a part of a literal that is not printed as it stands.
	hole = regexp.MustCompile(`%[-+#\d.]*\w|\$?\{[^{}]*\}|\\\w|^b?r#*"`)
	// errorNames are those by which code raises the system's errors itself.
	errorNames = map[problem.Category][]string{
		problem.DiskFull:          {"ENOSPC", "StorageFull"},
		problem.PortBusy:          {"EADDRINUSE", "AddrInUse"},
		problem.ConnectionRefused: {"ECONNREFUSED", "ConnectionRefused"},
		problem.ReadOnly:          {"EROFS", "ReadOnlyFilesystem"},
		problem.PermissionDenied:  {"EACCES", "EPERM", "ErrPermission", "PermissionDenied"},
	}
)

// Author returns a test for the strings and names in source that could have printed a problem's evidence.
func Author(p problem.Problem) func(lex.Token) bool {
	said, wording := strings.ToLower(p.Evidence), ""
	for _, cause := range causes {
		if cause.category == p.Category {
			wording = strings.ToLower(strings.Trim(cause.pattern.FindString(p.Evidence), ":] "))
		}
	}
	call, raised := socketCall.FindString(p.Evidence), !fromSystem.MatchString(p.Evidence)
	wordsError := false
	return func(t lex.Token) bool {
		// With strerror(errno.NAME), code words an error just as the system does.
		if name := strings.Trim(t.Text, `"'`); t.Kind != lex.String || slices.Contains(errorNames[p.Category], name) {
			own := (raised || wordsError) && slices.Contains(errorNames[p.Category], name)
			wordsError = name == "strerror" || wordsError && slices.Contains([]string{"(", "errno", "."}, name)
			return own
		}
		if wording == "" || !strings.Contains(strings.ToLower(t.Text), wording) || !strings.Contains(t.Text, call) {
			return false
		}
		printed := strings.ToLower(hole.ReplaceAllString(t.Text, " "))
		words := strings.FieldsFunc(printed, func(r rune) bool { return !lex.IsName(r) })
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(said, word) })
	}
}

// RunsCode reports whether the check with a name may run the project's code, which can print anything.
func RunsCode(checks []Check, name string) bool {
	at := slices.IndexFunc(checks, func(c Check) bool { return c.Name == name })
	return at < 0 || checks[at].Stage == problem.Test || checks[at].Script || checks[at].Settings.Command != ""
}

// MarkOutside makes p a failure that no edit can cure. The symbol is what is missing, if
// that is known, and the message names the cure.
func MarkOutside(p *problem.Problem, category problem.Category, symbol, message string) {
	// What could not be written is missing only for that reason.
	if readOnly.MatchString(lines.First(message)) {
		category = problem.ReadOnly
	}
	p.Code, p.Message, p.Facts = CodeEnvironment, message, problem.Facts{Category: category, Symbol: symbol}
}

// Lacking adds a problem outside the source if a line of the log matches a pattern for what the machine lacks.
func (f *Findings) Lacking(category problem.Category, pattern *regexp.Regexp, cure string) bool {
	at := pattern.FindStringIndex(f.Log)
	if at == nil {
		return false
	}
	line := strings.TrimRight(strings.TrimSpace(lines.Text(f.Log, lines.Of(f.Log, at[0]))), ".:")
	p := problem.Problem{Detail: f.Log}
	MarkOutside(&p, category, "", lines.Clip(line, 500)+"; "+cure)
	f.Add(p)
	return true
}
