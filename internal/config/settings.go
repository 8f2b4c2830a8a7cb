// Package config holds the settings, the layers that they come from, and the
// user's trust decisions.
package config

import (
	"net/url"
	"os"
	"strings"

	"selfrepair/internal/problem"
)

// Settings is the result of all layers. The table in keys.go describes each field.
type Settings struct {
	Trusted bool
	Model   Model
	Repair  Repair
	// Checks replace the detected checks when there are any.
	Checks []Check
	// Adjustments change the detected checks that they name.
	Adjustments []Check
	// Fixers are the commands whose changes are tried as fixes.
	Fixers []Check

	// Sources names, by key, the layer that set it. A default has no entry.
	Sources map[string]string
	// Warnings tell of values that were ignored.
	Warnings []string
}

// Model says which model to ask. With no Name, none is ever contacted.
type Model struct {
	Provider        string
	BaseURL         string
	Name            string
	APIKeyEnv       string
	TimeoutSeconds  int
	MaxRetries      int
	MaxOutputTokens int
	ContextTokens   int
	ReasoningEffort string
	Headers         Headers
	// HeadersWithheld is set when Headers were written for another host. They are still secrets.
	HeadersWithheld bool
}

// Repair bounds a run and says when one starts.
type Repair struct {
	MaxAttempts         int
	MinimalAttempts     int
	MaxTokens           int
	MaxSeconds          int
	Watch               bool
	OnSave              string
	OnSaveModel         bool
	OnSaveTokensPerHour int
	Apply               string
	Install             bool
	Sandbox             string
	MaxIgnoredMB        int
	MaxCopyMB           int
	MaxCacheMB          int
	SandboxWritable     []string
	Exclude             []string
}

// A Check is a command of the user's own, or an adjustment to a detected one.
type Check struct {
	Name           string
	Command        string
	Stage          problem.Stage
	When           string
	Cwd            string
	Env            map[string]string
	EnvFile        string
	Artifacts      []string
	TimeoutSeconds int
	Reader         string
	Errorformat    []string
	Report         string
	Flags          []string
}

// Defaults returns the settings before any layer.
func Defaults() Settings {
	return Settings{
		Model: Model{Provider: "openai", TimeoutSeconds: 600, MaxRetries: 3,
			MaxOutputTokens: 32000, ContextTokens: 128000},
		Repair: Repair{
			MaxAttempts: 20, MinimalAttempts: 3, MaxTokens: 200000, MaxSeconds: 1800,
			Watch: true, OnSave: "suggest", OnSaveTokensPerHour: 60000, Apply: "auto", Sandbox: "auto", MaxIgnoredMB: 100, MaxCopyMB: 8000, MaxCacheMB: 10000, SandboxWritable: []string{}, Exclude: []string{},
		},
		Sources: map[string]string{},
	}
}

// KeyVariables lists the environment variables that may hold a key. A check
// never sees them.
func (m Model) KeyVariables() []string {
	return []string{"SELFREPAIR_API_KEY", "SELFREPAIR_TOKEN", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", m.APIKeyEnv}
}

// Key returns the API key and the variable that holds it, or should. A
// provider's customary variable is read only for that provider's own endpoint,
// so that naming another server never hands it the key.
func (m Model) Key() (key, variable string) {
	variable = "SELFREPAIR_API_KEY"
	switch {
	case os.Getenv(variable) != "":
	case m.APIKeyEnv != "":
		variable = m.APIKeyEnv
	case m.Provider == "anthropic" && servedBy(m.BaseURL, "api.anthropic.com"):
		variable = "ANTHROPIC_API_KEY"
	case strings.HasPrefix(m.Provider, "openai") && servedBy(m.BaseURL, "api.openai.com"):
		variable = "OPENAI_API_KEY"
	}
	return strings.TrimSpace(os.Getenv(variable)), variable
}

func servedBy(baseURL, host string) bool {
	u, err := url.Parse(baseURL)
	return baseURL == "" || err == nil && u.Hostname() == host
}
