package editors_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"selfrepair/internal/config"
	"selfrepair/internal/testkit"
	_ "selfrepair/server" // so that a change to the server voids a cached result
)

// TestVSCode runs the scenarios of vscode/test in one browser page, each as a
// subtest. SELFREPAIR_TEST_SCREENSHOTS names a folder for a picture of each step.
func TestVSCode(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a real editor")
	}
	extension := filepath.Join(testkit.Root(), "editors", "vscode")
	node, chromium := testkit.Need(t, "node"), testkit.Need(t, "chromium")
	testkit.Need(t, "luac5.4")
	codeServer, err := filepath.EvalSymlinks(testkit.Need(t, "code-server"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(extension, "node_modules")); err != nil {
		testkit.Lacks(t, "`npm ci` in editors/vscode")
	}
	// The test cache knows only of files that this process has read.
	for _, name := range []string{"src", "test", "scripts", "package.json", "package-lock.json"} {
		if _, err := testkit.Contents(filepath.Join(extension, name)); err != nil {
			t.Fatal(err)
		}
	}
	model := testkit.StartModel()
	defer model.Close()

	var log bytes.Buffer
	cmd := exec.Command(node, filepath.Join(extension, "test", "main.mjs"))
	cmd.Env = append(os.Environ(), "SERVER="+testkit.Build(t, t.TempDir()), "CODE_SERVER="+codeServer, "CHROMIUM="+chromium, "MODEL="+model.URL)
	// A home of its own, so that an empty one shows that nothing has run.
	cmd.Env = append(cmd.Env, "SELFREPAIR_HOME="+t.TempDir())
	cmd.Stderr = &log
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = in.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("the driver: %v\n%s", err, &log)
		}
	}()

	answers := json.NewDecoder(out)
	var scenarios []string
	if err := answers.Decode(&scenarios); err != nil || len(scenarios) == 0 {
		t.Fatalf("the driver named no scenarios: %v", err)
	}
	for _, name := range scenarios {
		t.Run(name, func(t *testing.T) {
			var failure string
			_, _ = fmt.Fprintln(in, name) // if the driver is gone, so is its answer
			if err := answers.Decode(&failure); err != nil {
				t.Fatalf("the driver did not answer: %v", err)
			}
			if failure != "" {
				t.Error(failure)
			}
		})
	}
}

func TestVSCodeManifestIsCurrent(t *testing.T) {
	testkit.Generated(t, "editors/vscode/package.json", func(current string) string {
		const mark = `"configuration": `
		head, rest, _ := strings.Cut(current, mark)
		var old json.RawMessage
		if err := json.NewDecoder(strings.NewReader(rest)).Decode(&old); err != nil {
			t.Fatalf("the manifest has no %s: %v", mark, err)
		}
		generated, err := json.MarshalIndent(map[string]any{"title": "Self-repair", "properties": vscodeSettings(t)}, "    ", "  ")
		if err != nil {
			t.Fatal(err)
		}
		return head + mark + string(generated) + rest[len(old):]
	})
}

// A schema describes one setting to VS Code.
type schema struct {
	Type        string            `json:"type,omitempty"`
	Default     any               `json:"default,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Minimum     *int              `json:"minimum,omitempty"`
	Scope       string            `json:"scope,omitempty"`
	Order       int               `json:"order,omitempty"`
	Description string            `json:"markdownDescription,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Required    []string          `json:"required,omitempty"`
	Properties  map[string]schema `json:"properties,omitempty"`
}

func tableSchema(keys []config.CheckKey, required string) *schema {
	table := schema{Type: "object", Required: []string{required}, Properties: map[string]schema{}}
	for _, k := range keys {
		table.Properties[k.Camel()] = schema{Enum: k.Choices, Description: k.Doc}
	}
	return &table
}

func vscodeSettings(t *testing.T) map[string]schema {
	settings := map[string]schema{
		"selfrepair.server.path": {Type: "string", Default: "", Scope: "machine",
			Description: "The absolute path of a `selfrepair` program to use instead of the one in the extension."},
		"selfrepair.checks": {Type: "array", Default: []any{}, Scope: "resource", Items: tableSchema(config.CheckKeys, "command"),
			Description: "Commands that replace the detected checks."},
		"selfrepair.fixers": {Type: "array", Default: []any{}, Scope: "resource",
			Items:       tableSchema(config.FixerKeys, "command"),
			Description: "Formatters, generators and codemods whose changes are tried as fixes."},
		"selfrepair.adjust": {Type: "array", Default: []any{}, Scope: "resource", Items: tableSchema(config.AdjustKeys, "name"),
			Description: "Flags, variables and timing for the detected checks."},
	}
	defaults := config.Defaults()
	for i, k := range config.Keys {
		s := schema{Default: k.Value(&defaults), Enum: k.Choices, Scope: "machine", Order: i + 1, Description: k.Doc}
		if !k.UserOnly {
			s.Scope, s.Description = "resource", k.Doc+" A workspace can only tighten this."
		}
		switch value := s.Default.(type) {
		case bool:
			s.Type = "boolean"
		case int:
			s.Type, s.Minimum = "integer", &k.Min
		case string:
			s.Type = "string"
		case []string:
			s.Type, s.Items, s.Default = "array", &schema{Type: "string"}, append([]string{}, value...)
		case config.Headers:
			s.Type, s.Default = "object", struct{}{}
		default:
			t.Fatalf("%s is a %v, which has no schema here", k.Name, reflect.TypeOf(value))
		}
		settings["selfrepair."+k.Camel()] = s
	}
	return settings
}
