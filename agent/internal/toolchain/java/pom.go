package java

import (
	"encoding/xml"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/config"
)

// A pom is what matters here of a pom.xml. One that does not parse is empty; Maven reports it.
type pom struct {
	Artifact string   `xml:"artifactId"`
	Parent   string   `xml:"parent>relativePath"`
	Modules  []string `xml:"modules>module"`
	Optional []string `xml:"profiles>profile>modules>module"`
}

var (
	comment       = regexp.MustCompile(`(?s)<!--.*?-->`)
	otherEncoding = regexp.MustCompile(`^<\?xml[^>]*\sencoding\s*=\s*["'][^"'Uu]`)
)

func parsePOM(text string) (p pom) {
	// Maven passes over the accents of a file that does not say how it is encoded.
	if declaration, _, _ := strings.Cut(text, "?>"); !otherEncoding.MatchString(declaration) {
		text = strings.ToValidUTF8(text, "?")
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	_ = decoder.Decode(&p)
	return p
}

func readPOM(dir string) pom { return parsePOM(toolchain.Read(dir, "pom.xml")) }

// folderOf resolves a reference to a module or a parent, which may name the folder or the file.
func folderOf(dir, reference string) string {
	if dir = filepath.Join(dir, strings.TrimSpace(reference)); filepath.Ext(dir) == ".xml" {
		return filepath.Dir(dir)
	}
	return dir
}

// modules lists root and the folders of all the modules that it gathers.
func modules(root string) []string {
	found := []string{root}
	for i := 0; i < len(found); i++ {
		p := readPOM(found[i])
		for _, name := range slices.Concat(p.Modules, p.Optional) {
			if dir := folderOf(found[i], name); !slices.Contains(found, dir) {
				found = append(found, dir)
			}
		}
	}
	return found
}

// reactor returns the outermost project that gathers the module in dir.
func reactor(dir string) string {
	root := dir
	for _, above := range toolchain.Upwards(dir)[1:] {
		if slices.Contains(modules(above), root) {
			root = above
		}
	}
	return root
}

// outside lists the modules and parents that a project names beyond its own folder.
func outside(root string) (dirs []string) {
	for _, module := range modules(root) {
		dirs = append(dirs, module, folderOf(module, readPOM(module).Parent))
	}
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return config.Within(root, dir) })
}
