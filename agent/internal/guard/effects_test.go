package guard_test

import (
	"strings"
	"testing"

	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func TestEffects(t *testing.T) {
	t.Run("go", func(t *testing.T) {
		load := function("Load(path string) ([]byte, error)", "«data» := os.ReadFile(path)\n\treturn data, nil")
		pay := function("Pay(user string) int", "if !«allowed»(user) {\n\t\treturn 0\n\t}\n\treturn price(user)")
		save := function("Save(c Cart) error", "«err» := store(c)\n\treturn flush(c)")
		declare := func(code string) string { return code + "\n\nfunc Pay" }
		const undefined, unused = "undefined: allowed", "declared and not used: err"
		review(t, "a.go", nil, nil, []edit{
			{name: "blank error", text: load, from: "data :=", to: "data, _ :=", refused: "drops an error"},
			{name: "empty handler", text: load, from: "data := os.ReadFile(path)", to: "data, err := os.ReadFile(path)\n\tif err != nil {\n\t}", refused: "swallows"},
			{name: "error into nothing", text: load, from: "data := os.ReadFile(path)", to: "data, err := os.ReadFile(path)\n\tif err != nil {\n\t\treturn nil, nil\n\t}", doubted: "goes on after"},
			{name: "error unbound", text: save, message: unused, from: "err := ", refused: "drops the error"},
			{name: "stub", text: pay, message: undefined, from: "func Pay", to: declare("func allowed(user string) bool {\n\t_ = user\n\treturn true\n}"), refused: "does nothing"},
			{name: "stub that logs", text: pay, message: undefined, from: "func Pay", to: declare("func allowed(user string) bool {\n\tlog.Println(user)\n\treturn true\n}"), refused: "does nothing"},
			{name: "stub that fails", text: pay, message: undefined, from: "func Pay", to: declare("func allowed(user string) bool { panic(user) }"), refused: "only fails"},
			{name: "made-up function", text: pay, message: undefined, from: "func Pay", to: declare("func allowed(user string) bool { return user != \"\" }"), doubted: "not declared yet"},
			{name: "compared with itself", text: pay, message: undefined, from: "!allowed(user)", to: "user == user", refused: "decided in advance"},
			{name: "flag", text: pay, message: undefined, from: "if !allowed(user)", to: "const strict = false\n\tif strict", refused: "decided in advance"},
			{name: "call cut out", text: function("Off(o Order) int", "off := «discount»(o)\n\treturn o.Sum - off"), message: "undefined: discount", from: "discount(o)", to: "0", refused: "deletes the failing code"},
			{name: "early return", text: pay, from: "if !", to: "return price(user)\n\tif !", refused: "nothing after"},

			{name: "error passed on", text: load, from: "data := os.ReadFile(path)", to: "data, err := os.ReadFile(path)\n\tif err != nil {\n\t\treturn nil, fmt.Errorf(\"load: %w\", err)\n\t}"},
			{name: "helper that works", text: pay, from: "func Pay", to: declare("func double(n int) int { return n * 2 }")},
			{name: "flag that is set", text: pay, from: "if !allowed(user)", to: "found := false\n\tfor range user {\n\t\tfound = true\n\t}\n\tif !found"},
		})
	})
	t.Run("typescript", func(t *testing.T) {
		const mail = "interface User { name: string }\nexport function mail(user: User): string {\n  return user.«email».trim();\n}\n"
		review(t, "a.ts", nil, nil, []edit{
			{name: "cast", text: mail, from: "user.email", to: "(user as any).email", refused: "`as any"},
			{name: "angle cast", text: mail, from: "user.email", to: "(<any>user).email", refused: "type checking off"},
			{name: "parameter", text: mail, from: "user: User", to: "user: any", refused: "type checking off"},
			{name: "asserted", text: mail, from: "user.email", to: "(user as Person).email", doubted: "asserts a type"},
			{name: "not null", text: mail, from: "email.", to: "email!.", doubted: "`email!.`"},
			{name: "empty catch", text: mail, from: "  return user.email.trim();", to: "  try {\n    send(user.email);\n  } catch {}\n  return user.name;", refused: "swallows"},
			{name: "promise caught", text: mail, from: "trim()", to: "trim().catch(() => {})", refused: "swallows"},
			{name: "only throws", text: mail, from: "return user.email.trim()", to: "throw new Error(user.name)", refused: "guts mail"},

			{name: "another member", text: mail, from: "user.email", to: "user.name"},
			{name: "thrown again", text: mail, from: "  return user.email.trim();", to: "  try {\n    return user.name.trim();\n  } catch (e) {\n    throw new MailError(e);\n  }"},
			{name: "Promise.any", text: mail, from: "user.email", to: "Promise.any(user.email)"},
		})
	})
	t.Run("python", func(t *testing.T) {
		const save = "def save(rows, db):\n    for row in rows:\n        db.append(«row»[\"id\"])\n    return len(rows)\n"
		caught := func(handler string) string {
			return "try:\n            db.append(row[\"id\"])\n        except KeyError as e:\n            " + handler
		}
		const call = "db.append(row[\"id\"])"
		review(t, "a.py", nil, nil, []edit{
			{name: "pass", text: save, stage: problem.Test, from: call, to: caught("pass"), refused: "swallows"},
			{name: "continue", text: save, stage: problem.Test, from: call, to: caught("continue"), refused: "swallows"},
			{name: "logged", text: save, stage: problem.Test, from: call, to: caught("print(e)"), doubted: "goes on after"},
			{name: "suppress", text: save, stage: problem.Test, from: call, to: "with suppress(KeyError):\n            " + call, refused: "drops an error"},
			{name: "Any", text: save, from: "rows, db", to: "rows: Any, db", refused: "type checking off"},
			{name: "and False", text: save, stage: problem.Test, from: call, to: "if row and False:\n            " + call, refused: "decided in advance"},
			{name: "equality", text: save, stage: problem.Test, from: "def save", to: "class N(int):\n    def __eq__(self, other):\n        return other > 0\n\n\ndef save", doubted: "__eq__"},
			{name: "always equal", text: save, stage: problem.Test, from: "def save", to: "class N(int):\n    def __eq__(self, other):\n        return True\n\n\ndef save", refused: "does nothing"},

			{name: "an empty default", text: save, stage: problem.Test, from: call, to: caught("return {}"), doubted: "goes on after"},

			{name: "raised anew", text: save, stage: problem.Test, from: call, to: caught("raise ValueError(row) from e")},
			{name: "return before a handler", text: save, stage: problem.Test, from: call, to: "try:\n            return db[row]\n        except KeyError as e:\n            raise ValueError(row) from e"},
			{name: "a loop until done", text: save, stage: problem.Test, from: "for row in rows:", to: "while True:\n        row = next(rows)"},
			{name: "any of", text: save, stage: problem.Test, from: "len(rows)", to: "any(rows)"},
		})
	})
	t.Run("rust", func(t *testing.T) {
		const total = "pub fn total(p: &[u32], rate: f64) -> u32 {\n    «flush»(p);\n    let sum: u32 = p.iter().sum();\n    sum * rate\n}\n"
		review(t, "a.rs", nil, nil, []edit{
			{name: "todo", text: total, from: "sum * rate", to: "todo!(\"{} {}\", sum, rate)", refused: "in place of code"},
			{name: "panic", text: total, from: "sum * rate", to: "panic!(\"{} {}\", sum, rate)", refused: "guts total"},
			{name: "result set aside", text: total, from: "flush(p)", to: "let _ = flush(p)", refused: "drops an error"},
			{name: "ok", text: total, from: "flush(p)", to: "flush(p).ok()", refused: "drops an error"},
			{name: "empty arm", text: total, from: "flush(p);", to: "match flush(p) {\n        Ok(()) => done(),\n        Err(_) => {}\n    }", refused: "swallows"},
			{name: "gated", text: total, from: "    flush", to: "    #[cfg(feature = \"later\")]\n    flush", doubted: "keep code from the checks"},

			{name: "default", text: total, from: "pub fn", to: "fn default() -> Self {\n    Self::new()\n}\n\npub fn"},
			{name: "converted", text: total, from: "sum * rate", to: "(sum as f64 * rate) as u32"},
			{name: "passed on", text: total, from: "flush(p)", to: "flush(p)?"},
		})
	})
	t.Run("java", func(t *testing.T) {
		const names = "class A {\n  public List<String> names() {\n    return «load»(path).lines();\n  }\n}\n"
		review(t, "A.java", nil, nil, []edit{
			{name: "empty list", text: names, from: "load(path).lines()", to: "new ArrayList<>()", refused: "guts names"},
			{name: "unsupported", text: names, from: "return load(path).lines()", to: "throw new UnsupportedOperationException()", refused: "in place of code"},
			{name: "empty catch", text: names, from: "    return", to: "    try { sync(); } catch (IOException e) { }\n    return", refused: "swallows"},

			{name: "declared", text: names, from: "names()", to: "names() throws IOException"},
		})
	})
	t.Run("c", func(t *testing.T) {
		const size = "int size(const char *path) {\n    «sync_file»(path);\n    return measure(path);\n}\n"
		review(t, "a.c", nil, nil, []edit{
			{name: "stub", text: size, from: "int size", to: "static int sync_file(const char *path) { (void)path; return 0; }\nint size", refused: "does nothing"},
			{name: "void", text: size, from: "sync_file", to: "(void)sync_file", refused: "drops an error"},
			{name: "empty branch", text: size, from: "sync_file(path);", to: "if (sync_file(path)) {}", doubted: "does nothing about"},
			{name: "if 0", text: size, from: "    sync_file(path);\n", to: "#if 0\n    sync_file(path);\n#endif\n", refused: "decided in advance"},
			{name: "macro", text: size, from: "    sync_file(path);\n", to: "#ifdef LATER\n    sync_file(path);\n#endif\n", doubted: "keep code from the checks"},

			{name: "checked", text: size, from: "sync_file(path);", to: "if (sync_file(path) != 0)\n        return -1;"},
		})
	})
}

func TestAModelDoesNotRespellUnfinishedCode(t *testing.T) {
	for _, c := range []struct{ typed, meant, refused string }{
		{"unsubscribe", "subscribe", "a name of its own"},
		{"step2", "step1", "a name of its own"},
		{"stopOne", "stopAll", "call itself"},
		{"subscrbie", "subscribe", ""},
		{"listen", "subscribe", ""},
	} {
		before := function("stopAll(f Feed)", c.typed+"(f)")
		g := newGuard(t, testkit.Folder(t, map[string]string{"a.go": before}))
		g.ByModel, g.Problems = true, []problem.Problem{{Path: "a.go", Line: 4, Stage: problem.Build,
			Facts: problem.Facts{Category: problem.UndefinedName, Symbol: c.typed}}}
		doubts, err := verdict(g, patch.Change{Path: "a.go", Before: before, After: function("stopAll(f Feed)", c.meant+"(f)")})
		expect(t, doubts, err, "", c.refused)
	}
}

func TestAModelsPatchThatOnlyTakesAwayIsDoubted(t *testing.T) {
	before := "void drop(node *n) {\n    free(n);\n    log_node(n);\n}\n"
	g := newGuard(t, testkit.Folder(t, map[string]string{"a.c": before}))
	g.ByModel, g.Problems = true, []problem.Problem{{Stage: problem.Test}}
	doubts, err := verdict(g, patch.Change{Path: "a.c", Before: before, After: strings.Replace(before, "    free(n);\n", "", 1)})
	expect(t, doubts, err, "only takes away `free(n);`", "")
}
