package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// wheelPlatforms are Python's names for each target. The program needs no C library, and Go needs macOS 12.
var wheelPlatforms = map[string][]string{
	"linux-amd64":   {"manylinux_2_17_x86_64", "musllinux_1_1_x86_64"},
	"linux-arm64":   {"manylinux_2_17_aarch64", "musllinux_1_1_aarch64"},
	"darwin-amd64":  {"macosx_12_0_x86_64"},
	"darwin-arm64":  {"macosx_12_0_arm64"},
	"windows-amd64": {"win_amd64"},
	"windows-arm64": {"win_arm64"},
}

// writeWheel packs the program as a script, which an installer puts on the environment's PATH.
func (r *release) writeWheel(target string, p program) error {
	name, platforms := "selfrepair-"+r.version, wheelPlatforms[target]
	info := name + ".dist-info/"
	wheel := "Wheel-Version: 1.0\nGenerator: selfrepair\nRoot-Is-Purelib: false\n"
	for _, platform := range platforms {
		wheel += "Tag: py3-none-" + platform + "\n"
	}
	files := map[string][]byte{
		name + ".data/scripts/" + p.name: p.code,
		info + noticesFile:               p.notices,
		info + "WHEEL":                   []byte(wheel),
		info + "METADATA": fmt.Appendf(nil,
			"Metadata-Version: 2.1\nName: selfrepair\nVersion: %s\nSummary: %s\nDescription-Content-Type: text/markdown\n\n%s",
			r.version, summary, r.shared["README.md"]),
	}
	var record []byte
	for _, file := range slices.Sorted(maps.Keys(files)) {
		sum := sha256.Sum256(files[file])
		record = fmt.Appendf(record, "%s,sha256=%s,%d\n", file, base64.RawURLEncoding.EncodeToString(sum[:]), len(files[file]))
	}
	files[info+"RECORD"] = append(record, info+"RECORD,,\n"...)
	return writeArchive(r.path(name+"-py3-none-"+strings.Join(platforms, ".")+".whl"), "", files)
}
