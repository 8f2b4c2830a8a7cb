package python

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
)

var (
	requirementName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*`)
	indexOption     = regexp.MustCompile(`(?m)^(-[if]|--((extra-)?index-url|no-index|find-links|trusted-host))\b.*`)
	dependencyList  = regexp.MustCompile(`(?m)^dependencies\s*=\s*\[(\r?\n[ \t]+)?`)
	projectTable    = regexp.MustCompile(`(?m)^\[project\].*\n`)
	nameSeparators  = strings.NewReplacer("_", "-", ".", "-")
)

// distributions are those that are not called as their modules are. A module's own name may be a stranger's package.
var distributions = map[string]string{
	"attr": "attrs", "bs4": "beautifulsoup4", "Crypto": "pycryptodome", "cv2": "opencv-python",
	"dateutil": "python-dateutil", "dns": "dnspython", "docx": "python-docx", "dotenv": "python-dotenv",
	"fitz": "pymupdf", "git": "gitpython", "jose": "python-jose", "jwt": "pyjwt", "magic": "python-magic",
	"MySQLdb": "mysqlclient", "OpenSSL": "pyopenssl", "PIL": "pillow", "pkg_resources": "setuptools",
	"pptx": "python-pptx", "serial": "pyserial", "skimage": "scikit-image", "sklearn": "scikit-learn",
	"slugify": "python-slugify", "usb": "pyusb", "yaml": "pyyaml", "zmq": "pyzmq",
}

func canonicalName(name string) string { return nameSeparators.Replace(strings.ToLower(name)) }

// requirements lists those of a requirements file or a pyproject.toml.
func requirements(name, text string) (all []string) {
	if text = strings.TrimPrefix(text, lines.BOM); name != "pyproject.toml" {
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, " #")
			if line = strings.TrimSpace(line); requirementName.MatchString(line) {
				all = append(all, line)
			}
		}
		return all
	}
	var file struct {
		Project struct {
			Dependencies []string
			Optional     map[string][]string `toml:"optional-dependencies"`
		}
		Groups map[string][]any `toml:"dependency-groups"`
	}
	_ = toml.Unmarshal([]byte(text), &file) // the project's tools report one that does not parse
	all = file.Project.Dependencies
	for _, extra := range file.Project.Optional {
		all = append(all, extra...)
	}
	for _, group := range file.Groups {
		for _, entry := range group {
			if r, ok := entry.(string); ok {
				all = append(all, r)
			}
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(all, func(r string) bool { return !requirementName.MatchString(r) })
}

func listedDistributions(name, text string) map[string]bool {
	all := map[string]bool{}
	for _, r := range requirements(name, text) {
		all[canonicalName(requirementName.FindString(r))] = true
	}
	return all
}

// withRequirements returns a manifest that also lists some packages.
func withRequirements(name, text string, packages []string) (string, error) {
	end := lines.EndAt(text, 0)
	if name != "pyproject.toml" {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += end
		}
		return text + strings.Join(packages, end) + end, nil
	}
	table := projectTable.FindStringIndex(text)
	if table == nil {
		return "", errors.New("pyproject.toml has no [project] table; list the package where the project keeps them")
	}
	head, rest := text[:table[1]], text[table[1]:]
	own, _, _ := strings.Cut(text[table[1]-1:], "\n[")
	own = strings.TrimPrefix(own, "\n")
	var quoted []string
	for _, p := range packages {
		quoted = append(quoted, strconv.Quote(p))
	}
	m := dependencyList.FindStringSubmatchIndex(own)
	if m == nil {
		return head + "dependencies = [" + strings.Join(quoted, ", ") + "]" + end + rest, nil
	}
	gap := ", "
	if m[2] >= 0 {
		gap = "," + rest[m[2]:m[3]]
	}
	added := strings.Join(quoted, gap)
	if !strings.HasPrefix(strings.TrimSpace(rest[m[1]:]), "]") {
		added += gap
	}
	return head + rest[:m[1]] + added + rest[m[1]:], nil
}

// missingDistribution names the package to add for a module, or "" if a manifest lists it or one that is nearly it.
func missingDistribution(s *check.Session, file, module string) string {
	name := canonicalName(cmp.Or(distributions[module], module))
	for _, manifest := range []string{"pyproject.toml", "requirements.txt", "requirements-dev.txt"} {
		text, _ := s.Tree.Read(toolchain.Nearest(s.Tree, path.Dir(file), manifest))
		for listed := range listedDistributions(manifest, text) {
			// Many a distribution is its module's name with a word before or after it.
			if strings.Contains("-"+listed+"-", "-"+name+"-") || len(rules.Likes(name, []string{listed})) > 0 {
				return ""
			}
		}
	}
	return name
}
