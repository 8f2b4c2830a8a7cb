// Package editors_test runs the editor clients in the real editors.
package editors_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func TestMain(m *testing.M) {
	cleanUp := testkit.Isolate()
	defer cleanUp()
	m.Run()
}

// A neovimScenario is the Go half of the function of the same name in nvim/tests.
type neovimScenario struct {
	// line is the body of the one function in p.go, and files are any others.
	line  string
	files map[string]string
	// replies must all be asked for, and the last request must hold lastAsked.
	replies   []testkit.Reply
	lastAsked string
	// needs are programs beside Neovim.
	needs []string
}

func neovimScenarios() map[string]neovimScenario {
	const good, misspelt, mistyped = "\tfmt.Println(1)", "\tfmt.Prinln(1)", "\tfmt.Println(1 + true)"
	second := map[string]string{"q.go": "package p\n\nimport \"fmt\"\n\nfunc G() {\n\tfmt.Prinln(2)\n}\n"}
	mend := testkit.Edit("p.go", mistyped, good)
	held := neovimScenario{line: mistyped, replies: []testkit.Reply{mend.Held()}}
	create := testkit.Reply{Text: "q.go\n<<<<<<< SEARCH\n=======\npackage p\n\nfunc answer() int { return 42 }\n>>>>>>> REPLACE\n"}
	lua := func(format, code string) neovimScenario {
		check := "[[check]]\nname = 'luac'\nstage = 'build'\ncommand = 'luac5.4 -p tax.lua'\n" +
			"reader = 'errorformat'\nerrorformat = ['" + format + "']\n"
		return neovimScenario{line: good, needs: []string{"lua-language-server", "luac5.4"},
			files: map[string]string{".selfrepair.toml": check, "tax.lua": code}}
	}
	const format = "luac5.4: %f:%l: %m"
	const unequal = "local n = ...\nif '😀é' != n then\n  return 1\nend\n"
	return map[string]neovimScenario{
		"borrowed_fix":                    lua(format, unequal+"return n != 2\n"),
		"borrowed_for_an_unread_log":      lua("no such line: %m", unequal),
		"borrowed_suppression":            lua(format, "return missing\n"),
		"borrowed_from_odd_servers":       lua(format, unequal),
		"rule":                            {line: misspelt},
		"model":                           {line: mistyped, replies: []testkit.Reply{testkit.Edit("p.go", mistyped, "\tfmt.Println(one)"), mend}, lastAsked: "undefined: one"},
		"unopened_file_and_undo":          {line: misspelt, files: second},
		"new_file_and_undo":               {line: "\tfmt.Println(answer())", replies: []testkit.Reply{create}},
		"preview":                         {line: misspelt},
		"preview_file_by_file":            {line: misspelt, files: second},
		"resume":                          {line: mistyped, replies: []testkit.Reply{testkit.Edit("p.go", mistyped, "\tfmt.Println(one)"), mend}, lastAsked: "print one"},
		"cancel":                          held,
		"typing_elsewhere":                held,
		"typing_on_the_same_line":         held,
		"screen":                          held,
		"on_save_suggest":                 {line: good},
		"finish_a_change":                 {line: good, files: map[string]string{"q.go": "package p\n\nfunc G(n int) {\n\tpost(\"sale\", n)\n\tpost(\"fee\", 2)\n}\n", "post.go": "package p\n\nfunc post(memo string, cents int) {}\n"}},
		"on_save_apply":                   {line: good},
		"other_source_that_a_check_sees":  {line: misspelt},
		"other_source_that_no_check_sees": {line: good, replies: []testkit.Reply{testkit.Edit("p.go", good, "\tfmt.Println(2)")}, lastAsked: "use two"},
		"quickfix":                        {line: mistyped},
		"trust":                           {line: good},
		"pause_and_restart":               {line: good},
		"stale_edits":                     {line: good, files: second},
		"attaching":                       {line: good, files: map[string]string{"web/package.json": "{}\n", "node_modules/x/package.json": "{}\n"}},
		"positions":                       {line: good},
		"hostile_names":                   {line: good},
		"bad_options":                     {line: good},
		"binary":                          {line: good},
		"checkhealth":                     {line: good},
		"help":                            {line: good},
	}
}

func TestNeovim(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a real editor")
	}
	nvim := testkit.Need(t, "nvim")
	server, plugin := testkit.Build(t, t.TempDir()), filepath.Join(testkit.Root(), "editors", "nvim")
	for name, scenario := range neovimScenarios() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, program := range scenario.needs {
				testkit.Need(t, program)
			}
			home := t.TempDir()
			witness := filepath.Join(home, "witness")
			cmd := exec.Command(nvim, "--headless", "--clean", "-n", "-l", filepath.Join(plugin, "tests", "run.lua"), name)
			cmd.Dir = testkit.Folder(t, scenario.files)
			testkit.Write(t, cmd.Dir, map[string]string{"go.mod": "module p\n", "p.go": "package p\n\nimport \"fmt\"\n\nfunc F() {\n" + scenario.line + "\n}\n"})
			cmd.Env = append(os.Environ(), "SERVER="+server, "PLUGIN="+plugin, "WITNESS="+witness, "XDG_STATE_HOME="+home)
			if name == "trust" {
				// The check leaves a trace outside of the project, which a sandbox would hide.
				testkit.Write(t, cmd.Dir, map[string]string{".selfrepair.toml": "[[check]]\ncommand = 'go env GOOS > \"" + witness + "\"'\n"})
				cmd.Env = append(cmd.Env, "SELFREPAIR_SANDBOX=off")
			}
			model := testkit.StartModel(scenario.replies...)
			defer model.Close()
			if len(scenario.replies) > 0 {
				cmd.Env = append(cmd.Env, "SELFREPAIR_MODEL=scripted", "SELFREPAIR_BASE_URL="+model.URL)
			}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			requests := model.Requests()
			if n := len(requests); n != len(scenario.replies) || n > 0 && !strings.Contains(requests[n-1].Text, scenario.lastAsked) {
				t.Errorf("want %d requests, the last with %q; got %+v", len(scenario.replies), scenario.lastAsked, requests)
			}
		})
	}
}
