package rust

import (
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// runCheck covers what `cargo test` builds. That leaves out benchmarks, which often need a nightly compiler.
func runCheck(ctx context.Context, s *check.Session) (check.Findings, error) {
	args := []string{"check", "--keep-going", "--bins", "--tests", "--examples"}
	covered, _ := split(s)
	// Cargo refuses --lib unless a selected package has one.
	if wholeWorkspace(s) && slices.ContainsFunc(covered, hasLibrary) && !slices.Contains(s.Check.Settings.Flags, "--lib") {
		args = append(args, "--lib")
	}
	return newCargo(s).compile(ctx, args)
}

func runClippy(ctx context.Context, s *check.Session) (check.Findings, error) {
	return newCargo(s).compile(ctx, []string{"clippy", "--keep-going"})
}

// split returns the folders of the members that a check covers, and the flags that leave out the others.
func split(s *check.Session) (covered, flags []string) {
	root := s.Made(s.Check.Dir)
	for _, dir := range members(root) {
		rel, _ := filepath.Rel(root, dir)
		if s.Check.Members == nil || slices.Contains(s.Check.Members, filepath.ToSlash(rel)) {
			covered = append(covered, dir)
		} else if name, ok := readManifest(dir).table("package")["name"].(string); ok {
			flags = append(flags, "--exclude="+name)
		}
	}
	return covered, flags
}

// wholeWorkspace reports whether neither the project nor the user's flags have chosen packages.
// To check from a member is to ask for it, among the default ones or not.
func wholeWorkspace(s *check.Session) bool {
	defaults := readManifest(s.Made(s.Check.Dir)).table("workspace")["default-members"]
	return (defaults == nil || s.Check.Members != nil) &&
		!slices.ContainsFunc(s.Check.Settings.Flags, func(flag string) bool {
			return strings.HasPrefix(flag, "-p") || strings.HasPrefix(flag, "--package") || flag == "--workspace"
		})
}

// A cargo is one run of cargo, and the reader of its messages.
type cargo struct {
	session *check.Session
	found   check.Findings
	log     check.Log
	// crates are those that the compiler finished with, each named by its root file.
	crates []string
	// binaries has the crate of each test binary, by its file name.
	binaries map[string]string
	// other, when set, sees the lines that are not messages.
	other func(line string)
}

func newCargo(s *check.Session) *cargo { return &cargo{session: s, binaries: map[string]string{}} }

func (c *cargo) compile(ctx context.Context, args []string) (check.Findings, error) {
	err := c.run(ctx, args, nil)
	c.found.RecordCompiled(c.session.Check.Stage, c.crates, problem.Passed)
	c.explain()
	return c.found, err
}

// run gives cargo args, and the tool that cargo starts passed.
func (c *cargo) run(ctx context.Context, args, passed []string) error {
	s := c.session
	if args = append(args, "--message-format=json", "--color=never"); wholeWorkspace(s) {
		_, others := split(s)
		args = slices.Concat(args, []string{"--workspace"}, others)
	}
	if args = append(args, s.Check.Settings.Flags...); len(passed) > 0 && !slices.Contains(args, "--") {
		args = append(args, "--")
	}
	// What a test prints must stay out of the line with its result.
	args = slices.DeleteFunc(args, func(flag string) bool { return flag == "--nocapture" || flag == "--no-capture" })
	// One stream, because only their order says which binary a test belongs to.
	exit, err := s.Exec(ctx, check.Cmd{Args: slices.Concat([]string{"cargo"}, args, passed), Lines: c.read,
		Env: append(buildFolder(s, s.Check.Dir), "CARGO_TERM_QUIET=false", "CARGO_TERM_VERBOSE=false", "RUST_TEST_NOCAPTURE=0")})
	exit.Log = s.ToUserPaths(c.log.String())
	c.found.Conclude(s.Check.Stage, exit)
	return err
}

func (c *cargo) read(line string) {
	var m struct {
		Reason, Executable string
		Message            diagnostic
		Profile            struct{ Test bool }
		Target             struct {
			Source string `json:"src_path"`
			Test   bool
		}
	}
	if !strings.HasPrefix(line, `{"reason":`) || json.Unmarshal([]byte(line), &m) != nil {
		if c.log.Add(line); c.other != nil {
			c.other(line)
		}
		return
	}
	crate, own := c.session.Resolve(m.Target.Source)
	switch {
	case m.Reason == "compiler-artifact" && own:
		// The build compiles a crate once more with its tests, and it has passed only then.
		if m.Profile.Test || !m.Target.Test || c.session.Check.Stage == problem.Lint {
			c.crates = append(c.crates, crate)
		}
		c.binaries[filepath.Base(m.Executable)] = crate
	case m.Reason == "compiler-message" && m.Message.fails():
		for rendered := range strings.Lines(m.Message.Rendered) {
			c.log.Add(strings.TrimRight(rendered, "\n"))
		}
		p := m.Message.problem(c.session)
		p.Package = missingCrate(c.session, p)
		if p.Unit = crate; own {
			c.crates = append(c.crates, crate)
		}
		c.found.AddOnce(p)
	}
}

var (
	manifestError     = regexp.MustCompile(`(?m)^error: (.*)\n\s*--> (.*Cargo\.toml):(\d+):(\d+)`)
	missingClippy     = regexp.MustCompile("no such (sub)?command: `clippy`|'cargo-clippy[.a-z]*' is not installed")
	missingToolchain  = regexp.MustCompile("toolchain '.*' is not installed|rustup could not choose|requires rustc \\d|is not supported by the following package|linker `.*` not found|target may not be installed|feature `edition\\d+` is required|unexpected argument '--keep-going'")
	missingDependency = regexp.MustCompile("failed to (get `.*` as a dependency|download|load source for|select a version|load manifest for dependency)|no matching package|The system library .* was not found")
)

// explain accounts for a failure in which the compiler found no fault with the source.
func (c *cargo) explain() {
	f := &c.found
	if !f.Failed || slices.ContainsFunc(f.Problems, func(p problem.Problem) bool { return p.Path != "" || p.Test != "" }) {
		return
	}
	if m := manifestError.FindStringSubmatch(f.Log); m != nil {
		if file, ok := c.session.Find(m[2]); ok {
			line, _ := strconv.Atoi(m[3])
			column, _ := strconv.Atoi(m[4])
			p := problem.Problem{Path: file, Stage: problem.Syntax, Code: "syntax", Message: m[1], Detail: f.Log}
			p.SetSpan(c.session.Text(file), lines.CodePoints, line, column, 0, 0)
			f.Add(p)
			return
		}
	}
	_ = f.Lacking(problem.MissingTool, missingClippy, "run `rustup component add clippy`") ||
		f.Lacking(problem.MissingTool, missingToolchain,
			"install the Rust toolchain and the linker that the project needs") ||
		f.Lacking(problem.MissingDependency, missingDependency,
			"make the dependency available, so that `cargo build` works")
}
