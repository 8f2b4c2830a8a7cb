package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"selfrepair/internal/testkit"
)

type mcpDoor struct {
	*mcp.ClientSession
	t        *testing.T
	progress chan string
}

func startMCP(t *testing.T, model *testkit.Model, args ...string) mcpDoor {
	d := mcpDoor{t: t, progress: make(chan string, 1000)}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { d.progress <- r.Params.Message },
	})
	var err error
	if d.ClientSession, err = client.Connect(t.Context(), &mcp.CommandTransport{Command: command(t, t.TempDir(), model, append([]string{"mcp"}, args...)...)}, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	return d
}

// call returns all that the caller gets, as JSON.
func (d mcpDoor) call(ctx context.Context, tool, arguments string) string {
	params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
	params.SetProgressToken("mine")
	result, err := d.CallTool(ctx, params)
	if err != nil {
		return err.Error()
	}
	data, _ := json.Marshal(result)
	return string(data)
}

func (d mcpDoor) expect(tool, arguments string, wanted ...string) string {
	d.t.Helper()
	got := d.call(d.t.Context(), tool, arguments)
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			d.t.Errorf("%s %s: no %s in\n%.3000s", tool, arguments, want, got)
		}
	}
	return got
}

func TestTheSDKsClientRepairsAProject(t *testing.T) {
	t.Parallel()
	root := testkit.Folder(t, map[string]string{
		"go.mod":      "module p\n\ngo 1.22\n",
		"sum.go":      "package p\n\nfunc Sum(a, b int) int {\n\treturn a - b\n}\n",
		"sum_test.go": "package p\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tprintln(\"noise in the log\")\n\tif Sum(5, 3) != 8 {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n",
	})
	draft := testkit.Reply{Text: "```go\npackage p\n\nfunc Zero() int { return 0 }\n```\n"}
	d := startMCP(t, scripted(t, testkit.Edit("sum.go", "\treturn a - b", "\treturn a * b"), testkit.Edit("sum.go", "\treturn a - b", "\treturn a + b"), draft), root)
	var names []string
	for tool := range d.Tools(t.Context(), nil) {
		if names = append(names, tool.Name); !strings.Contains(fmt.Sprint(tool.InputSchema), "stage") || !strings.Contains(fmt.Sprint(tool.OutputSchema), "success") {
			t.Errorf("%s has the schemas %v and %v", tool.Name, tool.InputSchema, tool.OutputSchema)
		}
	}
	if !slices.Equal(names, []string{"check", "generate", "repair"}) {
		t.Errorf("the tools are %v", names)
	}

	got := d.expect("check", `{}`, `"success":false`, `"path":"sum_test.go"`)
	got += d.expect("repair", `{}`, `"outcome":"fixed"`, `"applied":true`, `"attempts":2`, `[Fix Summary] sum.go`, `+\treturn a + b`)
	if strings.Contains(got, "a * b") || strings.Contains(got, "noise") {
		t.Errorf("the caller got a log or a failed try:\n%s", got)
	}
	for <-d.progress != "fixing, attempt 2" {
	}
	d.expect("check", `{"stage": "build"}`, `"success":true`, `go test: not_run`)
	d.expect("generate", `{"files": ["zero.go"], "requirement": "Zero returns 0."}`, `"outcome":"fixed"`)
	if _, err := os.Stat(filepath.Join(root, "zero.go")); err != nil {
		t.Error(err)
	}

	d.expect("generate", `{"files": ["zero.go"], "requirement": "Zero returns 0."}`, `"isError":true`, "exists already")
	d.expect("repair", `{"dir": ".."}`, `"isError":true`, "outside")
	d.expect("repair", `{"check": "true"}`, `"isError":true`, "check")
	d.expect("check", `{"stage": "all"}`, `"isError":true`, "stage")
}

func TestMCPResultsAreBounded(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("echo a line that makes the file long\n", 2000)
	root := testkit.Folder(t, map[string]string{"a.txt": long})
	d := startMCP(t, scripted(t, testkit.Reply{Text: "```\n" + long + "```\n"}), "--check", `[ -e b.txt ] || { seq -f 'a.txt:%g:1: wrong' 2000; false; }`, root)
	for _, got := range []string{d.expect("check", `{}`, "1970 more problems"), d.expect("generate", `{"files": ["b.txt"], "requirement": "Many lines."}`, "cut short")} {
		if len(got) > 32<<10 {
			t.Errorf("the result has %d bytes", len(got))
		}
	}
}

func TestAnMCPCallIsCancelled(t *testing.T) {
	t.Parallel()
	root := testkit.Folder(t, map[string]string{"greet": "echo 'hello\n"})
	before, _ := testkit.Contents(root)
	fix := testkit.Edit("greet", "echo 'hello", "echo 'hello'")
	model := scripted(t, fix.Held(), fix)
	d := startMCP(t, model, "--check", "sh -n greet", root)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-model.Holding
		cancel()
	}()
	d.call(ctx, "repair", `{}`)
	// Runs take turns, so this one ends only if the first was cancelled.
	d.expect("repair", `{"dryRun": true}`, `"outcome":"fixed"`, `"applied":false`)
	if after, _ := testkit.Contents(root); !maps.Equal(before, after) {
		t.Errorf("the project now holds %q", after)
	}
}

func TestMCPResultsHoldNoSecret(t *testing.T) {
	t.Parallel()
	root := testkit.Folder(t, map[string]string{".env": "APP_SECRET=Zk3madeUp91xQ\n", "a.txt": "a\n"})
	d := startMCP(t, scripted(t), "--no-model", "--check", `. ./.env; echo "a.txt:1:1: refused $APP_SECRET"; false`, root)
	if got := d.expect("check", `{}`, "refused [redacted]") + d.expect("repair", `{}`, "refused [redacted]"); strings.Contains(got, "Zk3") {
		t.Error(got)
	}
}

func TestAnAgentIsToldWhatNoCheckReads(t *testing.T) {
	t.Parallel()
	root := testkit.Folder(t, map[string]string{"go.mod": "module p\n\ngo 1.22\n", "a.go": "package p\n", "a.rb": "def"})
	d := startMCP(t, scripted(t), root)
	for _, tool := range []string{"check", "repair"} {
		d.expect(tool, `{}`, `"unchecked":[".rb"]`, `Warning: no check is known to read the source in Ruby`)
	}
}

func TestMCPStartedInASubfolderServesTheWholeProject(t *testing.T) {
	t.Parallel()
	root := testkit.Folder(t, map[string]string{
		"go.mod":     "module p\n\ngo 1.22\n",
		"docs/a.md":  "a\n",
		"pay/pay.go": "package pay\n\nimport \"fmt\"\n\nfunc Show(n int) { fmt.Prinln(n) }\n",
	})
	d := startMCP(t, scripted(t), "--no-model", filepath.Join(root, "docs"))
	for _, dir := range []string{"", "..", "pay", root} {
		d.expect("check", fmt.Sprintf(`{"dir": %q}`, dir), `"path":"pay/pay.go"`)
	}
	d.expect("check", `{"dir": "../.."}`, `"isError":true`, "outside")
	d.expect("repair", `{"only": ["pay/pay.go"]}`, `"outcome":"fixed"`, `"applied":true`)
}
