package java

import (
	"cmp"
	"context"
	_ "embed" // for the init script
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

//go:embed init.gradle
var initScript []byte

func gradleChecks(_, dir string) []check.Check {
	reads := []string{".java", ".kt", ".kts", ".groovy", ".scala"}
	// The first check fills a cache of its own, so it gets as long as tests do.
	return []check.Check{
		{Name: "gradle compile", Stage: problem.Build, Command: "gradle --offline testClasses", Dir: dir, Reads: reads,
			Timeout: 15 * time.Minute, Run: compileWithGradle},
		{Name: "gradle test", Stage: problem.Test, Command: "gradle --offline test", Dir: dir, Reads: reads,
			OnDemand: true, Run: testWithGradle},
	}
}

func compileWithGradle(ctx context.Context, s *check.Session) (check.Findings, error) {
	r := newGradleReader(s)
	err := runGradle(ctx, r, "selfrepairCompile")
	r.found.RecordCompiled(problem.Build, r.units, problem.Passed)
	r.explain()
	return r.found, err
}

func testWithGradle(ctx context.Context, s *check.Session) (check.Findings, error) {
	// Without its reports a test task is never up to date.
	if err := os.RemoveAll(gradleReports(s)); err != nil {
		return check.Findings{}, err
	}
	r := newGradleReader(s)
	r.found.Tests = &problem.TestCounts{}
	if err := runGradle(ctx, r, "selfrepairTest"); err != nil {
		return r.found, err
	}
	names, _ := fs.Glob(os.DirFS(gradleReports(s)), "*/TEST-*.xml")
	for _, name := range names {
		addReport(s, &r.found, filepath.Join(gradleReports(s), name))
	}
	r.explain()
	return r.found, nil
}

func gradleReports(s *check.Session) string { return filepath.Join(s.Scratch("gradle"), "reports") }

// runGradle runs a task of the init script. No daemon of the user's may serve it, since that is outside the sandbox.
func runGradle(ctx context.Context, r *gradleReader, task string) error {
	s := r.session
	program, err := gradleProgram(filepath.Join(s.Tree.Root(), s.Check.Dir))
	if err != nil {
		return err
	}
	home, script := s.Scratch("gradle-home"), filepath.Join(s.Scratch("gradle"), "init.gradle")
	if err := errors.Join(furnish(home), replace(script, initScript)); err != nil {
		return fmt.Errorf("cannot prepare Gradle's private home: %w", err)
	}
	args := slices.Concat([]string{program, "--offline", "--no-daemon", "--no-build-cache", "--continue", "--console=plain",
		"--init-script", script, "--project-cache-dir", filepath.Join(s.Scratch("gradle"), "project"),
		"-Dorg.gradle.logging.level=lifecycle", "-Dorg.gradle.vfs.watch=false", "-Dorg.gradle.welcome=never",
		"-Pkotlin.compiler.execution.strategy=in-process"}, s.Check.Settings.Flags, []string{task})
	env := []string{"GRADLE_USER_HOME=" + home, "SELFREPAIR_REPORTS=" + gradleReports(s),
		"SELFREPAIR_MAX_ERRORS=" + strconv.Itoa(check.MaxProblems)}
	if caches := filepath.Join(gradleHome(), "caches"); toolchain.Exists(caches, "modules-2") {
		env = append(env, "GRADLE_RO_DEP_CACHE="+cmp.Or(os.Getenv("GRADLE_RO_DEP_CACHE"), caches))
	}
	exit, err := s.Exec(ctx, check.Cmd{Args: args, Env: env, Lines: r.read})
	r.flush()
	r.found.Conclude(s.Check.Stage, exit)
	return err
}
