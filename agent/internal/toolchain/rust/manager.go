package rust

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

var packageManager = &toolchain.Manager{
	Manifests: []string{"Cargo.toml"}, Locks: []string{"Cargo.lock"}, Listed: listedCrates, Cure: cure,
}

func listedCrates(_, text string) map[string]bool {
	var m manifest
	_ = toml.Unmarshal([]byte(text), &m) // cargo reports one that does not parse
	owners := []manifest{m, m.table("workspace")}
	for target := range m.table("target") {
		owners = append(owners, m.table("target", target))
	}
	all := map[string]bool{}
	for _, owner := range owners {
		for _, kind := range []string{"dependencies", "dev-dependencies", "build-dependencies"} {
			for name := range owner.table(kind) {
				all[name] = true
			}
		}
	}
	return all
}

func cure(_ *shadow.Tree, need toolchain.Need) *toolchain.Command {
	args := []string{"cargo", "add"}
	if need.Packages == nil {
		// This moves no version that the manifests still allow.
		args = []string{"cargo", "update", "--workspace"}
	} else if need.Dev {
		args = append(args, "--dev")
	}
	return toolchain.Plain(need.Dir, nil, append(args, need.Packages...)...)
}

var (
	unlinkedCrate = regexp.MustCompile("use `cargo add (\\w+)`|might be missing crate `(\\w+)`")
	// standardModules are more often a forgotten `use` than a crate.
	standardModules = strings.Fields("alloc any array ascii borrow boxed cell char cmp collections convert core env " +
		"error f32 f64 ffi fmt fs future hash hint io iter marker mem net num ops option os panic path pin process " +
		"ptr rc result slice std str string sync task thread time vec crate self super")
)

// missingCrate names the crate that a problem's manifest lacks, unless the name is, or is near, one that is at hand.
func missingCrate(s *check.Session, p problem.Problem) string {
	m := unlinkedCrate.FindStringSubmatch(p.Detail)
	if m == nil {
		return ""
	}
	name, known := m[1]+m[2], []string{"std", "core", "crate", "self", "super"}
	text, _ := s.Tree.Read(toolchain.Nearest(s.Tree, path.Dir(p.Path), "Cargo.toml"))
	for crate := range listedCrates("", text) {
		known = append(known, strings.ReplaceAll(crate, "-", "_"))
	}
	for _, file := range s.Files() {
		if module, isSource := strings.CutSuffix(file, ".rs"); isSource {
			known = append(known, strings.Split(module, "/")...)
		}
	}
	for _, inline := range inlineModule.FindAllStringSubmatch(s.Text(p.Path), -1) {
		known = append(known, inline[1])
	}
	if slices.Contains(standardModules, name) || slices.Contains(known, name) || len(rules.Likes(name, known)) > 0 {
		return ""
	}
	return name
}

var inlineModule = regexp.MustCompile(`\bmod\s+(\w+)`)
