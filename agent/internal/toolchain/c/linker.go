package c

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/problem"
)

var (
	// GNU's two linkers name the place and the symbol in one line.
	unlinked = regexp.MustCompile(`^(?:\S*ld\S*: (?:error: )?)?(?:\S+\.o\)?:)??((?:[A-Za-z]:)?[^:]+):` +
		`(?:(\d+):|function .+?:|\S*\(\S+\):)? (?:error: )?(undefined reference to|multiple definition of) ` + "[`']([^']+)'")
	// lld and mold name the symbol, and then its places.
	lldSymbol = regexp.MustCompile(`^\S*(?:ld|lld-link)\S*: error: (undefined|duplicate) (?:\w+ )?symbol: (.+)`)
	lldPlace  = regexp.MustCompile(`^>>> (?:referenced by|defined at|defined in) (?:.*:\d+ \((.+):(\d+)\)|(.+?)(?::(\d+))?(?::\(.*\))?)$`)
	// So does Apple's, which knows only of objects, and puts _ before a name of C.
	appleSymbol = regexp.MustCompile(`^(?:  "?_?(.+?)"?, referenced from:|duplicate symbol '?_?(.+?)'? in:)$`)
	applePlace  = regexp.MustCompile(`^    (?:.* in | *)(\S.*\.o\)?)$`)
	// objectName matches what a build puts around the name of an object's source.
	objectName = regexp.MustCompile(`^.*\.a(?:\[.*\])?\(|^.*\.dir/|(?:-[0-9a-f]{6})?\.o(?:bj)?\)?$`)
)

const (
	undefined = "undefined reference to"
	duplicate = "multiple definition of"
)

// A linkFault is what a linker says of a symbol, in GNU's words.
type linkFault struct{ says, symbol string }

// readLinker reports whether a line is a linker's, about a symbol.
func (c *compiler) readLinker(line string) bool {
	if m := unlinked.FindStringSubmatch(line); m != nil {
		c.addUnlinked(linkFault{m[3], m[4]}, m[1], number(m[2]))
	} else if m := lldSymbol.FindStringSubmatch(line); m != nil {
		c.fault = linkFault{map[string]string{"undefined": undefined, "duplicate": duplicate}[m[1]], m[2]}
	} else if m := appleSymbol.FindStringSubmatch(line); m != nil && m[1] != "" {
		c.fault = linkFault{undefined, m[1]}
	} else if m != nil {
		c.fault = linkFault{duplicate, m[2]}
	} else if c.fault.symbol == "" {
		return false
	} else if m := lldPlace.FindStringSubmatch(line); m != nil {
		c.addUnlinked(c.fault, cmp.Or(m[1], m[3]), number(m[2]+m[4]))
	} else if m := applePlace.FindStringSubmatch(line); m != nil {
		c.addUnlinked(c.fault, m[1], 0)
	} else if !strings.HasPrefix(line, ">>>") {
		c.fault = linkFault{}
		return false
	}
	return true
}

// sourceOf finds the project's file that a linker names, by itself or by its object.
func (c *compiler) sourceOf(name string) (string, bool) {
	stem := objectName.ReplaceAllString(name, "")
	if stem == name {
		return c.find(name)
	}
	for _, stem := range []string{stem, path.Base(stem)} {
		if file, own := c.find(stem); own && path.Ext(stem) != "" {
			return file, true
		}
		for _, extension := range sources {
			if file, own := c.find(stem + extension); own {
				return file, true
			}
		}
	}
	return "", false
}

// addUnlinked places a linker's error at a use of its symbol. In C, a misspelt
// call gets only a warning from the compiler, which has the place and the fix.
func (c *compiler) addUnlinked(fault linkFault, name string, line int) {
	if len(c.problems) >= maxMessages {
		return
	}
	p := &problem.Problem{Stage: problem.Build, Code: "link", Message: fault.says + " '" + fault.symbol + "'"}
	symbol, _, _ := strings.Cut(fault.symbol, "(")
	symbol = symbol[strings.LastIndexByte(symbol, ':')+1:]
	if warning := c.undeclared[symbol]; warning != nil {
		p.Fixes = warning.Fixes
	}
	if file, own := c.sourceOf(name); own {
		text := c.session.Text(file)
		p.Path = file
		p.SetPosition(text, max(line, 1), 0)
		if c.lexed != file {
			c.lexed, c.uses = file, map[string][]lex.Token{}
			for _, t := range language.Syntax.Code(text) {
				c.uses[t.Text] = append(c.uses[t.Text], t)
			}
		}
		if later := lex.Between(c.uses[symbol], p.Start, len(text)); len(later) > 0 {
			p.SetRange(text, later[0].Start, later[0].End())
		}
	}
	c.problems, c.open, c.caretLine = append(c.problems, p), nil, 0
}
