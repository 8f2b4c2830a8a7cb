package setup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"selfrepair/internal/lines"
)

const blank = " \t\r\n"

func named(name string) func(hujson.ObjectMember) bool {
	return func(m hujson.ObjectMember) bool { return m.Name.Value.(hujson.Literal).String() == name }
}

// member returns an object's value for a name, or nil. It must be of the kind given.
func member(object *hujson.Value, name string, kind hujson.Kind) (*hujson.Value, error) {
	members := object.Value.(*hujson.Object).Members
	i := slices.IndexFunc(members, named(name))
	switch {
	case i < 0:
		return nil, nil
	case slices.ContainsFunc(members[i+1:], named(name)):
		return nil, fmt.Errorf("it has %q twice; join the two", name)
	case members[i].Value.Value.Kind() != kind:
		return nil, fmt.Errorf("its %q must be %s", name, map[hujson.Kind]string{'{': "an object", '[': "a list"}[kind])
	}
	return &members[i].Value, nil
}

// An item is a member or an element, by the spaces and comments around it. The last has a comma if its after is not nil.
type item struct{ before, after *hujson.Extra }

// items returns those of an object or a list, and what stands before its closing bracket.
func items(container *hujson.Value) (all []item, end *hujson.Extra) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			all = append(all, item{&c.Members[i].Name.BeforeExtra, &c.Members[i].Value.AfterExtra})
		}
		end = &c.AfterExtra
	case *hujson.Array:
		for i := range c.Elements {
			all = append(all, item{&c.Elements[i].BeforeExtra, &c.Elements[i].AfterExtra})
		}
		end = &c.AfterExtra
	}
	return all, end
}

// isBare reports whether an object or a list holds nothing, not even a comment.
func isBare(container *hujson.Value) bool {
	all, end := items(container)
	return len(all) == 0 && end.IsStandard()
}

// A layout is how a file ends its lines and indents them.
type layout struct{ eol, indent string }

var firstIndent = regexp.MustCompile(`\n([ \t]+)"`)

func layoutOf(text string) layout {
	l := layout{lines.EndAt(text, 0), "  "}
	if found := firstIndent.FindStringSubmatch(text); found != nil {
		l.indent = found[1]
	}
	return l
}

// append adds valid JSON to an object, under a name, or to a list. depth is that of the new item.
func (l layout) append(container *hujson.Value, depth int, name, text string) {
	margin := strings.Repeat(l.indent, depth)
	var pretty bytes.Buffer
	_ = json.Indent(&pretty, []byte(text), margin, l.indent)
	value, _ := hujson.Parse([]byte(lines.WithEnd(pretty.String(), l.eol)))

	all, end := items(container)
	if len(all) > 0 && *all[len(all)-1].after != nil {
		value.AfterExtra = hujson.Extra{}
	}
	// A comment at the end stays with what it follows.
	comment := strings.TrimRight(string(*end), blank)
	before := hujson.Extra(comment + l.eol + margin)
	if *end = (*end)[len(comment):]; len(all) == 0 {
		*end = hujson.Extra(l.eol + strings.Repeat(l.indent, depth-1))
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		value.BeforeExtra = hujson.Extra(" ")
		key := hujson.Value{BeforeExtra: before, Value: hujson.String(name)}
		c.Members = append(c.Members, hujson.ObjectMember{Name: key, Value: value})
	case *hujson.Array:
		value.BeforeExtra = before
		c.Elements = append(c.Elements, value)
	}
}

func removeMember(object *hujson.Value, name string) {
	removeAt(object, slices.IndexFunc(object.Value.(*hujson.Object).Members, named(name)))
}

// removeAt takes an item out, and keeps the comments before it.
func removeAt(container *hujson.Value, i int) {
	all, next := items(container)
	if i+1 < len(all) {
		next = all[i+1].before
	} else if i > 0 && *all[i].after == nil {
		*next, *all[i-1].after = slices.Concat(*all[i-1].after, *next), nil
	} else if i > 0 {
		*all[i-1].after = append(hujson.Extra{}, *all[i-1].after...)
	}
	comment := *all[i].before
	// A comment may need the line end after it.
	if comment.IsStandard() || bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
		comment = bytes.TrimRight(comment, blank)
	}
	if *next = slices.Concat(comment, *next); len(all) == 1 && next.IsStandard() {
		*next = nil
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		c.Members = slices.Delete(c.Members, i, i+1)
	case *hujson.Array:
		c.Elements = slices.Delete(c.Elements, i, i+1)
	}
}
