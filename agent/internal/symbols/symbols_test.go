package symbols

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/patch"
)

// Each sample has a function post with a parameter amount, and a type Account with a field owner and a method close.
var samples = map[string]struct{ text, declares string }{
	"a.go": {`package a

import (
	"fmt"
)

const (
	Low, High = 1, 2
	Middle
)

var token = "s3cret"

type (
	ID   int
	Pair struct{ X, Y int }
)

type Account struct {
	fmt.Stringer
	owner string ` + "`json:\"o\"`" + `
	Tags  map[string]struct{}
}

type Store[T any] interface {
	Get(id ID) (T, error)
}

func (a *Account) close() interface{} {
	if a != nil {
		flush(a, 1)
	}
	return nil
}

func post[T any](
	amount int,
) int {
retry:
	var local = 2
	return total(local, 10)
}
`, "value Low, value High, value Middle, value token, type ID, type Pair, field Pair.X, field Pair.Y, type Account, " +
		"field Account.owner, field Account.Tags, type Store, function Store.Get, function Account.close, " +
		"function post"},

	"a.py": {`"""def no(): pass"""
import os

token = "s3cret"
try:
    LIMIT: int = 3
except ImportError:
    pass

@dataclass(frozen=True)
class Account(Base):
    owner: str
    tags = {
        "a": 1,
    }

    @property
    async def close(self) -> None:
        if self:
            flush(self, 1)

def post(
    amount: int,
) -> int:
    local = 2; other = 3
    return total(local, 10)
`, "value token, value LIMIT, type Account, field Account.owner, field Account.tags, function Account.close, " +
		"function post"},

	"a.ts": {`import { total } from "./total";

export const token = "s3cret";
export enum Level { Low = 1 << 2, High }
export type ID = string | number;
interface Store<T> { get(id: ID): T; readonly size?: number }
export const twice = async (n: number): Promise<number> => n * 2;

@Entity({ name: "a" })
export default class Account extends Base<string> {
  private owner: string;
  #tags = new Map<string, number>()

  async close(): Promise<void> {
    if (this) {
      flush(this, 1);
    }
  }

  get size() { return 1; }
}

export function post(amount: number): { n: number } {
  const local = 2;
  return total(local, 10);
}
describe("x", () => {});
`, "value token, type Level, variant Level.Low, variant Level.High, type ID, type Store, function Store.get, " +
		"field Store.size, " +
		"function twice, type Account, field Account.owner, field Account.tags, function Account.close, " +
		"function Account.size, function post"},

	"a.rs": {`use std::fmt;

pub const TOKEN: &str = "s3cret";
pub struct Id(u32);
enum Level { Low(u8, u8), High { by: u8 } }

#[derive(Debug)]
pub(crate) struct Account<'a> {
    #[serde(default)]
    pub owner: &'a str,
    tags: HashMap<String, u8>,
}

trait Store { fn get(&self) -> u8; }

impl<'a> Account<'a> {
    pub async fn close(&self) {
        if self.open {
            flush(self, 1);
        }
    }

    const fn size() -> u8 { 1 }
}

impl<T: Into<u8>> From<T> for Id {
    fn from(_: T) -> Id { Id(0) }
}

pub fn post<T>(amount: T) -> u8
where
    T: Copy,
{
    const LOCAL: u8 = 2;
    total(LOCAL, 10)
}
`, "value TOKEN, type Id, type Level, variant Level.Low, variant Level.High, type Account, field Account.owner, " +
		"field Account.tags, " +
		"type Store, function Store.get, function Account.close, function Account.size, function Id.from, " +
		"function post"},

	"A.java": {`package a;

import java.util.Map;

@Entity(name = "a")
public abstract class Account extends Base {
    private static final String TOKEN = "s3cret";
    private String owner;
    Map<String, int[]> tags, notes;

    enum Level {
        LOW(1), HIGH(2) { };
        int by(int a, int b) throws A, B { return 1; }
    }

    @Override
    public void close()
            throws IOException {
        if (open) {
            flush(this, 1);
        }
    }

    abstract int post();

    static <T> int post(T amount) {
        int local = 2;
        return total(local, 10);
    }
}
`, "type Account, field Account.TOKEN, field Account.owner, field Account.tags, field Account.notes, " +
		"type Account.Level, " +
		"variant Account.Level.LOW, variant Account.Level.HIGH, function Account.Level.by, function Account.close, " +
		"function Account.post, function Account.post"},

	"a.cpp": {`#include <stdio.h>
#define TWICE(n) \
	do { n; n; } while (0)

namespace bank {
static const char *token = "s3cret";
typedef enum { LOW, HIGH } level;
typedef int (*handler)(void *);
typedef unsigned char byte;
struct later;
typedef struct {
	int x, y;
#ifdef WIDE
	void (*draw)(int);
#endif
} pair;

class Account : public Base {
public:
	int size() { return 1; }
	std::string owner;
};

void Account::close() {
	if (open) {
		flush(this, 1);
	}
}

static int
post(int amount)
{
	int local = 2;
#ifdef WIDE
	int wide = 3;
#endif
	return total(local, 10);
}
}
`, "value TWICE, value token, type level, variant level.LOW, variant level.HIGH, type handler, type byte, " +
		"type pair, field pair.x, field pair.y, " +
		"field pair.draw, type Account, function Account.size, field Account.owner, function Account.close, " +
		"function post"},
}

func list(all []*Declaration) (names []string) {
	for _, d := range all {
		names = append(append(names, fmt.Sprintf("%s %s", d.Kind, d.FullName())), list(d.members)...)
	}
	return names
}

