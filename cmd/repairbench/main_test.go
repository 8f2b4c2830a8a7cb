package main

import (
	"regexp"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

const ledger = `// Package ledger keeps accounts.
package ledger

import (
	"errors"
	"fmt"
	"math/rand"
	"strings"
)

// An Account holds a balance, in cents.
type Account struct {
	Owner   string
	Balance int
	history []int
}

// Open starts an account with a welcome gift.
func Open(owner string) *Account {
	return &Account{Owner: strings.TrimSpace(owner), Balance: rand.Intn(100)}
}

// Withdraw takes an amount out, if the balance covers it.
func (a *Account) Withdraw(amount int) error {
	if amount == 0 || amount > a.Balance {
		return errors.New("refused")
	}
	a.Balance = a.Balance - amount
	a.history = append(a.history, amount)
	return nil
}

func describe(index, amount int) string {
	return fmt.Sprintf("%d: %d", index+1, amount)
}

// Statement lists the withdrawals.
func (a *Account) Statement() string {
	var entries []string
	for index, amount := range a.history {
		entries = append(entries, describe(index, amount))
	}
	return strings.Join(entries, "\n")
}
`

// This seeded sample holds the rules and the scoring together. It is no measure of either.
func TestSeededSample(t *testing.T) {
	t.Setenv("SELFREPAIR_HOME", "") // restored afterwards; the benchmark sets its own
	project := testkit.Folder(t, map[string]string{"go.mod": "module example.com/ledger\n\ngo 1.22\n", "ledger.go": ledger})
	var out strings.Builder
	// Only history can say what a function was renamed to.
	for _, flags := range [][]string{{"-kinds", "^[^hc]|^cu"}, {"-kinds", "rename", "-history"}} {
		if err := benchmark(t.Context(), append(flags, "-n", "1", "-v", project), &out); err != nil {
			t.Fatal(err)
		}
	}
	notHere := regexp.MustCompile(`semicolon|bare quote|tab among|indented|change: `)
	for _, k := range kinds[:len(kinds)-len(frontEndKinds)] {
		if !notHere.MatchString(k.name) && !strings.Contains(out.String(), "| "+k.name+" | 1 / 0 / 0 / 0 |") {
			t.Errorf("%s was not restored:\n%s", k.name, out.String())
		}
	}
}

func TestOnlyLayoutAndImportOrderMayDifferInARestoredFile(t *testing.T) {
	golang := &languages[0]
	for _, c := range []struct {
		old, fresh string
		same       bool
	}{
		{"\t\"errors\"\n\t\"fmt\"\n", "\t\"fmt\"\n\n\t\"errors\"\n", true},
		{"index+1", "index + 1", true},
		{"math/rand", "crypto/rand", false},
		{"index+1, amount", "index, amount+1", false},
		{`"refused"`, `"refused "`, false},
	} {
		if same := golang.essence(strings.Replace(ledger, c.old, c.fresh, 1)) == golang.essence(ledger); same != c.same {
			t.Errorf("%q as %q: same is %t", c.old, c.fresh, same)
		}
	}
}

func TestLayoutThatHasAMeaningMustBeRestored(t *testing.T) {
	for _, c := range [][3]string{
		{"python", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n"},
		{"go", "return\nf()\n", "return f()\n"},
		{"c", "#if A\n#include <a.h>\n#endif\n", "#include <a.h>\n#if A\n#endif\n"},
	} {
		if l := languageNamed(c[0]); l.essence(c[1]) == l.essence(c[2]) {
			t.Errorf("%q counts as %q", c[2], c[1])
		}
	}
	if l := languageNamed("go"); l.essence("package p\n\nimport ()\n") != l.essence("package p\n") {
		t.Error("an empty import counts")
	}
}

func TestOptionalSeparatorsAreNeverDropped(t *testing.T) {
	m := newMaker(languageNamed("typescript"), tree{"a.ts": "f(\n  a,\n);\ng();\n"}, 1)
	if b := missingSeparator(m, "a.ts"); b.broken != nil {
		t.Errorf("made %q", b.broken)
	}
}

func TestHistoryIsHiddenUnlessAskedFor(t *testing.T) {
	t.Setenv("SELFREPAIR_HOME", "")
	project := testkit.Folder(t, map[string]string{"go.mod": "module example.com/ledger\n\ngo 1.22\n", "ledger.go": ledger})
	for flag, want := range map[string]string{"-history=false": "| 0 / 1 / 0 / 0 |", "-history": "| 1 / 0 / 0 / 0 |"} {
		var out strings.Builder
		if err := benchmark(t.Context(), []string{flag, "-kinds", "rename", "-n", "1", "-seed", "3", project}, &out); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: %v\n%s", flag, err, out.String())
		}
	}
}

func TestPairsAreScoredByWhatTheirAuthorsMeant(t *testing.T) {
	t.Setenv("SELFREPAIR_HOME", "")
	files := map[string]string{}
	for name, pair := range map[string][2]string{
		"restored": {"max(1, 2", "max(1, 2)"},
		"offered":  {"max(len(`a`)  len(`b`))", "max(len(`a`), len(`b`))"},
		"wrong":    {"max(1, 2", "max(1, 2, 3)"},
		"left":     {"total", "3"},
	} {
		files[name+"/broken/go.mod"] = "module example.com/a\n\ngo 1.22\n"
		files[name+"/broken/a.go"] = "package a\n\nvar A = " + pair[0] + "\n"
		files[name+"/fixed/a.go"] = "package a\n\nvar A = " + pair[1] + "\n"
	}
	var out strings.Builder
	err := benchmark(t.Context(), []string{"-stage", "build", "-pairs", testkit.Folder(t, files)}, &out)
	want := "1 / 1 / 1 / 1: of 4, 50.0% right at the first offer, 25.0% written unasked, 25.00% wrong writes"
	if err != nil || !strings.Contains(out.String(), want) {
		t.Errorf("%v\n%s", err, out.String())
	}
}

func TestTypedSlipsAreMadeInPython(t *testing.T) {
	const sound = "def f():\n        return 'shop opens'\n"
	for _, k := range singleKinds[len(singleKinds)-6:] {
		m := newMaker(languageNamed("python"), tree{"a.py": sound}, 1)
		if b := m.next(k); b.broken == nil || b.broken["a.py"] == sound {
			t.Errorf("%s made %q", k.name, b.broken)
		}
	}
}
