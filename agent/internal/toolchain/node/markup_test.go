package node

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A slip is written into a text as «typed|meant».
func halves(marked string) (typed, meant string, at int) {
	before, rest, _ := strings.Cut(marked, "«")
	slip, after, _ := strings.Cut(rest, "»")
	typed, meant, _ = strings.Cut(slip, "|")
	return before + typed + after, before + meant + after, len(before)
}

func siteOf(file, text string, p problem.Problem) *rules.Site {
	f := rules.NewFile(file, text, syntax)
	c := rules.NewCorpus(nil, []*rules.File{f}, bindings)
	return &rules.Site{File: f, Problem: p, Corpus: func() *rules.Corpus { return c }}
}

func TestATagIsMendedAsItsIndentationShows(t *testing.T) {
	const head, foot = "import { Icon, Card } from './ui'\nconst A = () => (\n  <main>\n", "    <hr />\n  </main>\n)\nA()\n"
	jsx := func(markup string) string { return head + markup + "\n" + foot }
	for marked, sure := range map[string]bool{
		jsx("    <div>\n      <div>a</div>«|\n    </div>»"):                           true,
		jsx("    <div>\n      <div>\n        a«|\n      </div>»\n    </div>"):         true,
		jsx("    <>\n      <p>a«|</p>»\n    </>"):                                     true,
		jsx("    <Card of={<Icon id=\"a\" /«|>»}>b</Card>"):                           true,
		jsx("    <div>\n      <«diiv|div»>a</div>\n    </div>"):                       true,
		"const A = () => {\n  return <div>Wrong!«|</div>»;\n};\n":                     true,
		"{#if a}\n\t<a.b «|/»>\n{:else}\n\t<a.b />\n{/if}":                            true,
		"<script>\nlet a«|\n</script>»\n\n<template><p /></template>":                 true,
		"<template><p /></template>\n<«scirpt|script»>\nlet a = b<C>()\n</script>":    true,
		jsx("    <button id={a}«| /»>\n    Delete it"):                                false,
		jsx("    <h1>It's {a}«|</h1>»"):                                               true,
		jsx("    <ul>{a.map((b) => <li>{b}«|</li>»)}</ul>"):                           true,
		jsx("    <p><span>a«|</span>»</p>"):                                           true,
		jsx("    <p>a <b>bold words«|</b>»</p>"):                                      false,
		jsx("    <section>\n      a\n    </«div|section»>"):                           true,
		jsx("    <«sectoin|section»>\n      a\n    </section>"):                       true,
		jsx("    <Card>a</«Crad|Card»>"):                                              true,
		jsx("    <«Crad|Card»>a</Card>"):                                              true,
		jsx("    <p>a<«|/»p>"):                                                        true,
		jsx("    <p>a«|<»/p>"):                                                        true,
		jsx("    «|<»p id=\"b\">a</p>"):                                               true,
		jsx("    <p>a</p«|>»"):                                                        true,
		jsx("    <p«|>»Hello</p>"):                                                    true,
		jsx("    <p id=\"a\"«|>»Hello there</p>"):                                     true,
		jsx("    <button id={a} disabled«|>»\n      Save it\n    </button>"):          true,
		jsx("    <button\n      id={a}«|\n    >»\n      Save it\n    </button>"):      true,
		jsx("    <input id=\"a\"«| /»>"):                                              true,
		jsx("    <Icon id=\"a\" «|/»>"):                                               true,
		jsx("    <Icon id=\"a\" /«|>»"):                                               true,
		jsx("    <div>\n      a\n    </div>\n«    </div>\n|»    <br />"):              true,
		jsx("      <p>a</p>\n«    </nav>\n|»    <br />"):                              false,
		"<template>\n  <div>\n    <br>\n    <p>{{ a }}</p>«|\n  </div>»\n</template>": true,
		"<div>\n\t{#if a}\n\t\tb\n\t{:else}\n\t\tc«|\n\t{/if}»\n</div>":               true,
		"{#each a as b}\n\t<i>{b}</i>\n{/«if|each»}":                                  true,
	} {
		typed, meant, at := halves(marked)
		moves := tagMoves(siteOf("a.tsx", typed, problem.Problem{Start: at, Facts: problem.Facts{Category: problem.BadSyntax}}))
		if len(moves) == 0 {
			t.Errorf("no move for\n%s", typed)
		} else if got, _ := patch.Apply(typed, moves[0].Edits["a.tsx"]); got != meant || rules.Evident(moves) != sure {
			t.Errorf("sure: %v, for\n%s\ngot\n%s", rules.Evident(moves), typed, got)
		}
	}
}
