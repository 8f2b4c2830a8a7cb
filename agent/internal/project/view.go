package project

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
	"selfrepair/internal/patch"
)

// A View is all that the checks of a project read, at one moment.
type View struct {
	*shadow.Snapshot
	project *Project
	// outside stands for what the snapshot does not hold.
	outside shadow.Hash
}

// Look takes a view of the project.
func (p *Project) Look(ctx context.Context, buffers Buffers) (*View, error) {
	snap, err := p.Snapshot(ctx, buffers)
	if err != nil {
		return nil, err
	}
	return &View{snap, p, p.stampOutside(snap)}, nil
}

// Name is equal for views of the same files.
func (v *View) Name() string { return v.NameWith(nil) }

// NameWith is the Name that the view would have after a patch.
func (v *View) NameWith(p patch.Patch) string {
	return fmt.Sprintf("%.12x%.12x", v.With(p).Key(), v.outside)
}

// A Drift is how far a project has moved on from a view.
type Drift int

// The drifts, from the least.
const (
	Unchanged Drift = iota
	// Beside is a change in what other programs may write all the time: logs, and ignored files that are no code.
	Beside
	// InSource is any other change.
	InSource
)

// Drift compares the view with the project as it is now.
func (v *View) Drift(ctx context.Context, buffers Buffers) (Drift, error) {
	now, err := v.project.Look(ctx, buffers)
	switch {
	case err != nil:
		return Unchanged, err
	case now.outside != v.outside:
		return InSource, nil
	case now.Key() == v.Key():
		return v.driftAround(), nil
	case now.lacksSource(v) || v.lacksSource(now):
		return InSource, nil
	}
	return max(Beside, v.driftAround()), nil
}

// driftAround is how far the rest of the repository has moved on, and what else the checks reach outside the project.
func (v *View) driftAround() (drift Drift) {
	v.ChangedAround(func(file string) {
		if name := filepath.ToSlash(file); v.project.Toolchains.IsSource(name) || v.project.Toolchains.IsManifest(name) {
			drift = InSource
		}
		drift = max(drift, Beside)
	})
	return drift
}

// lacksSource reports whether a file that counts in another view is missing from this one, or different here.
func (v *View) lacksSource(other *View) bool {
	tree := v.With(nil)
	for name, f := range other.With(nil).Files() {
		same, _ := tree.Stat(name)
		counts := !isLog(name) && (!f.Ignored || v.project.Toolchains.IsSource(name))
		if counts && (same.Hash != f.Hash || same.Mode != f.Mode) {
			return true
		}
	}
	return false
}

func isLog(name string) bool { return path.Ext(name) == ".log" }

// stampOutside changes with the local projects that p builds against, and with what is installed in it.
func (p *Project) stampOutside(snap *shadow.Snapshot) shadow.Hash {
	sum := sha256.New()
	for _, root := range p.requirements(p.root) {
		if config.Within(p.root, root) {
			continue
		}
		ignore.Walk(root, ignore.At(root, root), func(dir string, files []string) bool {
			// A project that holds this one may be required too, and the snapshot covers this one.
			if dir == p.root {
				return false
			}
			for _, name := range slices.DeleteFunc(files, isLog) {
				stamp(sum, filepath.Join(dir, name))
			}
			return true
		})
	}
	// An install replaces whole packages, so it shows in the folder that lists them.
	for _, dir := range snap.Dependencies() {
		installed := os.DirFS(filepath.Join(p.root, dir))
		for _, pattern := range []string{"*", "[Ll]ib/*/site-packages"} {
			names, _ := fs.Glob(installed, pattern)
			for _, name := range names {
				// Hidden entries are caches, which the checks themselves write.
				if !strings.HasPrefix(name, ".") {
					stamp(sum, filepath.Join(p.root, dir, name))
				}
			}
		}
	}
	return shadow.Hash(sum.Sum(nil))
}

func stamp(sum io.Writer, file string) {
	if info, err := os.Lstat(file); err == nil {
		_, _ = fmt.Fprintln(sum, file, info.Size(), info.ModTime().UnixNano())
	}
}
