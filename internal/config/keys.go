package config

import (
	"fmt"
	"math"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"selfrepair/internal/secret"
)

// A Key describes one setting. The settings manual and the editor's manifest
// are generated from Keys.
type Key struct {
	// Name is the key as TOML spells it, with its table.
	Name string
	Doc  string
	// Choices are the allowed words. Where a project may set the key, the tightest comes first.
	Choices []string
	// Min is the lowest allowed number.
	Min int
	// UserOnly keys are ignored in a project's file and in workspace settings.
	// Every other key can only be tightened there: a lower number, false, or an earlier choice.
	UserOnly bool
	// Env is the variable that overrides the key.
	Env string

	field func(*Settings) any
	// adds is set for a list that no later layer can shorten.
	adds bool
}

// Keys lists every setting but the checks.
var Keys = []Key{
	{Name: "trusted", UserOnly: true, field: func(s *Settings) any { return &s.Trusted },
		Doc: "Let the language server run checks in every folder that it is given, without asking."},
	{Name: "model.provider", UserOnly: true, Env: "SELFREPAIR_PROVIDER",
		Choices: []string{"openai", "openai-responses", "anthropic", "editor"},
		field:   func(s *Settings) any { return &s.Model.Provider },
		Doc: "The API that the model speaks. `openai` is any OpenAI-compatible endpoint, Azure included, " +
			"`openai-responses` is OpenAI's Responses API, and `editor` is VS Code's own model."},
	{Name: "model.base_url", UserOnly: true, Env: "SELFREPAIR_BASE_URL", field: func(s *Settings) any { return &s.Model.BaseURL },
		Doc: "The endpoint, with or without `/v1`. Empty means the provider's own."},
	{Name: "model.name", UserOnly: true, Env: "SELFREPAIR_MODEL", field: func(s *Settings) any { return &s.Model.Name },
		Doc: "The model to ask when no rule helps. With no name, nothing leaves the machine."},
	{Name: "model.api_key_env", UserOnly: true, field: func(s *Settings) any { return &s.Model.APIKeyEnv },
		Doc: "The environment variable that holds the key. `SELFREPAIR_API_KEY` wins over it."},
	{Name: "model.timeout_seconds", UserOnly: true, Min: 1, field: func(s *Settings) any { return &s.Model.TimeoutSeconds },
		Doc: "The longest that one request may take."},
	{Name: "model.max_retries", UserOnly: true, field: func(s *Settings) any { return &s.Model.MaxRetries },
		Doc: "Retries of a request after a network fault or a rate limit. They are not attempts."},
	{Name: "model.max_output_tokens", UserOnly: true, Min: 1, field: func(s *Settings) any { return &s.Model.MaxOutputTokens },
		Doc: "The longest reply, reasoning included. A lower limit that the server states is followed."},
	{Name: "model.context_tokens", UserOnly: true, Min: 1,
		field: func(s *Settings) any { return &s.Model.ContextTokens },
		Doc: "The most tokens of a request and its reply together. " +
			"A smaller context that the server shows is followed."},
	{Name: "model.reasoning_effort", UserOnly: true,
		Choices: []string{"", "none", "minimal", "low", "medium", "high", "xhigh", "max"},
		field:   func(s *Settings) any { return &s.Model.ReasoningEffort },
		Doc:     "How hard a reasoning model thinks. Not every model takes every word. Empty leaves it to the model."},
	{Name: "model.headers", UserOnly: true, field: func(s *Settings) any { return &s.Model.Headers },
		Doc: "More HTTP headers for each request to the model, by name. Their values are treated as secrets."},
	{Name: "repair.max_attempts", Min: 1, field: func(s *Settings) any { return &s.Repair.MaxAttempts },
		Doc: "The most patches that the model may propose in one run. A run that stalls ends sooner."},
	{Name: "repair.minimal_attempts", UserOnly: true, field: func(s *Settings) any { return &s.Repair.MinimalAttempts },
		Doc: "After this many attempts at a minimal change, the model may restructure."},
	{Name: "repair.max_tokens", Min: 1, field: func(s *Settings) any { return &s.Repair.MaxTokens },
		Doc: "The most tokens that one run may spend."},
	{Name: "repair.max_seconds", Min: 1, field: func(s *Settings) any { return &s.Repair.MaxSeconds },
		Doc: "A run that is older than this tries no further fix, and offers what it has."},
	{Name: "repair.watch", field: func(s *Settings) any { return &s.Repair.Watch },
		Doc: "Check on open, on save and on changes on disk. When off, nothing runs until asked for."},
	{Name: "repair.on_save", Choices: []string{"off", "suggest", "apply"}, field: func(s *Settings) any { return &s.Repair.OnSave },
		Doc: "After a failing save: do nothing more, prepare a fix for the lightbulb, or also apply a rule's fix where that is safe."},
	{Name: "repair.on_save_model", field: func(s *Settings) any { return &s.Repair.OnSaveModel },
		Doc: "Let a save spend tokens."},
	{Name: "repair.on_save_tokens_per_hour", field: func(s *Settings) any { return &s.Repair.OnSaveTokensPerHour },
		Doc: "The most tokens that all saves together may spend in any hour."},
	{Name: "repair.apply", Choices: []string{"preview", "auto"}, field: func(s *Settings) any { return &s.Repair.Apply },
		Doc: "`auto` applies a rule's fix, or a model's patch of a few lines in one file, at once. `preview` always asks."},
	{Name: "repair.install", UserOnly: true, field: func(s *Settings) any { return &s.Repair.Install },
		Doc: "Let the project's package manager run in the private copy, with install scripts off."},
	{Name: "repair.exclude", adds: true, field: func(s *Settings) any { return &s.Repair.Exclude },
		Doc: "Files and folders that the model may neither see nor edit, as patterns of a `.gitignore` at the project's root, without `!`. Rules still repair them. Each layer of settings adds to the list."},
	{Name: "repair.sandbox", Env: "SELFREPAIR_SANDBOX", Choices: []string{"strict", "auto", "off"},
		field: func(s *Settings) any { return &s.Repair.Sandbox },
		Doc:   "`auto` runs checks in bubblewrap where that works, or else behind Landlock or Seatbelt. `strict` also takes away the network and the home folder, and refuses to run without bubblewrap."},
	{Name: "repair.sandbox_writable", UserOnly: true, field: func(s *Settings) any { return &s.Repair.SandboxWritable },
		Doc: "More folders that a check in the sandbox may read and write, each absolute or starting with `~/`."},
	{Name: "repair.max_cache_mb", UserOnly: true, field: func(s *Settings) any { return &s.Repair.MaxCacheMB },
		Doc: "When the private copies of all projects are larger than this, the least recently used go."},
	{Name: "repair.max_copy_mb", UserOnly: true, field: func(s *Settings) any { return &s.Repair.MaxCopyMB },
		Doc: "A project is refused if its private copy would be larger than this, with the dependencies that have to be copied."},
	{Name: "repair.max_ignored_mb", UserOnly: true, field: func(s *Settings) any { return &s.Repair.MaxIgnoredMB },
		Doc: "A git-ignored file or folder larger than this stays out of the copy that checks run in."},
}

