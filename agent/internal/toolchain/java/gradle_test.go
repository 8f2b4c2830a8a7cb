package java

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/check/checktest"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func TestGradleBuilds(t *testing.T) {
	root := testkit.Folder(t, map[string]string{
		".git/HEAD": "", "settings.gradle.kts": "\uFEFFincludeBuild(\"logic\")\r\nincludeBuild '../out'\r\n",
		"libs/a/build.gradle": "", "logic/settings.gradle": "", "logic/b/build.gradle": "", "buildSrc/settings.gradle": "",
		"demo/settings.gradle": "", "both/pom.xml": "", "both/settings.gradle": "",
		"phone/package.json": "", "phone/android/settings.gradle": "", "phone/android/app/build.gradle": "",
	})
	for dir, want := range map[string]string{"libs/a": ".", "logic/b": ".", "buildSrc": ".", "demo": "demo"} {
		if got := gradleRoot(filepath.Join(root, dir)); got != filepath.Join(root, want) {
			t.Errorf("gradleRoot(%s) = %s, want %s", dir, got, want)
		}
	}
	for dir, want := range map[string]bool{"demo": true, "both": false, "phone/android": false, "phone/android/app": false} {
		if builtByGradle(filepath.Join(root, dir)) != want {
			t.Errorf("builtByGradle(%s) is not %v", dir, want)
		}
	}
	if got := buildsOutside(root); !slices.Equal(got, []string{filepath.Join(root, "../out")}) {
		t.Errorf("buildsOutside = %v", got)
	}
}

func TestGradleLog(t *testing.T) {
	s := checktest.Session(t, testkit.Folder(t, map[string]string{
		"A.java": "class A {\n\tString s = \"😀\" + missing;\n}\n", "my k/B.kt": "val s = \"😀\" + missing\n",
		"build.gradle": "plugins {}\nnothing()\n",
	}))
	kotlin := (&url.URL{Scheme: "file", Path: filepath.ToSlash(s.Path("my k/B.kt"))}).String()
	const quoted = "\n\tString s = \"😀\" + missing;\n\t                  ^\n"
	for log, want := range map[string]string{
		"A.java:1: warning: old\nclass A {\n^\nA.java:2: error: cannot find symbol" + quoted + "  symbol:   variable missing\n" +
			"1 error\n\nFAILURE: Build failed\n  A.java:2: error: again": "A.java:2 «missing» compile: cannot find symbol: variable missing",
		"A.java:1: warning: old\nclass A {\n      ^\nerror: warnings found and -Werror specified":                   "A.java:1 «A» compile: old",
		"e: " + kotlin + ":1:16 Unresolved reference 'missing'.":                                                    "my k/B.kt:1 «missing» compile: Unresolved reference 'missing'.",
		"w: my k/B.kt: (1, 1): old\ne: my k/B.kt: (1, 5): Expecting ')'":                                            "my k/B.kt:1 «s» syntax: Expecting ')'",
		"Build file 'build.gradle' line: 2\n\n* What went wrong:\nA problem.\n> No method nothing()\n\n":            "build.gradle:2 «nothing()» gradle: A problem. > No method nothing()",
		"Build file 'build.gradle' line: 1\n\n* What went wrong:\nPlugin [id: 'a', version: '1'] was not found\n\n": ":0 «» environment: Plugin [id: 'a', version: '1'] was not found; checks download nothing, so run Gradle's `test` once yourself",
		"> Cannot find a Java installation on your machine":                                                         ":0 «» environment: > Cannot find a Java installation on your machine; point JAVA_HOME at the JDK that the project needs",
	} {
		r := newGradleReader(s)
		for line := range strings.SplitSeq("> Task :compileJava\n"+log, "\n") {
			r.read(line)
		}
		r.flush()
		r.found.Conclude(problem.Build, check.Exit{Code: 1, Log: log})
		r.explain()
		if got := checktest.Show(s, r.found.Problems); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
