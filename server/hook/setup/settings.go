package setup

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"

	"selfrepair/server/hook"
)

// settings are an agent's JSON file: {"hooks": {EVENT: [{"hooks": [HOOK]}]}}, or for a flat one {"hooks": {EVENT: [HOOK]}}.
type settings struct{ hook.Agent }

func (s settings) empty() string {
	if s.Flat {
		return "{\n  \"version\": 1,\n  \"hooks\": {}\n}\n"
	}
	return "{}\n"
}

// isOurs also knows a hook that was given a path or flags, but not one that does other things too.
func (s settings) isOurs(v hujson.Value) bool {
	command := v.Find("/command")
	if command == nil || command.Value.Kind() != '"' {
		return false
	}
	ours := regexp.MustCompile(`^[^;&|\n]*selfrepair[^\s/]* hook ` + s.Name + `( [^;&|\n]*)?$`)
	return ours.MatchString(command.Value.(hujson.Literal).String())
}

// parse returns the file, its hooks and those of the event. The last two may be nil.
func (s settings) parse(text string) (root, hooks, event *hujson.Value, err error) {
	file, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, nil, nil, fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if file.Value.Kind() != '{' {
		return nil, nil, nil, errors.New("it must hold a JSON object")
	}
	if hooks, err = member(&file, "hooks", '{'); hooks != nil {
		event, err = member(hooks, s.Event, '[')
	}
	return &file, hooks, event, err
}

func (s settings) add(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		text = s.empty()
	}
	root, hooks, event, err := s.parse(text)
	if err != nil {
		return "", err
	}
	if event != nil && s.prune(event.Clone()) {
		return text, nil
	}
	entry := fmt.Sprintf(`"command": "selfrepair hook %s", "timeout": %d`, s.Name, hook.Timeout/s.Unit)
	if s.Flat {
		entry = "{" + entry + "}"
	} else {
		entry = `{"hooks": [{"type": "command", ` + entry + "}]}"
	}
	l := layoutOf(text)
	if s.Flat && root.Find("/version") == nil {
		l.append(root, 1, "version", "1")
	}
	switch {
	case event != nil:
		l.append(event, 3, "", entry)
	case hooks != nil:
		l.append(root.Find("/hooks"), 2, s.Event, "["+entry+"]")
	default:
		l.append(root, 1, "hooks", fmt.Sprintf("{%q: [%s]}", s.Event, entry))
	}
	return root.String(), nil
}

// prune takes our hooks out of a list, and the groups that had no other. It reports whether there were any.
func (s settings) prune(list hujson.Value) (found bool) {
	array, ok := list.Value.(*hujson.Array)
	for i := 0; ok && i < len(array.Elements); i++ {
		gone := s.isOurs(array.Elements[i])
		if group := array.Elements[i].Find("/hooks"); group != nil && s.prune(*group) {
			found, gone = true, isBare(group)
		}
		if gone {
			removeAt(&list, i)
			found = true
			i--
		}
	}
	return found
}

func (s settings) remove(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return text, nil
	}
	root, hooks, event, err := s.parse(text)
	if err != nil || event == nil || !s.prune(*event) {
		return text, err
	}
	if isBare(event) {
		removeMember(hooks, s.Event)
	}
	if isBare(hooks) && !s.Flat {
		removeMember(root, "hooks")
	}
	if text = root.String(); text == s.empty() {
		return "", nil
	}
	return text, nil
}
