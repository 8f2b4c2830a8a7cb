package fuzz_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"selfrepair/agent/internal/check/checktest"
	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/llm"
	"selfrepair/agent/internal/propose/model"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/config"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/secret"
	"selfrepair/internal/testkit"
)

const program = "package p\n\nfunc A() int {\n\treturn 1\n}\n"

func block(path, search, replace string) string {
	return path + "\n<<<<<<< SEARCH\n" + search + "=======\n" + replace + ">>>>>>> REPLACE\n"
}

// sources returns a function that gives a project in which a.go has some text.
func sources(f *testing.F) func(text string) model.Source {
	tree := checktest.Session(f, testkit.Folder(f, map[string]string{"a.go": program, ".env": "A=1\n"})).Tree
	return func(text string) model.Source {
		return model.NewSource(guard.Guard{Toolchains: all.Toolchains, Tree: tree.Then(patch.Of(patch.Change{Path: "a.go", Before: program, After: text}))}, nil)
	}
}

// Any patch from a reply starts from the files as they are, stays in the project, and writes no redaction mark.
func FuzzReply(f *testing.F) {
	f.Add(program, `{"summary": "s", "location": {"file": "a.go", "line": 4}}`+"\n"+block("**`a.go`**", "    return 1\n", "    if x {\n        y\n    }\n"))
	f.Add(program, "<think>\nhm</think>a.go\n```go\nfunc A() int {\n\treturn 2\n}\n```\nREAD: a.go")
	f.Add("\ufeffa\r\npassword = \"hunter2hunter2\"\n\xe9 b", block("", "b\n", "c\n")+block("new.go", "", "x\n"))
	f.Add("a\nb\nc\n", block("a.go", "", "a\nb\nd\n"))
	f.Add("x.f(a, g(b),)\n", block("ALL SITES", "$r.f($a, $$rest)\n", "f($r, $$rest, $a.b)\n"))
	f.Add(program, `{"move": ["a.go#A -> b.go", "a.go -> c/a.go"], "delete": ["b.go", ".env"]}`)
	source, problems := sources(f), []problem.Problem{{Path: "a.go", Line: 1}}
	f.Fuzz(func(t *testing.T, text, said string) {
		s, reply := source(text), model.ReadReply(said)
		if summary := reply.Diagnosis.Summary; lines.Plain(summary) != summary {
			t.Fatalf("the summary %q is not plain", summary)
		}
		drafted, _ := reply.Draft(s, []string{"new.go"})
		reply.Blocks = append(reply.Blocks, s.Rewrites(reply, problems)...)
		edited, _ := reply.Patch(s, problems)
		for _, c := range slices.Concat(drafted, edited) {
			before, exists := s.Guard.Tree.Read(c.Path)
			if reply.Malformed || !filepath.IsLocal(c.Path) || c.Path == ".env" || before != c.Before || exists == c.Created ||
				strings.Count(c.After, secret.Mark) > strings.Count(c.Before, secret.Mark) {
				t.Fatalf("got %#v", c)
			}
		}
	})
}

// A block that names one line changes no byte before or after that line.
func FuzzEditKeepsOtherBytes(f *testing.F) {
	f.Add("\ufeffa\r\n\xe9\n", "\tz\r\ny", "b\n  c\n", true)
	f.Add("", "", "", false)
	source := sources(f)
	f.Fuzz(func(t *testing.T, head, tail, replace string, spaces bool) {
		const line = "the(one, line)"
		if strings.Contains(head+tail, "the") || strings.Contains(replace, "SEARCH") {
			return
		}
		head, search := head+"\n", "\t"+line+"\n"
		text := head + search + tail
		if spaces {
			search = "  " + line + "\n"
		}
		p, _ := model.ReadReply(block("a.go", search, replace+"\n")).Patch(source(text), nil)
		if len(p) > 0 && (!strings.HasPrefix(p[0].After, head) || !strings.HasSuffix(p[0].After[len(head):], tail)) {
			t.Fatalf("got %q from %q", p[0].After, text)
		}
	})
}

// A stream gives its text whole, whatever comments come between its events.
// One with no end is never a reply.
func FuzzProviderStream(f *testing.F) {
	f.Add("hi", "keep-alive", "event: ping\ndata: {}\n\n")
	f.Add("a\n\ndata: [DONE]", "", `data: {"error":{"message":"busy"}}`+"\n\n")
	var body atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, body.Load().(string))
	}))
	f.Cleanup(server.Close)
	f.Setenv("SELFREPAIR_API_KEY", "")
	dialects := []struct {
		provider, delta, end string
		client               *llm.Client
	}{
		{provider: "openai", delta: `{"choices":[{"delta":{"content":%s}}]}`, end: `{"choices":[{"delta":{},"finish_reason":"stop"}]}`},
		{provider: "anthropic", delta: `{"type":"content_block_delta","delta":{"text":%s}}`, end: `{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`},
	}
	for i, d := range dialects {
		settings := config.Defaults().Model
		settings.Provider, settings.BaseURL, settings.Name, settings.MaxRetries = d.provider, server.URL, "scripted", 0
		dialects[i].client = llm.NewClient(settings, nil)
	}
	f.Fuzz(func(t *testing.T, text, comment, noise string) {
		quoted, _ := json.Marshal(text)
		comment = ":" + strings.NewReplacer("\n", "\n:", "\r", "\r:").Replace(comment) + "\n\n"
		for _, d := range dialects {
			ask := func(stream string) (llm.Response, error) {
				body.Store(stream)
				return d.client.Ask(t.Context(), []llm.Message{{Role: "user", Content: "hello"}}, 50, func(string) {})
			}
			event := "data: " + fmt.Sprintf(d.delta, quoted) + "\r\n\r\n"
			if got, err := ask(event + comment + event + "data:" + d.end + "\n\n"); utf8.ValidString(text) && (err != nil || got.Text != text+text) {
				t.Fatalf("%s: got %+v, %v", d.provider, got, err)
			}
			if got, err := ask(event + noise); err == nil && !strings.Contains(strings.ToLower(noise), "reason") && !strings.Contains(noise, "[DONE]") {
				t.Fatalf("%s: an unfinished stream gave %+v", d.provider, got)
			}
		}
	})
}
