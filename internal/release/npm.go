package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
)

//go:embed launcher.cjs
var launcher []byte

// nodePlatform is how Node and VS Code name a target.
func nodePlatform(target string) string {
	return strings.NewReplacer("windows", "win32", "amd64", "x64").Replace(target)
}

// writeCarrier packs the program for one platform. npm installs only the carrier that fits, and runs no script.
func (r *release) writeCarrier(target string, p program) error {
	system, processor, _ := strings.Cut(nodePlatform(target), "-")
	return r.writeNPM("selfrepair-"+nodePlatform(target),
		map[string]any{"os": []string{system}, "cpu": []string{processor}, "preferUnplugged": true},
		map[string][]byte{"bin/" + p.name: p.code, noticesFile: p.notices})
}

// writeLauncher packs what users install: a command that starts the program from its carrier.
func (r *release) writeLauncher(targets []string) error {
	carriers := map[string]string{}
	for _, target := range targets {
		carriers["selfrepair-"+nodePlatform(target)] = r.version
	}
	return r.writeNPM("selfrepair",
		map[string]any{"bin": map[string]string{"selfrepair": "launcher.cjs"}, "optionalDependencies": carriers},
		map[string][]byte{"launcher.cjs": launcher, "README.md": r.shared["README.md"]})
}

func (r *release) writeNPM(name string, manifest map[string]any, files map[string][]byte) (err error) {
	manifest["name"], manifest["version"], manifest["description"] = name, r.version, summary
	if files["package.json"], err = json.MarshalIndent(manifest, "", "  "); err != nil {
		return err
	}
	return writeArchive(r.path(fmt.Sprintf("%s-%s.tgz", name, r.version)), "package", files)
}
