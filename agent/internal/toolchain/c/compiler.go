package c

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// compilerEnv asks gcc and clang for their fix-its, and clang for more than 20 errors.
// Flags would replace the project's own CFLAGS.
var compilerEnv = []string{
	"GCC_EXTRA_DIAGNOSTIC_OUTPUT=fixits-v1",
	"CCC_OVERRIDE_OPTIONS=#+-fdiagnostics-parseable-fixits +-ferror-limit=0 +-Wno-fatal-errors +-Qunused-arguments",
}

var (
	diagnostic = regexp.MustCompile(`^(\S.*?):(\d+):(?:(\d+):)? (fatal error|error|warning|note): (.*)`)
	fixIt      = regexp.MustCompile(`^fix-it:(".*"):\{(\d+):(\d+)-(\d+):(\d+)\}:(".*")$`)
	including  = regexp.MustCompile(`^(?:In file included|\s+) from (.+?):(\d+)|^(\S.*?):(\d+):\d+:\s+required from here`)
	directory  = regexp.MustCompile("^\\S*make(?:\\[\\d+\\])?: (Entering|Leaving) directory [`'](.*)'$")
	unparsed   = regexp.MustCompile(`^(expected|missing terminating|unterminated|stray|extended character|extraneous closing|invalid preprocessing directive|#\w+ without|function definition is not allowed|a function-definition is not allowed)`)
	option     = regexp.MustCompile(` \[(-W[^\]]+|-fpermissive)\]$`)
	quotes     = strings.NewReplacer("‘", "'", "’", "'")
)

const (
	// maxNesting is how many of the folders that make entered, and of the places that led to a message, are kept.
	maxNesting = 200
	// maxMessages leaves room for the warnings, which are not problems.
	maxMessages = 2 * check.MaxProblems
	// maxFixIts is how many fixes one message gets, and how many edits of a file one fix.
	maxFixIts = 100
)

// A compiler reads what gcc, clang and the linker print during a build.
type compiler struct {
	session *check.Session
	// dirs are the folders that make has entered.
	dirs     []string
	problems []*problem.Problem
	// undeclared holds the first message about each function that was called without a declaration.
	undeclared map[string]*problem.Problem
	// fault is the one whose places the linker is listing.
	fault linkFault
	// lexed is the file that the linker last named, and uses its tokens by their text.
	lexed string
	uses  map[string][]lex.Token
	// fixed is the file of the last fix-it that added a mark.
	fixed *rules.File
	// open is the error or warning that the next lines belong to, and from the places that led to the next one.
	open *problem.Problem
	from []problem.Place
	// caretLine is the line of open's file that a caret may still narrow it on.
	caretLine int
	// title is that of the message which the next fix-its carry out. They are one fix while fixing is set.
	title  string
	fixing bool
	// noted is set if that message is a note. A compiler puts there the fix-its that it is not sure of.
	noted bool
	log   check.Log
	// cut is set when a command had more errors than it printed.
	cut bool
}

// exec runs a command that may compile. Its log is that of all such commands so far.
func (c *compiler) exec(ctx context.Context, cmd check.Cmd) (check.Exit, error) {
	cmd.Env = slices.Concat(cmd.Env, compilerEnv)
	exit, err := c.session.Exec(ctx, cmd.Also(c.read))
	c.cut = c.cut || exit.Cut
	exit.Log = c.session.ToUserPaths(c.log.String())
	return exit, err
}

