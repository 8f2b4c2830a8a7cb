package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/safefile"
	"selfrepair/internal/spell"
)

// fileVersion is the newest format of the settings files. A file without a
// `version` key is version 1.
const fileVersion = 1

// A Layer is one source of settings.
type Layer struct {
	// Name says where the values come from, for messages.
	Name string
	// Values are nested tables, or flat keys with dots. Case, "_" and "-" do not matter.
	Values map[string]any
	// Repository is set when a repository can write the layer. It may then only tighten.
	Repository bool

	text string // the file's content, for line numbers
	// nth counts from 1 the [[check]], [[adjust]] or [[fixer]] table that is being read.
	nth int
}

// JSONLayer reads settings that an editor sent.
func JSONLayer(name string, data []byte, repository bool) (Layer, error) {
	layer := Layer{Name: name, Repository: repository}
	// Lua cannot tell an empty table from an empty list.
	if text := strings.TrimSpace(string(data)); text == "" || text == "[]" {
		return layer, nil
	}
	if err := json.Unmarshal(data, &layer.Values); err != nil {
		return layer, fmt.Errorf("%s must be a JSON object: %w", name, err)
	}
	return layer, nil
}

func fileLayer(path string, repository bool) (Layer, error) {
	layer := Layer{Name: path, Repository: repository}
	data, err := safefile.Read(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return layer, nil
	} else if err != nil {
		return layer, err
	}
	layer.text = strings.TrimPrefix(string(data), lines.BOM)
	var fault *SyntaxError
	if layer.Values, fault = ParseTOML(layer.text); fault != nil {
		return layer, fmt.Errorf("%s:%d: %s", path, fault.Line, fault.Message)
	}
	return layer, nil
}

// Load merges the defaults, the user's file, the project's file (a path, or
// empty), the editor's layers, the environment and the flags. Later ones win.
func Load(dirs Dirs, projectFile string, editor []Layer, flags Layer) (Settings, error) {
	user, err := fileLayer(dirs.UserFile(), false)
	if err != nil {
		return Settings{}, err
	}
	project, err := fileLayer(projectFile, true)
	if err != nil {
		return Settings{}, err
	}
	layers := append([]Layer{user, project}, editor...)
	for _, k := range Keys {
		if value := os.Getenv(k.Env); k.Env != "" && value != "" {
			layers = append(layers, Layer{Name: k.Env, Values: map[string]any{k.Name: value}})
		}
	}
	s := Defaults()
	headersFor := ""
	for _, layer := range append(layers, flags) {
		before := s.Sources["model.headers"]
		if err := layer.apply(&s, "", layer.Values); err != nil {
			return Settings{}, err
		}
		if s.Sources["model.headers"] != before {
			headersFor = s.Model.BaseURL
		}
	}
	s.keepHeadersTo(headersFor)
	return s, nil
}

