package lex

import (
	"strings"
	"testing"
)

var script = Syntax{LineComment: "//", Quotes: `"'`, LongQuotes: []string{"`"}, BareText: true}

// shown puts a string in ‹›, a comment in «» and the text of markup in ⟨⟩.
func shown(tokens []Token) string {
	var all []string
	for _, t := range tokens {
		around := map[Kind][2]string{String: {"‹", "›"}, Comment: {"«", "»"}, Text: {"⟨", "⟩"}}[t.Kind]
		all = append(all, around[0]+t.Text+around[1])
	}
	return strings.Join(all, " ")
}

func TestScriptsAndMarkupAreToldApart(t *testing.T) {
	for text, want := range map[string]string{
		`a = /\/*$/g; b`:                         `a = ‹/\/*$/g› ; b`,
		`x.split(/[/'"]/) / 2 / y`:               `x . split ( ‹/[/'"]/› ) / 2 / y`,
		`n! / 2 / m`:                             `n ! / 2 / m`,
		"f(`a ${b ? `it's` : c} d`)":             "f ( ‹`a ${b ? `it's` : c} d`› )",
		`f(<p a="b">It's :) {n}</p>, 'x')`:       `f ( < p a = ‹"b"› > ⟨It's :)⟩ { n } < / p > , ‹'x'› )`,
		`f(<a>http://x</a>)`:                     `f ( < a > ⟨http://x⟩ < / a > )`,
		`f(<List<Row> of={<b />} />)`:            `f ( < List < Row > of = { < b / > } / > )`,
		`f = <T,>(x: T) => <any>x + "</b>"`:      `f = < T , > ( x : T ) => < any > x + ‹"</b>"›`,
		`type F = <T>(x: T) => a < b; "<br/>"`:   `type F = < T > ( x : T ) => a < b ; ‹"<br/>"›`,
		"f(\n  <div>\n    <div></div>\n);\nnext": `f ( < div > < div > < / div > ) ; next`,

		"<template>\n<b :a=\"f('x')\" c=\"d\">it's {{ e }}</b></template>": `< template > < b : a = ⟨"⟩ f ( ‹'x'› ) ⟨"⟩ ` +
			`c = ‹"d"› > ⟨it's⟩ { { e } } < / b > < / template >`,
		`<script>a < b // c</script><!-- { --><style>a { b: url(//c) }</style>`: `< script > a < b «// c» < / script > ` +
			`«<!-- { -->» < style > ⟨a { b: url(//c) }⟩ < / style >`,
		`{#if a}<b c="d {e}">x / y</b>{/if}/`:     `{ # if a } < b c = ⟨"⟩ ⟨d⟩ { e } ⟨"⟩ > ⟨x / y⟩ < / b > { / if } ⟨/⟩`,
		"---\nlet a = 1\n---\n{a && <i>it's</i>}": `⟨---⟩ let a = 1 ⟨---⟩ { a && < i > ⟨it's⟩ < / i > }`,
	} {
		if got := shown(script.Scan(text)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func FuzzTokensCoverTheText(f *testing.F) {
	for _, seed := range []string{"<a b='{c}'>{#if d}", "x = <a {...b}>`${/[/]/}`", "---\n---", "<template>{{ a", "<script"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, token := range script.Scan(text) {
			if token.Start < end || token.Text == "" || text[token.Start:token.End()] != token.Text ||
				strings.TrimSpace(strings.ReplaceAll(text[end:token.Start], "\ufeff", "")) != "" {
				t.Fatalf("%+v does not follow offset %d", token, end)
			}
			end = token.End()
		}
	})
}
