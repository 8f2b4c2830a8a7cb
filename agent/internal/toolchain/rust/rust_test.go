package rust

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"selfrepair/agent/internal/check/checktest"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func TestWorkspace(t *testing.T) {
	top := testkit.Folder(t, map[string]string{
		"w/Cargo.toml":             "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/old']",
		"w/crates/a/Cargo.toml":    "[lib]\npath = 'x.rs'\n[dependencies]\nb.path = '../../b'\n[target.'cfg(unix)'.dev-dependencies]\nout.path = '../../../out'",
		"w/b/Cargo.toml":           "[lints.clippy]\nall = 'deny'",
		"w/crates/old/Cargo.toml":  "",
		"w/crates/a/in/Cargo.toml": "[workspace]",
		"out/Cargo.toml":           "",
	})
	for dir, want := range map[string]string{"w/crates/a": "w", "w/b": "w", "w/crates/old": "w/crates/old", "w/crates/a/in": "w/crates/a/in", "out": "out"} {
		if got := workspace(filepath.Join(top, dir)); got != filepath.Join(top, want) {
			t.Errorf("workspace(%s) = %s, want %s", dir, got, want)
		}
	}
	if got := pathDependencies(filepath.Join(top, "w")); !slices.Equal(got, []string{filepath.Join(top, "out")}) {
		t.Errorf("path dependencies = %v", got)
	}
	if !usesClippy(filepath.Join(top, "w")) || usesClippy(filepath.Join(top, "out")) {
		t.Error("clippy is not where it is configured, and only there")
	}
}

func TestInlineTests(t *testing.T) {
	for _, marked := range []string{
		"fn a() {}\n«#[ignore]\n#[tokio::test]\nasync fn b<'a>(x: &'a str) { f('}', r#\"\"}\"#); }»\nfn c() {}",
		"«#[cfg(all(unix, test))]\nuse a::B;»\n#[cfg(not(test))]\nfn a() {}\n#[cfg(feature = \"test\")]\nfn b() {}",
		"const S: &str = \"\n#[test]\n\";\n«#[cfg(test)]\nmod unclosed { fn a() {»",
		"«#![cfg(test)]\nfn a() {}»",
		"/// Prose.\n«/// ```\n/// a();\n/// ```»\nfn a() {}",
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		got := text
		for _, r := range slices.Backward(inlineTests(text)) {
			got = got[:r.Start] + "«" + got[r.Start:r.End] + "»" + got[r.End:]
		}
		if got != marked {
			t.Errorf("got\n%s\nwant\n%s", got, marked)
		}
	}
}

func TestSuggestions(t *testing.T) {
	s := checktest.Session(t, testkit.Folder(t, map[string]string{"a.rs": "run();\nlet x = 1;\n"}))
	at := func(start, end int, replacement, applicability string) span {
		return span{File: "a.rs", Start: start, End: end, Replacement: &replacement, Applicability: applicability}
	}
	d := diagnostic{Children: []diagnostic{
		{Message: "import", Spans: []span{at(0, 0, "use a::X;", "MaybeIncorrect"), at(0, 0, "use b::X;", "MaybeIncorrect")}},
		{Message: "fill in", Spans: []span{at(4, 4, "value", "HasPlaceholders")}},
		{Message: "prefix it with an underscore", Spans: []span{at(11, 12, "_x", "MachineApplicable")}},
		{Message: "allow", Spans: []span{at(0, 0, "#[allow(unused)]", "MachineApplicable")}},
		{Message: "wrap", Spans: []span{at(15, 15, "Some(", "MachineApplicable"), at(16, 16, ")", "MachineApplicable")}},
		{Message: "remove", Spans: []span{at(0, 6, "", "MaybeIncorrect")}},
	}}
	var got []string
	for _, fix := range d.fixes(s) {
		got = append(got, fix.Title+strings.Repeat("+", len(fix.Edits["a.rs"]))+strings.Repeat("?", int(fix.Concern.Grade())))
	}
	want := []string{"wrap++", "import: use a::X;+?", "import: use b::X;+?", "remove+?", "fill in: value+??"}
	if !slices.Equal(got, want) {
		t.Errorf("fixes = %q, want %q", got, want)
	}
}

func TestErrorInForeignMacro(t *testing.T) {
	s := checktest.Session(t, testkit.Folder(t, map[string]string{"a.rs": "m!(1);"}))
	var d diagnostic
	if err := json.Unmarshal([]byte(`{"message":"no","code":null,"spans":[{"file_name":"/std/m.rs","is_primary":true,"expansion":{"span":{"file_name":"a.rs","byte_end":5}}}]}`), &d); err != nil {
		t.Fatal(err)
	}
	if got := checktest.Show(s, []problem.Problem{d.problem(s)}); got != "a.rs:1 «m!(1)» compile: no" {
		t.Error(got)
	}
}

func TestFailuresWithoutAnAssertion(t *testing.T) {
	s := checktest.Session(t, testkit.Folder(t, map[string]string{"src/lib.rs": "mod a;\nfn deep() {}\n", "src/a.rs": "\n\nfn errs() {}\n"}))
	r := testReader{cargo: newCargo(s)}
	r.binaries["x-1"], r.binaries["x-2"] = "src/lib.rs", "src/lib.rs"
	for line := range strings.SplitSeq(`     Running unittests src/lib.rs (target/x-1)
test a::errs ... FAILED
test panics - should panic ... ok
failures:
---- a::errs stdout ----
Error: "no"
test quoted ... ok
failures:
error: test failed, to rerun pass --lib
     Running unittests src/lib.rs (target/x-2)
thread 'deep' (7) has overflowed its stack
error: test failed, to rerun pass --lib`, "\n") {
		r.read(line)
	}
	r.finish()
	want := "src/a.rs:3 «fn errs() {}» test: a::errs: Error: \"no\"\nsrc/lib.rs:2 «fn deep() {}» test: deep: it overflowed its stack"
	if got := checktest.Show(s, r.found.Problems); got != want || r.found.Tests.TestsRun != 3 {
		t.Errorf("%d tests, and\n%s", r.found.Tests.TestsRun, got)
	}
}
