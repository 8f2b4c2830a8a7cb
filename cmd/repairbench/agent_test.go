package main

import (
	"regexp"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func TestAnAgentSeesOnlyTheBreakageAndIsJudgedByItsFiles(t *testing.T) {
	testkit.Need(t, "git")
	r := repository(t.TempDir())
	git := func(args ...string) string {
		t.Helper()
		out, err := r.git(t.Context(), args...)
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(out)
	}
	git("init", "-q")
	for _, name := range []string{"price", "cost", "fee"} {
		testkit.Write(t, string(r), map[string]string{"go.mod": "module p\n\ngo 1.22\n",
			"a.go": "package p\n\nfunc " + name + "() {}\n", "b.go": "package p\n\nfunc F() { " + name + "() }\n"})
		git("add", "-A")
		git("commit", "-q", "-m", "Change")
	}
	o := options{stage: "lint", scratch: t.TempDir(), verbose: true, kinds: regexp.MustCompile(""),
		commits: regexp.MustCompile(git("rev-parse", "HEAD~"))}
	t.Setenv("SELFREPAIR_HOME", o.scratch)
	const look = `echo "sees $(git rev-list --all --count)$(git status --short) $REPAIRBENCH_STAGE$SELFREPAIR_HOME."; `
	for command, want := range map[string]replayScore{
		`printf 'package p\n\nfunc F() { cost() }\n' > b.go`: authors,
		"rm b.go; echo 'package p; func G() {}' > c.go":      greenOtherwise,
		"git checkout -q a.go":                               undone,
		"exit 1":                                             notFixed,
	} {
		o.agent = look + command
		var log strings.Builder
		all, err := o.replayAll(t.Context(), []string{string(r)}, &log)
		if err != nil || len(all) != 1 || all[0].score != want {
			t.Fatalf("%s: got %v, %v, want one case that is %s\n%s", command, all, err, want, &log)
		}
		_, theirs, _ := strings.Cut(log.String(), "-- the diff of the author\n")
		if !strings.Contains(log.String(), "sees 1 M a.go lint.") || (all[0].diff == "") != (want == notFixed) ||
			!strings.Contains(theirs, "+func F() { cost() }") || strings.Contains(theirs, "a.go") {
			t.Errorf("%s:\n%s", command, &log)
		}
	}
}

func TestOnlyASolvedCaseCountsAsSolvedInOneCall(t *testing.T) {
	var out strings.Builder
	printReplayRow(&out, "kind", []replayed{{calls: 1}, {calls: 2}, {}, {calls: 1, score: failsTests}})
	if want := "| 4 | 3 | 0 | 0 | 1 | 0 | 0 | 1 |"; !strings.Contains(out.String(), want) {
		t.Errorf("no %q in %s", want, &out)
	}
}
