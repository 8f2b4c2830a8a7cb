package guard_test

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/patch"
	"selfrepair/internal/testkit"
)

const rustSource = `/// ` + "```" + `
/// assert_eq!(total(&[9]), 9);
/// ` + "```" + `
pub fn total<'a>(prices: &'a [u32]) -> u32 {
    prices.iter().product()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(total(&[3, 4]), 7);
    }
}
`

func TestInlineTests(t *testing.T) {
	const closed = "may not be edited"
	faulted := func(word string) string { return strings.Replace(rustSource, word, "«"+word+"»", 1) }
	misspelt := strings.Replace(rustSource, "total(&[3", "«totl»(&[3", 1)
	review(t, "src/lib.rs", nil, nil, []edit{
		{name: "the code", text: rustSource, from: "product", to: "sum"},
		{name: "a function before the tests", text: rustSource, from: "#[cfg(test)]", to: "fn more(n: u32) -> u32 { n * 2 }\n\n#[cfg(test)]"},
		{name: "expectation", text: rustSource, from: "7", to: "12", refused: closed},
		{name: "doc example", text: rustSource, from: ", 9)", to: ", 1)", refused: closed},
		{name: "ignored", text: rustSource, from: "    #[test]", to: "    #[ignore]\n    #[test]", refused: closed},
		{name: "switched off", text: rustSource, from: "#[cfg(test)]", to: "#[cfg(windows)]\n#[cfg(test)]", refused: closed},
		{name: "a stand-in for tests", text: rustSource, from: "pub fn", to: "#[cfg(test)]\npub fn", refused: closed},
		{name: "an error in the code opens no test", text: faulted("product"), from: "7", to: "12", refused: closed},
		{name: "made to compile", text: misspelt, message: "cannot find function `totl`", from: "totl", to: "total", doubted: "now calls total"},
		{name: "an import", text: misspelt, message: "cannot find function `totl`", from: "    use super::*;", to: "    use super::*;\n    use crate::totl;"},
		{name: "weakened on the way", text: misspelt, message: "cannot find function `totl`", from: "totl(&[3, 4]), 7", to: "total(&[3, 4]), 12", refused: "changes 7"},
	})
}

func TestInlineTestsAllowed(t *testing.T) {
	g := newGuard(t, testkit.Folder(t, map[string]string{"lib.rs": rustSource}))
	g.AllowTestEdits = true
	step := patch.Of(patch.Change{Path: "lib.rs", Before: rustSource, After: strings.Replace(rustSource, "7", "12", 1)})
	if _, err := verdict(g, step...); err != nil {
		t.Errorf("an allowed edit to a test was refused: %v", err)
	}
	step[0].After = strings.Replace(step[0].After, "prices.iter().product()", "todo!()", 1)
	if _, err := verdict(g, step...); err == nil || !strings.Contains(err.Error(), "in place of code") {
		t.Errorf("refusal = %v, want one for the code beside the test", err)
	}
	respelt := patch.Of(patch.Change{Path: "lib.rs", Before: rustSource, After: strings.Replace(rustSource, "adds", "add", 1)})
	if !guard.Intrudes(respelt, all.Toolchains) {
		t.Error("an edit to a test may be applied unasked")
	}
}
