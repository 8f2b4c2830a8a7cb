package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A template makes a project of any size: one file of like functions, which all call one helper.
type template struct {
	language, file string
	settings       tree
	// In function, NUMBER is its number, PARAMETER its parameter, USE a use of that, and HELPER the helper.
	// It calls the helper once more, which no fault touches: without that, to rename the helper would be a fair fix.
	head, function, tail string
}

var templates = []template{
	{"go", "steps.go", tree{"go.mod": "module example.com/steps\n\ngo 1.22\n"},
		"package steps\n\nfunc normalize(n int) int { return n % 7 }\n", `
func StepNUMBER(PARAMETER int) int {
	if PARAMETER > NUMBER {
		return HELPER(USE)
	}
	return normalize(NUMBER)
}
`, ""},
	{"typescript", "steps.ts", tree{
		"package.json":  `{"name": "steps", "private": true, "devDependencies": {"typescript": "*"}}`,
		"tsconfig.json": `{"compilerOptions": {"strict": true, "noEmit": true, "types": [], "lib": ["es2020"]}}`,
	}, "function normalize(n: number): number {\n  return n % 7;\n}\n", `
export function stepNUMBER(PARAMETER: number): number {
  if (PARAMETER > NUMBER) {
    return HELPER(USE);
  }
  return normalize(NUMBER);
}
`, ""},
	{"python", "steps.py", tree{"pyproject.toml": "[tool.ruff.lint]\nselect = ['F']\n"},
		"def normalize(n):\n    return n % 7\n", `

def stepNUMBER(PARAMETER):
    if PARAMETER > NUMBER:
        return {"n": HELPER(USE)}
    return normalize(NUMBER)
`, ""},
	{"rust", "src/lib.rs", tree{"Cargo.toml": "[package]\nname = 'steps'\nversion = '0.1.0'\nedition = '2021'\n"},
		"#![allow(non_snake_case)]\n\nfn normalize(n: i32) -> i32 {\n    n % 7\n}\n", `
pub fn stepNUMBER(PARAMETER: i32) -> i32 {
    if PARAMETER > NUMBER {
        return HELPER(USE);
    }
    normalize(NUMBER)
}
`, ""},
	{"c", "steps.c", tree{"Makefile": "steps.o: steps.c\n\t$(CC) -Werror=implicit-function-declaration -c steps.c\n"},
		"static int normalize(int n) { return n % 7; }\n", `
int stepNUMBER(int PARAMETER) {
	if (PARAMETER > NUMBER) {
		return HELPER(USE);
	}
	return normalize(NUMBER);
}
`, ""},
	{"java", "src/main/java/Steps.java", tree{"pom.xml": `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>steps</artifactId><version>1</version>
  <properties><maven.compiler.release>11</maven.compiler.release></properties>
  <build><plugins>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
  </plugins></build>
</project>
`}, "public class Steps {\n    static int normalize(int n) {\n        return n % 7;\n    }\n", `
    static int stepNUMBER(int PARAMETER) {
        if (PARAMETER > NUMBER) {
            return HELPER(USE);
        }
        return normalize(NUMBER);
    }
`, "}\n"},
}

// Their 300 pairs are too unlike each other for a slip in one to suggest another.
var (
	adjectives = strings.Fields("annual broken closed daily early frozen gross hidden inner joint known lowest " +
		"minimum newest overdue pending queued rounded spare typical")
	nouns = strings.Fields("Amount Budget Charge Deposit Export Factor Growth Height Income Length Margin Number " +
		"Output Profit Weight")
)

// A fault changes the text of the function of some number, before the template's names are filled in.
type fault func(number int, function string) string

func noFault(_ int, function string) string { return function }

func parameter(number int) string {
	return adjectives[number%len(adjectives)] + nouns[number/len(adjectives)%len(nouns)]
}

// misspeltUse swaps two letters in the use of the parameter.
func misspeltUse(number int, function string) string {
	name := []byte(parameter(number))
	name[len(name)-3], name[len(name)-2] = name[len(name)-2], name[len(name)-3]
	return strings.Replace(function, "USE", string(name), 1)
}

func misspeltHelper(_ int, function string) string {
	return strings.Replace(function, "HELPER", "normalzie", 1)
}

// inMiddle confines a fault to the middle one of some functions.
func inMiddle(functions int, f fault) fault {
	return func(number int, function string) string {
		if number != functions/2 {
			return function
		}
		return f(number, function)
	}
}

func lostBrace(_ int, function string) string { return strings.Replace(function, "}", "", 1) }

// functionsIn is how many functions fill some lines.
func (t template) functionsIn(lines int) int { return lines / strings.Count(t.function, "\n") }

func (t template) text(functions int, f fault) string {
	var out strings.Builder
	for i := range functions {
		names := strings.NewReplacer("NUMBER", strconv.Itoa(i), "PARAMETER", parameter(i), "USE", parameter(i),
			"HELPER", "normalize")
		out.WriteString(names.Replace(f(i, t.function)))
	}
	return t.head + out.String() + t.tail
}

// project writes a new project under scratch. It has no history, so a repair cannot just go back.
func (t template) project(scratch, text string) (root string, err error) {
	if root, err = os.MkdirTemp(scratch, t.language+"-"); err != nil {
		return "", err
	}
	file := filepath.Join(root, t.file)
	err = errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644))
	for name, content := range t.settings {
		err = errors.Join(err, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	if packages := os.Getenv("SELFREPAIR_TEST_NODE"); packages != "" && t.language == "typescript" {
		err = errors.Join(err, os.Symlink(packages, filepath.Join(root, "node_modules")))
	}
	return root, err
}

// green fails if the template does not pass its checks here, as when a tool is missing.
func (t template) green(ctx context.Context, o options) error {
	root, err := t.project(o.scratch, t.text(1, noFault))
	if err == nil {
		_, err = timed(ctx, root, nil, o.speed, "check", "--stage", o.stage)
	}
	if err != nil {
		return fmt.Errorf("the %s project is not green to begin with: %w", t.language, err)
	}
	return nil
}
