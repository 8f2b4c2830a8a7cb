package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"selfrepair/agent"
	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

const sites = 120

// wideProject has a function that has gained a parameter, and calls of it in six files that have not.
func wideProject(t *testing.T, settings string) *agent.Project {
	t.Helper()
	files := map[string]string{"go.mod": "module example.com/p\n\ngo 1.22\n",
		"log.go": "package p\n\nfunc Log(level, n int) int { return level + n }\n"}
	for n := range sites {
		name := fmt.Sprintf("part%d.go", n%6)
		if files[name] == "" {
			files[name] = "// Copyright the authors.\n\npackage p\n"
		}
		files[name] += fmt.Sprintf("\nfunc Step%d() int {\n\treturn Log(%d)\n}\n", n, n)
	}
	t.Setenv("SELFREPAIR_HOME", testkit.Folder(t, map[string]string{"config.toml": settings}))
	project, err := agent.Open(testkit.Folder(t, files), agent.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return project
}

var brokenCall = regexp.MustCompile(`(?m)^\treturn Log\((\d+)\)$`)

// mend repairs a wide project with a model that mends some of the calls that it is shown, and checks every call.
func mend(t *testing.T, project *agent.Project, perReply int, level func(n int) int) (run.Result, []testkit.Request) {
	t.Helper()
	model := testkit.StartModel().Use(t)
	model.Respond(func(r testkit.Request) (reply testkit.Reply) {
		for _, m := range brokenCall.FindAllStringSubmatch(r.Text, perReply) {
			var n int
			_, _ = fmt.Sscan(m[1], &n)
			reply.Text += testkit.Edit(fmt.Sprintf("part%d.go", n%6), m[0], fmt.Sprintf("\treturn Log(%d, %d)", level(n), n)).Text
		}
		return reply
	})
	project, err := project.Reopen(agent.Options{})
	if err != nil {
		t.Fatal(err)
	}
	result := project.Repair(t.Context(), agent.Request{Task: run.Task{Stage: "build"}}, project.OnDisk(true))
	if result.Outcome != run.Fixed {
		t.Fatalf("%s after %d calls: %s", result.Outcome, result.ModelCalls, result.Advice)
	}
	for n := range sites {
		text, _ := os.ReadFile(filepath.Join(project.Root(), fmt.Sprintf("part%d.go", n%6)))
		if want := fmt.Sprintf("Log(%d, %d)", level(n), n); !strings.Contains(string(text), want) {
			t.Fatalf("there is no %s in:\n%s", want, text)
		}
	}
	return result, model.Requests()
}

func ownLevel(n int) int { return 1000 + 7*n }

func TestEverySiteIsShownAtOnce(t *testing.T) {
	result, requests := mend(t, wideProject(t, ""), sites, ownLevel)
	if result.ModelCalls != 1 || result.CheckRuns != 2 {
		t.Errorf("%d calls and %d checks", result.ModelCalls, result.CheckRuns)
	}
	if text := requests[0].Text; !strings.Contains(text, "120 sites") || strings.Contains(text, "Copyright") {
		t.Errorf("got %s", text)
	}
}

func TestARunThatMakesProgressGoesOn(t *testing.T) {
	if result, _ := mend(t, wideProject(t, ""), 10, ownLevel); result.ModelCalls != 12 {
		t.Errorf("%d calls", result.ModelCalls)
	}
}

func TestASmallContextGetsTheSitesInParts(t *testing.T) {
	result, requests := mend(t, wideProject(t, "[model]\ncontext_tokens = 4096\n"), sites, ownLevel)
	for _, r := range requests {
		if len(r.Text) > 3*3072 {
			t.Errorf("a request has %d bytes", len(r.Text))
		}
	}
	if result.ModelCalls < 2 || !strings.Contains(requests[0].Text, "120 sites") {
		t.Errorf("%d calls, and first %s", result.ModelCalls, requests[0].Text)
	}
}

func TestTheRulesFinishWhatTheModelBegan(t *testing.T) {
	result, _ := mend(t, wideProject(t, ""), 3, func(int) int { return 2 })
	if result.ModelCalls != 1 || result.CheckRuns > 3 {
		t.Errorf("%d calls and %d checks", result.ModelCalls, result.CheckRuns)
	}
}