func (c *compiler) find(name string) (string, bool) {
	if len(c.dirs) > 0 && !filepath.IsAbs(name) {
		if file, ok := c.session.Resolve(filepath.Join(c.dirs[len(c.dirs)-1], name)); ok {
			return file, true
		}
	}
	return c.session.Find(name)
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func (c *compiler) read(line string) {
	if m := fixIt.FindStringSubmatch(line); m != nil {
		c.addFixIt(m)
		return
	}
	c.log.Add(line)
	line = lines.Clip(line, 4000)
	// A line of gold's can read like a compiler's.
	linking := c.readLinker(line)
	if m := directory.FindStringSubmatch(line); m != nil {
		if m[1] == "Entering" {
			c.dirs = append(c.dirs[max(len(c.dirs)-maxNesting, 0):], m[2])
		} else {
			c.dirs = c.dirs[:max(len(c.dirs)-1, 0)]
		}
	} else if m := diagnostic.FindStringSubmatch(line); m != nil && !linking {
		c.addDiagnostic(m)
	} else if m := including.FindStringSubmatch(line); m != nil {
		if file, ok := c.find(m[1] + m[3]); ok {
			c.from = append(c.from[max(len(c.from)-maxNesting, 0):], problem.Place{Path: file, Line: number(m[2] + m[4])})
		}
		return
	} else if c.caretLine > 0 && underline(c.open, c.session.Text(c.open.Path), c.caretLine, line) {
		c.caretLine = 0
	} else if strings.HasPrefix(line, "make") || strings.HasPrefix(line, "[") || strings.HasSuffix(line, " generated.") {
		c.open, c.caretLine = nil, 0
	}
	if c.open != nil && len(c.open.Detail) < 4000 {
		c.open.Detail += c.session.ToUserPaths(line) + "\n"
	}
}

func (c *compiler) addDiagnostic(m []string) {
	file, own := c.find(m[1])
	line, kind, message := number(m[2]), m[4], quotes.Replace(c.session.ToUserPaths(m[5]))
	from := c.from
	c.title, c.fixing, c.caretLine, c.from = option.ReplaceAllString(message, ""), false, 0, nil
	c.noted = kind == "note"
	if c.noted {
		if c.open != nil && own && len(c.open.Related) < 6 {
			c.open.Related = append(c.open.Related, problem.Place{Path: file, Line: line})
		}
		return
	}
	p := &problem.Problem{Stage: problem.Build, Code: "compile", Message: message, Related: from}
	switch {
	case kind == "warning":
		p.Severity = problem.Warning
	case kind == "fatal error":
		// The rest of the file was not even parsed.
		p.Stage = problem.Syntax
	case unparsed.MatchString(message) && !option.MatchString(message):
		p.Stage, p.Code = problem.Syntax, "syntax"
	}
	if own {
		p.Path, c.caretLine = file, line
		p.SetPosition(c.session.Text(file), line, number(m[3]))
		// A compiler draws no second caret for the same place.
		if last := c.open; last != nil && strings.HasPrefix(last.Detail, c.session.ToUserPaths(m[1])+":"+m[2]+":"+m[3]+":") {
			p.SetRange(c.session.Text(file), last.Start, last.End)
		}
	} else {
		p.Message += " (in " + c.session.ToUserPaths(m[1]) + ":" + m[2] + ")"
	}
	if c.open = p; len(c.problems) >= maxMessages {
		return
	}
	c.problems = append(c.problems, p)
	if rest, ok := strings.CutPrefix(message, "implicit declaration of function '"); ok {
		if c.undeclared == nil {
			c.undeclared = map[string]*problem.Problem{}
		}
		name, _, _ := strings.Cut(rest, "'")
		c.undeclared[name] = cmp.Or(c.undeclared[name], p)
	}
}

// addFixIt reads an edit, whose columns are bytes with either compiler.
func (c *compiler) addFixIt(m []string) {
	name, _ := strconv.Unquote(m[1])
	replacement, err := strconv.Unquote(m[6])
	file, own := c.find(name)
	if c.open == nil || err != nil || !own || strings.Contains(c.title, "silence") || len(c.open.Fixes) >= maxFixIts {
		return
	}
	if !c.fixing {
		title := c.title
		if _, guess, ok := strings.Cut(title, "; did you mean "); ok {
			title = "use " + strings.TrimSuffix(guess, "?")
		} else if strings.HasPrefix(title, "expected") && replacement != "" {
			title = "insert the missing " + strings.TrimSpace(replacement)
		} else if strings.HasPrefix(replacement, "#include") {
			title = "add " + strings.TrimSpace(replacement)
		}
		fix := problem.Fix{Title: title, Edits: patch.Edits{}}
		// The header of a standard name is a fact, wherever it is told.
		if c.noted && !strings.Contains(replacement, "#include") {
			fix.Concern = policy.Unsure.Says("The compiler offers this only in a note, as one possibility: %s.", title)
		}
		c.open.Fixes, c.fixing = append(c.open.Fixes, fix), true
	}
	text, fix := c.session.Text(file), &c.open.Fixes[len(c.open.Fixes)-1]
	if len(fix.Edits[file]) >= maxFixIts {
		return // the check rejects a fix that is cut short
	}
	fix.Edits[file] = append(fix.Edits[file], patch.Edit{New: replacement,
		Start: lines.Offset(text, number(m[2]), number(m[3]), lines.Bytes), End: lines.Offset(text, number(m[4]), number(m[5]), lines.Bytes)})
	if c.open.Code == "syntax" && fix.Concern.Sure() {
		fix.Concern = c.tokenDoubt(file, fix.Edits[file][0])
	}
}

// tokenDoubt judges a mark that a compiler adds. It puts one where it noticed the lack, which
// for a bracket is only the last of the places that would do.
func (c *compiler) tokenDoubt(file string, e patch.Edit) policy.Concern {
	if e.New == ")" || e.New == "]" {
		return policy.Unsure.Says("The compiler puts the %s where it missed one; it may belong earlier.", e.New)
	}
	if c.fixed == nil || c.fixed.Path != file {
		c.fixed = rules.NewFile(file, c.session.Text(file), syntax)
	}
	return c.fixed.Unlikely(e)
}

// errors returns what the build failed on. One inside a system header goes to the project's line that led there.
func (c *compiler) errors() (all []problem.Problem) {
	brokenHeader := false
	for _, p := range c.problems {
		if p.Severity == problem.Warning {
			continue
		}
		// After a header that does not parse, the compiler misreads sound code, and its fix-its would change that.
		if brokenHeader {
			p.Fixes = nil
		}
		if slices.Contains(headers, filepath.Ext(p.Path)) {
			wordings.Classify(p, c.session.Text(p.Path))
			brokenHeader = brokenHeader || rules.Unparsed(*p)
		}
		// The rules add a standard name's header, for every use alike and in its place among the others.
		if len(p.Fixes) > 0 && p.Path != "" && p.Code != "link" {
			if wordings.Classify(p, c.session.Text(p.Path)); p.Category.Unresolved() && headerOf()[p.Symbol] != "" {
				p.Fixes = slices.DeleteFunc(p.Fixes, func(f problem.Fix) bool {
					return strings.HasPrefix(f.Title, "add #include")
				})
			}
		}
		if p.Path == "" && len(p.Related) > 0 {
			at := p.Related[len(p.Related)-1]
			p.Path = at.Path
			p.SetPosition(c.session.Text(at.Path), at.Line, 0)
		}
		if p.Code != "link" {
			p.Unit = p.Path
		}
		all = append(all, *p)
	}
	return all
}
