// Package docs_test holds the docs to the code.
package docs_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

// importRules are those of architecture.md. Go itself keeps each internal folder to its parent.
var importRules = []struct{ why, from, to, except string }{
	{"only the server knows LSP", `.`, `^go\.lsp\.dev/`, `^server($|/internal/)|^cmd/repairbench$`},
	{"only its own door knows MCP", `.`, `^github\.com/modelcontextprotocol/`, `^server/mcp$`},
	{"the agent knows no door", `^agent`, `^(server|cmd)`, ``},
	{"the shared words know neither the agent nor a door", `^internal/`, `^(agent|server|cmd)`, ``},
	{"plain values do no I/O", `^internal/(patch|policy|problem|run|lines|memo|spell|secret)$`, `^(os|net$|net/http|io/fs|syscall)|^internal/(config|journal|ignore|safefile)`, ``},
	{"only the list names the toolchains", `.`, `^agent/internal/toolchain/[^a/][^/]*$`, `^agent/internal/toolchain/all$`},
	{"the loop knows no proposer and no language", `^agent/internal/loop$`, `^agent/internal/(propose/|toolchain|lex|llm|generate)`, ``},
	{"a proposer knows neither the loop nor the record", `^agent/internal/propose`, `^agent/internal/(loop|recorder|repair|verify)|^internal/journal`, ``},
	{"no toolchain knows a proposer", `^agent/internal/toolchain`, `^agent/internal/propose`, ``},
	{"only the wiring names the proposers and the jobs", `.`, `^agent/internal/(propose/|generate)`, `^agent($|/internal/propose/)`},
	{"only the wiring reads the list", `.`, `^agent/internal/toolchain/all$`, `^agent$`},
	{"only the check runner and git start processes", `^(agent|server|internal|cmd/selfrepair)`, `^os/exec$`, `^(agent/internal/(check|git)|internal/(testkit|release))$`},
	{"only the model client reaches the network", `^(agent|internal)`, `^net(/http)?$|go-openai`, `^(agent/internal/llm|internal/testkit)$`},
	{"only tests and the benchmark use the test kit", `.`, `^internal/testkit$`, `^cmd/repairbench$`},
}

func TestImportRules(t *testing.T) {
	cmd := exec.Command("go", "list", "-f", `{{$p := .ImportPath}}{{range .Imports}}{{$p}} {{.}}{{"\n"}}{{end}}`, "./...")
	cmd.Dir = testkit.Root()
	out, err := cmd.Output()
	if err != nil || !strings.Contains(string(out), "selfrepair/server selfrepair/agent\n") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		from, to, _ := strings.Cut(strings.TrimSpace(line), " ")
		from, to = strings.TrimPrefix(from, "selfrepair/"), strings.TrimPrefix(to, "selfrepair/")
		for _, rule := range importRules {
			matches := func(pattern, text string) bool { return pattern != "" && regexp.MustCompile(pattern).MatchString(text) }
			if matches(rule.from, from) && matches(rule.to, to) && !matches(rule.except, from) {
				t.Errorf("%s imports %s, but %s", from, to, rule.why)
			}
		}
	}
}
