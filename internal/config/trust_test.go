package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func TestStoredTrust(t *testing.T) {
	root := t.TempDir()
	d := Dirs{State: testkit.Folder(t, map[string]string{"trust.json": fmt.Sprintf(`{"version": 1, "folders": {%q: {"commands": ["make"]}}}`, root)})}
	expect := func(want bool, dir string, commands ...string) {
		t.Helper()
		if got, err := d.Trusts(dir, commands); got != want || err != nil {
			t.Errorf("Trusts(%s, %q) = %t, %v", dir, commands, got, err)
		}
	}
	expect(true, filepath.Join(root, "sub"), "make")
	expect(false, root, "make", "make deploy")
	expect(false, root+"-other", "make")
	if _, err := d.Revoke(root); err != nil {
		t.Fatal(err)
	}
	expect(false, root, "make")

	for text, cure := range map[string]string{`{"version": 2}`: "upgrade", `{"version`: "delete it"} {
		testkit.Write(t, d.State, map[string]string{"trust.json": text})
		if err := d.Trust(root, nil); err == nil || !strings.Contains(err.Error(), cure) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
