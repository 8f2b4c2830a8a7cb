package check

import (
	"cmp"
	"slices"
	"strings"
)

// inEnglish returns an environment in which tools word their messages in English, which the readers match.
// The rest of the locale stays: the character set, the order of letters and the forms of numbers and dates.
func inEnglish(env []string) []string {
	set := map[string]string{}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		set[name] = value
	}
	// These are read by gettext, by Microsoft's compilers and by .NET, also where no locale is set.
	env = append(env, "LANGUAGE=en", "VSLANG=1033", "DOTNET_CLI_UI_LANGUAGE=en")
	language := cmp.Or(set["LC_ALL"], set["LC_MESSAGES"], set["LANG"], "C")
	if end := strings.IndexAny(language, "_-.@"); end >= 0 {
		language = language[:end]
	}
	if language == "C" || language == "POSIX" || language == "en" {
		return env
	}
	// LC_ALL overrides every category, so it becomes their default.
	if all := set["LC_ALL"]; all != "" {
		env = slices.DeleteFunc(env, func(pair string) bool { return strings.HasPrefix(pair, "LC_") })
		env = append(env, "LANG="+all)
	}
	return append(env, "LC_MESSAGES=C")
}
