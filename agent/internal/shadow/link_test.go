package shadow

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"selfrepair/internal/patch"
)

func TestAWorkspaceThatIsLinkedByJunctionsNeedsNoPrivilege(t *testing.T) {
	wasSymlink, wasJunction := symlink, makeJunction
	t.Cleanup(func() { symlink, makeJunction = wasSymlink, wasJunction })
	symlink = func(string, string) error { return errors.New("a required privilege is not held") }
	if makeJunction == nil {
		makeJunction = func(target, path string) error {
			if !filepath.IsAbs(target) {
				return errors.New("a junction's target must be absolute")
			}
			return os.Symlink(target, path)
		}
	}
	s := open(t, map[string]string{"lib/index.js": "old", "node_modules/.pnpm/dep/index.js": "installed", "app/a": ""})
	for name, target := range map[string]string{
		"node_modules/lib": "lib", "node_modules/dep": "node_modules/.pnpm/dep", "node_modules/gone": "gone",
		"app/shared": "lib", "app/node_modules": "node_modules",
	} {
		if err := makeJunction(filepath.Join(s.root, target), filepath.Join(s.root, name)); err != nil {
			t.Fatal(err)
		}
	}
	for _, text := range []string{"patched", "again", "once more"} {
		c := must(s.Checkout(t.Context(), must(s.Snapshot(t.Context(), nil)).With(
			patch.Of(patch.Change{Path: "lib/index.js", Before: "old", After: text}))))
		for name, want := range map[string]string{
			"node_modules/lib": text, "app/shared": text, "app/node_modules/lib": text, "node_modules/dep": "installed",
		} {
			if got := holds(c, name+"/index.js"); got != want {
				t.Errorf("%s holds %q, want %q", name, got, want)
			}
		}
		if !c.Sound() {
			t.Error("a junction that is right was taken for a difference")
		}
		c.Close()
	}
}
