package agent_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"selfrepair/agent"
	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

// shapes are the ways in which files hold a secret. NAME is a telling name, VALUE the secret, ESCAPED that in a URL.
var shapes = map[string][]string{
	"p/a.py": {`NAME: str = "VALUE"`, `x = os.environ.get("NAME", "VALUE")`, `f(user="me", NAME='VALUE')`,
		`x = {"NAME": "VALUE"}`, `x = "host=db password=VALUE dbname=shop"`, `x = "redis://:ESCAPED@db/0"`},
	"p/a.go": {`var NAME string = "VALUE"`, "var x = T{NAME: `VALUE`}", `var x = cmp.Or(os.Getenv("NAME"), "VALUE")`,
		`var x = "me:ESCAPED@tcp(db)/shop"`},
	"p/a.ts": {`const NAME: string = 'VALUE';`, `x = process.env.NAME ?? "VALUE";`, `// postgres://me:ESCAPED@db/shop`},
	"p/a.rs": {`const NAME: &'static str = "VALUE";`, `let x = env::var("NAME").unwrap_or("VALUE".into());`},
	"p/A.java": {`static final String NAME = "VALUE";`, `x.put("NAME", "VALUE");`,
		`x = "Server=db;Password=VALUE;Pooling=true";`},
	"p/a.c":           {`#define NAME "VALUE"`, `const char NAME[] = "VALUE";`},
	"p/app.yaml":      {`NAME: VALUE`, `  NAME: "VALUE"`},
	".env":            {`NAME=VALUE`, `export NAME="VALUE"`, `DATABASE_URL=postgres://me:ESCAPED@db/shop`},
	"p/.env.local":    {`NAME=VALUE # ours`, `NAME = 'VALUE'`},
	"p/secrets.json":  {`{"NAME": "VALUE"}`},
	"p/private/a.csv": {`7,VALUE,open`},
	"p/ignored.json":  {`{"card": "VALUE"}`},
}

// A garden is a repository with secrets planted in it.
type garden struct {
	*rand.Rand
	files   map[string]string
	secrets []string
	log     string
}

func (g *garden) pick(all ...string) string { return all[g.IntN(len(all))] }

func (g *garden) letters(from string, n int) (text string) {
	for range n {
		text += g.pick(strings.Split(from, "")...)
	}
	return text
}

func (g *garden) plant(file, shape string) {
	const consonants = "bcdfghjkmnpqrstvwxzBCDFGHJKMNPQRSTVWXZ"
	data := strings.Contains(shape, "7,") || strings.Contains(shape, "card")
	value := g.letters(consonants, 2) + g.letters("23456789", 1) + g.letters(consonants, 3)
	if g.IntN(3) > 0 {
		value += g.pick("", "-", "@", "_") + g.letters(consonants+"23456789", 6+g.IntN(24))
	}
	name := g.pick("DB_PASS", "API_TOKEN", "SMTP_PASSWORD", "clientSecret", "secret_key", "apiKey")
	line := strings.NewReplacer("NAME", name, "VALUE", value, "ESCAPED", url.QueryEscape(value)).Replace(shape)
	g.files[file] += line + "\n"
	g.secrets = append(g.secrets, value)
	g.log += fmt.Sprintf(g.pick("got %s, want none\n", "assert ['%s'] == []\n", "%q\n"), value)
	if len(value) > 16 && !data {
		g.log += fmt.Sprintf("E '%s...%s'\n", value[:6+g.IntN(3)], value[len(value)-6-g.IntN(3):])
	}
}

// scrambled is its own inverse. With it the check can print what no file of the project holds.
func scrambled(text string) string {
	return strings.Map(func(r rune) rune {
		if lower := r | ' '; 'a' <= lower && lower <= 'z' {
			return r - (lower - 'a') + (lower-'a'+13)%26
		}
		return r
	}, text)
}

func TestPlantedSecretsReachNoRequestAndNoRecord(t *testing.T) {
	testkit.Need(t, "sh")
	for seed := range uint64(testkit.Soak(4, 100)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := &garden{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{}}
			for _, file := range slices.Sorted(maps.Keys(shapes)) {
				for _, shape := range shapes[file] {
					g.plant(file, shape)
				}
			}
			g.files["p/a.py"] += "ready = False; password = 'tulip'; host = 'localhost'; port = 5432\n"
			g.files[".env"] += "SECRET_HOST=localhost\nDB_PASSWORD=5432\n"
			g.files[".git/HEAD"], g.files["p/.gitignore"], g.files["p/said"] = "", "ignored.json", scrambled(g.log)
			g.files["p/.selfrepair.toml"] = "[repair]\nexclude = ['private/']\n[[check]]\nstage = 'test'\n" +
				"command = 'grep -q True a.py || { tr a-zA-Z n-za-mN-ZA-M <said; cat a.* A.java; exit 1; }'\n"
			home, root := t.TempDir(), filepath.Join(testkit.Folder(t, g.files), "p")
			t.Setenv("SELFREPAIR_HOME", home)
			const shown = "ready = False; password = '[redacted]'; host = 'localhost'; port = 5432"
			model := testkit.StartModel(
				testkit.Reply{Text: `{"read": ["a.py", "a.go", "a.ts", "a.rs"]}`},
				testkit.Reply{Text: `{"read": ["A.java", "a.c", "app.yaml", "../.env"], "search": ["=", ":"]}`},
				testkit.Edit("a.py", shown, strings.Replace(shown, "False", "None", 1)),
				testkit.Edit("a.py", shown, strings.Replace(shown, "False", "True", 1)),
			).Use(t)
			project, err := agent.Open(root, agent.Options{})
			if err != nil {
				t.Fatal(err)
			}
			texts := map[string]string{"a result for MCP": project.Redactor(t.Context())(g.log)}
			host := project.OnDisk(true)
			host.Events = func(e run.Event) {
				// The last is for the person, and is stored as the record.
				if _, last := e.(run.Done); !last {
					data, _ := json.Marshal(e)
					texts["the events"] += string(data)
				}
			}
			result := project.Repair(t.Context(), agent.Request{}, host)
			want := strings.Replace(g.files["p/a.py"], "False", "True", 1)
			if got, _ := os.ReadFile(filepath.Join(root, "a.py")); string(got) != want {
				t.Errorf("the patch beside a secret came to %+v:\n%s", result, got)
			}
			for i, request := range model.Requests() {
				texts[fmt.Sprint("request ", i+1)] = request.Text
			}
			records, err := testkit.Contents(filepath.Join(home, "state"))
			if err != nil || len(records) == 0 {
				t.Fatalf("no record: %v", err)
			}
			maps.Copy(texts, records)
			for where, text := range texts {
				for _, value := range append(g.secrets, "'tulip") {
					for _, part := range []string{value[:6], value[len(value)-6:]} {
						if at := strings.Index(text, part); at >= 0 {
							t.Errorf("%s has %s of %s: %s", where, part, value, text[max(at-40, 0):at+6])
						}
					}
				}
			}
		})
	}
}