func TestWhatFilesDeclare(t *testing.T) {
	for file, sample := range samples {
		for _, text := range []string{sample.text, strings.ReplaceAll(sample.text, "\n", "\r\n")} {
			got := strings.Join(list(declarations(all.Toolchains.Language(file), file, text)), ", ")
			if got != sample.declares {
				t.Errorf("%s declares\n%s, want\n%s", file, got, sample.declares)
			}
		}
	}
}

func told(moved map[string]string, changes ...patch.Change) string {
	var lines []string
	for _, d := range Compare(all.Toolchains, baseline.Change{Patch: patch.Of(changes...), Moved: moved}) {
		lines = append(lines, d.String())
	}
	return strings.Join(lines, "; ")
}

func TestTheSameEditsInEveryLanguage(t *testing.T) {
	for file, sample := range samples {
		post, comment := "function post", all.Toolchains.Language(file).Syntax.LineComment
		if path.Ext(file) == ".java" {
			post = "method Account.post"
		}
		sent := strings.Replace(strings.Fields(post)[1], "post", "send", 1)
		for _, c := range []struct {
			edits []string
			want  string
		}{
			{[]string{"\n\n", "\n\n" + comment + " post(\n\n", ", 10", ",  10"}, ""},
			{[]string{"owner", "holder"}, "renamed field Account.owner to Account.holder in FILE"},
			{[]string{"close", "shut", ", 1)", ", 2)"}, "renamed method Account.close to Account.shut in FILE"},
			{[]string{"amount", "cents"}, "changed the signature of " + post + " in FILE"},
			{[]string{", 10", ", 11"}, "changed " + post + " in FILE"},
			{[]string{"post(\n", "send(\n", "post[", "send[", "post<", "send<", "post(a", "send(a", "post(T",
				"send(T", "post(i", "send(i"},
				"renamed " + post + " to " + sent + " in FILE"},
			// A lost bracket harms no declaration but its own.
			{[]string{", 1)", ", 1"}, "changed method Account.close in FILE"},
			{[]string{"flush(", "flush "}, "changed method Account.close in FILE"},
			{[]string{"flush(", "{ flush("}, "changed method Account.close in FILE"},
			{[]string{"flush(", "} flush("}, "changed method Account.close in FILE"},
		} {
			got := told(nil, patch.Change{Path: file, Before: sample.text,
				After: strings.NewReplacer(c.edits...).Replace(sample.text)})
			if want := strings.ReplaceAll(c.want, "FILE", file); got != want {
				t.Errorf("%q in %s:\n got %s\nwant %s", c.edits, file, got, want)
			}
		}
		after := strings.Replace(sample.text, "s3cret", "s3cond", 1)
		got := told(nil, patch.Change{Path: file, Before: sample.text, After: after})
		if !strings.HasPrefix(got, "changed ") || strings.Contains(got, "s3c") {
			t.Errorf("a new literal in %s: %s", file, got)
		}
	}
}

func TestPairing(t *testing.T) {
	const one, two = "func One() int { return add(1, 2) }\n", "func Two(s string) { print(s) }\n"
	const box = "type Box struct {\n\tW int\n\tLabel string\n}\n"
	edit := func(before, after string) []patch.Change {
		return []patch.Change{{Path: "a.go", Before: before, After: after}}
	}
	for _, c := range []struct {
		changes []patch.Change
		want    string
	}{
		{edit(one+two, two+one), ""},
		{edit(one, one+box), "added type Box in a.go"},
		{edit(one+two, two), "removed function One in a.go"},
		{edit(one, "func Other() int { panic(nil) }\n"), "removed function One in a.go; added function Other in a.go"},
		{edit(one, "func Sum(n int) int { return add(1, 2) }\n"),
			"renamed function One to Sum in a.go, and changed its signature"},
		{edit(box, strings.Replace(box, "Box", "Crate", 1)), "renamed type Box to Crate in a.go"},
		{edit(box, strings.Replace(box, "W int", "W uint", 1)), "changed the signature of field Box.W in a.go"},
		{edit(box, "type Box struct {\n\tLabel string\n\tCount int\n}\n"),
			"removed field Box.W in a.go; added field Box.Count in a.go"},
		{edit("const A = 1\n", "const B = 1\nconst C = 1\n"),
			"removed value A in a.go; added value B in a.go; added value C in a.go"},
		{append(edit(one+box, one), patch.Change{Path: "b/b.go", After: box, Created: true}),
			"moved type Box from a.go to b/b.go"},
		{[]patch.Change{{Path: "notes.txt", Before: one, After: two}}, ""},
	} {
		if got := told(nil, c.changes...); got != c.want {
			t.Errorf("%v:\n got %s\nwant %s", c.changes, got, c.want)
		}
	}
	got := told(map[string]string{"b.go": "a.go"}, patch.Change{Path: "a.go", Before: one + two, Deleted: true},
		patch.Change{Path: "b.go", After: one + strings.Replace(two, "Two", "Say", 1), Created: true})
	if want := "moved function One from a.go to b.go; renamed function Two to Say in b.go"; got != want {
		t.Errorf("in a moved file: %s", got)
	}
}

func FuzzDeclarationsLieInTheirFile(f *testing.F) {
	for _, sample := range samples {
		for i := 0; i < len(sample.text); i += 97 {
			f.Add(sample.text[:i] + sample.text[min(i+40, len(sample.text)):])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for file := range samples {
			if slices.ContainsFunc(declarations(all.Toolchains.Language(file), file, text), func(d *Declaration) bool {
				return d.Name == "" || d.Start >= d.End || !strings.Contains(text[d.Start:d.End], d.Name)
			}) {
				t.Errorf("as %s, a declaration lies outside its bytes", file)
			}
		}
	})
}
