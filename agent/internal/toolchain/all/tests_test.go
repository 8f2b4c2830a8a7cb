package all

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/testkit"
)

func TestWhatIsATest(t *testing.T) {
	// A name that starts with "+" is source. The others are tests, their helpers or their data.
	for _, project := range []map[string]string{
		{"+main.go": "import \"m/fixtures\"", "+fixtures/a.go": "", "+spec/cart.go": "", "spec/total_test.go": "",
			"+open_spec.go": "", "spec/testdata/a.go": "", "fixtures/want.json": "", "spec/check.go": "t *testing.T"},
		{"+main.go": "", "main_test.go": "import \"m/fixtures\"", "fixtures/users.go": "", "test/helper.go": ""},
		{"+app.py": "from shop.fixtures import league", "+shop/fixtures/league.py": "", "+spec/cart.py": "",
			"+templates/mail.py": "", "tests/fixtures/a.py": "", "tests/test_a.py": "import fixtures, spec.cart"},
		{"+app.py": "", "fixtures/users.py": "", "test_users.py": "from fixtures import users"},
		{"+fixtures/league.py": "", "tests/test_league.py": "from fixtures import league"},
		{"+index.js": "", "spec/cartSpec.js": "describe('a')", "spec/helpers/make.js": "", "a.spec.js": "",
			"+spec/rules.js": "", "spec/rules.test.js": ""},
		{"+src/index.ts": "import { a } from './spec/a'", "+src/spec/a.ts": "", "src/spec/a.spec.ts": ""},
		{"+src/lib.rs": "pub mod spec;\n#[cfg(test)]\nmod fixtures;\n", "+src/spec/mod.rs": "",
			"src/fixtures/mod.rs": ""},
		{"+src/main/java/spec/A.java": "", "+src/main/java/test/LoadTest.java": "", "src/test/java/spec/Make.java": ""},
		{"+main.c": `#include "cart.h"`, "+spec/cart.h": "", "spec/all.c": "int main() { assert(1); }"},
	} {
		files := map[string]string{}
		for name, text := range project {
			files[strings.TrimPrefix(name, "+")] = text
		}
		snap, err := shadow.Open(t.TempDir(), testkit.Folder(t, files), shadow.Options{}).Snapshot(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		for name := range project {
			if file, source := strings.CutPrefix(name, "+"); Toolchains.IsTestIn(snap, file) == source {
				t.Errorf("%s is mistaken in %v", name, project)
			}
		}
	}
}
