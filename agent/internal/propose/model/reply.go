package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/run"
)

// A Reply is what the model said, as far as it can be understood.
type Reply struct {
	Diagnosis run.Diagnosis
	Blocks    []Block
	// Listings are the fenced code of a reply that has no blocks.
	Listings []Block
	// Delete and Move name files, or declarations in them. A move has an arrow between its two ends.
	Delete, Move []string
	Lookups
	// Decline is the model's reason for not proposing anything.
	Decline string
	// Malformed is set when a block was begun and not finished. No block is usable then.
	Malformed bool
	// Cut is set for a reply that ran into the token limit, of which nothing is used.
	Cut bool
}

func (r Reply) edits() bool { return len(r.Blocks)+len(r.Delete)+len(r.Move) > 0 }

// written returns the names that the blocks bring in.
func (r Reply) written() (names []string) {
	for _, b := range r.Blocks {
		names = append(names, newNames(strings.Join(b.Replace, " "), strings.Join(b.Search, " "))...)
	}
	return names
}

// Key is equal for replies with the same edits, and empty for one without.
func (r Reply) Key() string {
	if !r.edits() {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", r.Blocks, r.Delete, r.Move))
	return fmt.Sprintf("%x", sum[:12])
}

// A Block replaces the lines in Search by those in Replace. Neither keeps line ends.
type Block struct {
	// Path is the line that stood before the block, which may not be a path at all.
	Path            string
	Search, Replace []string
}

var (
	searchMark  = regexp.MustCompile(`^\s*<{4,9} *SEARCH>?\s*$`)
	dividerMark = regexp.MustCompile(`^\s*={5,9}\s*$`)
	replaceMark = regexp.MustCompile(`^\s*>{4,9} *REPLACE\s*$`)
	fence       = regexp.MustCompile("^\\s*(```|~~~)")
	thinkOpen   = regexp.MustCompile(`^\s*<(think|thinking|reasoning|thought)>`)
	thinkClose  = regexp.MustCompile(`</(think|thinking|reasoning|thought)>`)
)

// ReadReply takes a reply apart. It never fails: what it cannot place is prose.
func ReadReply(text string) Reply {
	var reply Reply
	var prose []string
	var block *Block
	var into *[]string
	lastLine := ""
	all := withoutReasoning(strings.Split(lines.WithEnd(text, "\n"), "\n"))
	for _, line := range all {
		switch {
		case searchMark.MatchString(line):
			reply.Malformed = reply.Malformed || block != nil
			block = &Block{Path: cleanPath(lastLine)}
			into, lastLine = &block.Search, ""
		case block == nil:
			reply.Malformed = reply.Malformed || replaceMark.MatchString(line)
			if name := strings.TrimLeft(line, "`~ \t"); !fence.MatchString(line) && name != "" {
				prose, lastLine = append(prose, line), line
			} else if strings.Contains(name, ".") {
				lastLine = name[strings.LastIndexAny(name, ": ")+1:] // "```go cart.go"
			}
		case dividerMark.MatchString(line) && into == &block.Search:
			into = &block.Replace
		case replaceMark.MatchString(line):
			reply.Malformed = reply.Malformed || into == &block.Search
			reply.Blocks, block = append(reply.Blocks, *block), nil
		default:
			*into = append(*into, line)
		}
	}
	reply.Malformed = reply.Malformed || block != nil
	reply.readProse(prose)
	if !reply.edits() && !reply.Malformed {
		reply.Listings = listings(all)
	}
	return reply
}

// withoutReasoning drops all up to the last closing tag, since some servers
// swallow the opening one. A tag in a line of code is code.
func withoutReasoning(all []string) []string {
	inBlock, thinking := false, false
	from, first := 0, all[0]
	for i, line := range all {
		inBlock = searchMark.MatchString(line) || inBlock && !replaceMark.MatchString(line)
		thinking = thinking || !inBlock && thinkOpen.MatchString(line)
		if at := thinkClose.FindStringIndex(line); at != nil && (!inBlock || thinking || at[0] == 0 && strings.TrimSpace(line[at[1]:]) == "") {
			from, first, inBlock, thinking = i, line[at[1]:], false, false
		}
	}
	if thinking {
		return nil
	}
	return append([]string{first}, all[from+1:]...)
}

var pathDecoration = regexp.MustCompile("(?i)^[\\s#*`\"'/-]*?((file(name)?|path)\\s*:[\\s*]*|[#-]+\\s+|//\\s+)?[*`\"']*|[\\s:*`\"']*(\\(lines [^)]*\\))?[\\s:*`\"']*$")

func cleanPath(line string) string {
	return strings.TrimPrefix(strings.TrimSpace(pathDecoration.ReplaceAllString(strings.TrimSpace(line), "")), "./")
}

var plainRequest = regexp.MustCompile(`^\s*(READ|SYMBOL|SEARCH|DECLINE):?\s+(\S.*)$`)

func (r *Reply) readProse(prose []string) {
	text := strings.Join(prose, "\n")
	fields := objects(text)
	for _, line := range prose {
		if m := plainRequest.FindStringSubmatch(line); m != nil {
			fields[strings.ToLower(m[1])] = append(fields[strings.ToLower(m[1])], m[2])
		}
	}
	// Small models repeat the instructions' placeholders, which ask for nothing.
	for name, values := range fields {
		fields[name] = slices.DeleteFunc(values, func(value string) bool {
			return strings.Contains(Instructions, `"`+name+`": "`+value+`"`) ||
				strings.Contains(Instructions, `"`+name+`": ["`+value+`"]`) || strings.HasPrefix(value, "path#Declaration") ||
				value == "path" && name == "delete" || value == "path -> path" || value == "path:line"
		})
	}
	get := func(names ...string) string {
		for _, name := range names {
			if len(fields[name]) > 0 {
				return lines.Clip(lines.Plain(strings.Join(strings.Fields(fields[name][0]), " ")), 300)
			}
		}
		return ""
	}
	r.Diagnosis = run.Diagnosis{
		ErrorType: get("errortype", "type"), Location: get("location", "file"), RootCause: get("rootcause", "cause"),
		Suggestion: get("suggestion", "fix"), Summary: get("summary", "fixsummary", "diagnosis"),
	}
	r.Lookups = Lookups{fields["read"], fields["symbol"], fields["search"]}
	r.Delete, r.Move = fields["delete"], fields["move"]
	if r.Decline = get("decline", "declined", "ambiguous"); r.Decline == "true" || get("action") == "decline" {
		r.Decline = cmp.Or(get("reason"), r.Diagnosis.RootCause, r.Diagnosis.Summary, "it gave no reason")
	}
	if len(fields) == 0 && len(prose) > 0 && strings.Contains(strings.TrimSpace(prose[0]), " ") && !strings.ContainsAny(prose[0], "{}") &&
		(len(r.Blocks) == 0 || cleanPath(prose[0]) != r.Blocks[0].Path || len(strings.Fields(prose[0])) > 3) {
		r.Diagnosis.Summary = lines.Clip(lines.Plain(strings.Trim(prose[0], " \t:")), 200)
	}
}

var quotedField = regexp.MustCompile(`["']?([A-Za-z_ ]+)["']?\s*:\s*"((?:[^"\\\n]|\\.)*)"`)

// objects returns the fields of the first JSON object in text and of those right after it, by names in
// lower case without separators. Of JSON that does not parse, it takes the quoted values that it can find.
func objects(text string) map[string][]string {
	fields := map[string][]string{}
	var add func(name string, value any)
	add = func(name string, value any) {
		name = strings.ToLower(strings.NewReplacer("_", "", " ", "", "-", "").Replace(name))
		switch value := value.(type) {
		case nil:
		case []any:
			for _, item := range value {
				add(name, item)
			}
		case map[string]any:
			if file := cmp.Or(value["file"], value["path"]); file != nil && name != "" && name != "diagnosis" {
				add(name, fmt.Sprintf("%v:%v", file, cmp.Or(value["line"], any(1))))
				return
			}
			for inner, item := range value {
				add(inner, item)
			}
		default:
			if text := fmt.Sprint(value); text != "" && text != "false" {
				fields[name] = append(fields[name], text)
			}
		}
	}
	start := strings.IndexByte(text, '{')
	if start < 0 {
		return fields
	}
	decoder := json.NewDecoder(strings.NewReader(text[start:]))
	for object := map[string]any{}; decoder.Decode(&object) == nil; object = nil {
		add("", object)
	}
	if decoder.InputOffset() > 0 {
		return fields
	}
	for _, m := range quotedField.FindAllStringSubmatch(text[start:], 20) {
		add(m[1], m[2])
	}
	return fields
}
