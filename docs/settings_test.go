package docs_test

import (
	"fmt"
	"strings"
	"testing"

	"selfrepair/internal/config"
	"selfrepair/internal/testkit"
)

func TestSettingsManualIsCurrent(t *testing.T) {
	testkit.Generated(t, "docs/settings.md", func(current string) string {
		const mark = "<!-- The rest is generated from internal/config. -->\n"
		head, _, _ := strings.Cut(current, mark)
		return head + mark + settingsTables()
	})
}

func settingsTables() string {
	var out strings.Builder
	meaning := func(k config.Key) string {
		doc := k.Doc
		if k.Choices != nil {
			doc = "`" + strings.Join(k.Words(), "`, `") + "`. " + doc
		}
		if k.Env != "" {
			doc += " Variable: `" + k.Env + "`."
		}
		return doc
	}
	defaults := config.Defaults()
	out.WriteString("\n## Keys\n\n| Key | Default | A project may | Meaning |\n|---|---|---|---|\n")
	for _, k := range config.Keys {
		fmt.Fprintf(&out, "| `%s` | `%s` | %s | %s |\n", k.Name, k.Shown(&defaults), map[bool]string{true: "not set it", false: "tighten it"}[k.UserOnly], meaning(k))
	}
	table := func(name string, keys []config.CheckKey) {
		fmt.Fprintf(&out, "\n## Keys of `[[%s]]`\n\n| Key | Meaning |\n|---|---|\n", name)
		for _, k := range keys {
			fmt.Fprintf(&out, "| `%s` | %s |\n", k.Name, meaning(k.Key))
		}
	}
	table("check", config.CheckKeys)
	table("adjust", config.AdjustKeys)
	table("fixer", config.FixerKeys)
	return out.String()
}