func (l Layer) apply(s *Settings, prefix string, values map[string]any) error {
	for name, version := range values {
		if fold(prefix+name) == "version" && fmt.Sprint(version) != fmt.Sprint(fileVersion) {
			return l.errorf(name, "is %v, and this selfrepair reads version %d; upgrade selfrepair", version, fileVersion)
		}
	}
	if err := l.spelledOnce(prefix, values); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value, full := values[name], prefix+name
		i := slices.IndexFunc(Keys, func(k Key) bool { return fold(k.Name) == fold(full) })
		list, isList := value.([]any)
		table, isTable := value.(map[string]any)
		var err error
		switch {
		case value == nil || fold(full) == "version":
		case i >= 0:
			err = l.set(s, Keys[i], full, value)
		case isList && len(list) == 0:
		case fold(full) == "check" || fold(full) == "checks":
			err = l.setChecks(s, value)
		case fold(full) == "adjust":
			err = l.setAdjustments(s, value)
		case fold(full) == "fixer" || fold(full) == "fixers":
			err = l.setFixers(s, value)
		case isTable:
			err = l.apply(s, full+".", table)
		case isList && slices.ContainsFunc(Keys, func(k Key) bool { return strings.HasPrefix(k.Name, fold(full)+".") }):
			err = l.errorf(full, "is one table; write it [%s]", fold(full))
		default:
			err = l.errorf(full, "is not a setting; the nearest is %s", nearestKey(full))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// spelledOnce refuses a file that has one key in two spellings, where one would silently win.
func (l Layer) spelledOnce(prefix string, values map[string]any) error {
	seen := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		key := plainKey(prefix + name)
		if other, twice := seen[key]; twice && l.text != "" {
			return l.errorf(prefix+name, "is also written as %s; keep one spelling", other)
		}
		seen[key] = prefix + name
	}
	return nil
}

func (l Layer) set(s *Settings, k Key, spelt string, value any) error {
	next := *s
	if err := k.assign(k.field(&next), value); err != nil {
		return l.errorf(spelt, "%v", err)
	}
	was, now := k.Value(s), k.Value(&next)
	if l.Repository && (k.UserOnly || k.looser(now, was)) {
		if differs(was, now) {
			s.Warnings = append(s.Warnings, l.errorf(spelt, "is ignored: a project may only tighten settings; set it in your own config.toml").Error())
		}
		return nil
	}
	*s = next
	s.Sources[k.Name] = l.Name
	return nil
}

// differs compares as values are shown, so that an empty list equals none. Headers do not show their values.
func differs(a, b any) bool {
	if headers, ok := a.(Headers); ok {
		return !maps.Equal(headers, b.(Headers))
	}
	return show(a) != show(b)
}

// nearestKey also finds a key that stands under the wrong table, or under none.
func nearestKey(name string) string {
	names := []string{"version", "check", "adjust", "fixer"}
	for _, k := range Keys {
		if fold(lastPart(k.Name)) == fold(lastPart(name)) {
			return k.Name
		}
		names = append(names, k.Name)
	}
	for _, k := range CheckKeys {
		if fold(k.Name) == fold(lastPart(name)) {
			return "check." + k.Name
		}
	}
	if fold(lastPart(name)) == "model" {
		return "model.name"
	}
	if fold(lastPart(name)) == "apikey" {
		return "model.api_key_env: keys are read from the environment, never from a file"
	}
	return spell.Nearest(name, names)
}

func (l Layer) errorf(key, format string, args ...any) error {
	where := l.Name
	if line := l.lineOf(key); line > 0 {
		where = fmt.Sprintf("%s:%d", l.Name, line)
	}
	return fmt.Errorf("%s: %s %s", where, key, fmt.Sprintf(format, args...))
}

// lineOf returns the line that sets a key, or failing that the one that opens
// its table, or 0. The parser keeps no positions for what it accepts.
func (l Layer) lineOf(key string) (found int) {
	key = plainKey(key)
	table, nth := "", 0
	for i, line := range lines.Split(l.text) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), "#")
		name, _, assigns := strings.Cut(line, "=")
		if name = plainKey(name); assigns {
			name = table + name
		} else if !strings.HasPrefix(line, "[") {
			continue
		} else if table = name; strings.HasPrefix(key, table) && strings.Count(table, ".") == 1 {
			nth++
		}
		switch {
		case l.nth > 0 && nth > 0 && nth != l.nth:
		case strings.HasPrefix(name, key):
			return i + 1
		case strings.HasPrefix(key, name):
			found = i + 1
		}
	}
	return found
}

// plainKey is equal for all spellings of a key or a table's header, and ends with a dot.
func plainKey(name string) string {
	name = fold(strings.NewReplacer(`"`, "", "'", "").Replace(strings.Trim(name, "[] \t\r\n"))) + "."
	return strings.Replace(name, "checks.", "check.", 1)
}

func lastPart(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func fold(key string) string { return strings.ToLower(separators.Replace(key)) }