// Value returns the key's value in s.
func (k Key) Value(s *Settings) any { return reflect.ValueOf(k.field(s)).Elem().Interface() }

// Shown returns the key's value in s as TOML would spell it, without any password in a URL.
func (k Key) Shown(s *Settings) string { return secret.Redact(show(k.Value(s))) }

// Words are the Choices without the empty one, which stands for a key that is not set.
func (k Key) Words() []string {
	return slices.DeleteFunc(slices.Clone(k.Choices), func(word string) bool { return word == "" })
}

// Camel is the key as editors spell it.
func (k Key) Camel() string {
	words := strings.Split(k.Name, "_")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

// assign checks a value from TOML or JSON and stores it through a pointer.
func (k Key) assign(target, value any) error {
	switch target := target.(type) {
	case *bool:
		b, ok := value.(bool)
		if !ok {
			return fmt.Errorf("must be true or false, not %s", show(value))
		}
		*target = b
	case *int:
		v := reflect.ValueOf(value)
		if !v.IsValid() || !v.CanConvert(reflect.TypeFor[float64]()) {
			return fmt.Errorf("must be a whole number, not %s", show(value))
		}
		n := v.Convert(reflect.TypeFor[float64]()).Float()
		if n != math.Trunc(n) || n < float64(k.Min) || n > math.MaxInt32 {
			return fmt.Errorf("must be a whole number from %d to %d, not %s", k.Min, math.MaxInt32, show(value))
		}
		*target = int(n)
	case *string:
		return k.assignText(target, value)
	case *[]string:
		return k.assignList(target, value)
	case *Headers:
		return target.assign(value)
	case *map[string]string:
		table, ok := value.(map[string]any)
		if !ok {
			return fmt.Errorf("must be a table of names and values, not %s", show(value))
		}
		*target = map[string]string{}
		for name, v := range table {
			(*target)[name] = fmt.Sprint(v)
		}
	}
	return nil
}

var doubledSlash = regexp.MustCompile(`([^:/])//+`)

func (k Key) assignText(target *string, value any) error {
	text, ok := value.(string)
	if !ok {
		return fmt.Errorf("must be text in quotes, not %s", show(value))
	}
	text = strings.TrimSpace(text)
	if k.Choices != nil {
		if text = strings.ToLower(text); !slices.Contains(k.Choices, text) {
			return fmt.Errorf("must be one of %s, not %s", strings.Join(k.Words(), ", "), show(value))
		}
	}
	if k.Name == "model.base_url" && text != "" {
		text = doubledSlash.ReplaceAllString(strings.TrimRight(text, "/ "), "$1/")
		if u, err := url.Parse(text); err != nil || u.Host == "" || strings.Contains(text, " ") || u.Scheme != "http" && u.Scheme != "https" {
			return fmt.Errorf("must be a URL that starts with http:// or https://, not %s", show(value))
		}
	}
	*target = text
	return nil
}

func (k Key) assignList(target *[]string, value any) error {
	if *target = slices.Clone(*target); !k.adds {
		*target = []string{}
	}
	for _, item := range asList(value) {
		text, ok := item.(string)
		if !ok {
			return fmt.Errorf("must be a list of texts, not %s", show(value))
		}
		if k.adds && strings.HasPrefix(strings.TrimSpace(text), "!") {
			return fmt.Errorf("cannot take a pattern back, as %s would; narrow the other pattern", show(text))
		}
		*target = append(*target, text)
	}
	return nil
}

// looser reports whether value allows more than current does.
func (k Key) looser(value, current any) bool {
	switch value := value.(type) {
	case bool:
		return value && current == false
	case int:
		return value > current.(int)
	case string:
		return slices.Index(k.Choices, value) > slices.Index(k.Choices, current.(string))
	}
	return false
}

func show(value any) string {
	if text, ok := value.(string); ok {
		return fmt.Sprintf("%q", text)
	}
	return fmt.Sprint(value)
}
