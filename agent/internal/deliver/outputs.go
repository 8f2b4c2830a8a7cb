package deliver

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// An output is a file or folder that is replaced whole: the new one is copied beside it, and the two are swapped.
type output string

func (o output) beside() string {
	return path.Join(path.Dir(string(o)), ".selfrepair-"+path.Base(string(o)))
}

func (o output) fresh() string { return o.beside() + ".new" }
func (o output) old() string   { return o.beside() + ".old" }

// outermost drops the names that lie under another, and so go with it.
func outermost(names []string) (outputs []output) {
	for _, name := range names {
		if !slices.ContainsFunc(names, func(other string) bool { return strings.HasPrefix(name, other+"/") }) {
			outputs = append(outputs, output(name))
		}
	}
	return outputs
}

// CopyOutputs copies some files and folders under one folder to an empty one.
// Links are left out: a check made them, and whoever serves the output would follow them.
func CopyOutputs(from, to string, names []string) error {
	target, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer func() { _ = target.Close() }()
	return copyOutputs(from, target, outermost(names), func(o output) string { return string(o) })
}

// ReplaceOutputs replaces some of the project's files and folders by those under another folder: all or none.
func (t Target) ReplaceOutputs(from string, names []string) error {
	return t.delivering(func(root *os.Root) error {
		n := &note{Outputs: outermost(names), Receipt: Receipt{Folders: t.MissingFolders(names)}}
		for _, o := range n.Outputs {
			if err := errors.Join(root.RemoveAll(o.fresh()), root.RemoveAll(o.old())); err != nil {
				return err
			}
		}
		if err := t.store(n); err != nil {
			return err
		}
		err := copyOutputs(from, root, n.Outputs, output.fresh)
		if err == nil {
			err = n.setCommitted(true)
		}
		if err != nil {
			_, stuck := n.takeBack(root)
			return errors.Join(err, stuck)
		}
		return t.finish(root, n)
	})
}

// swapOutputs puts each output in its place, from wherever an earlier call stopped.
// If one cannot be, it takes the delivery back.
func (n *note) swapOutputs(root *os.Root) error {
	for i, o := range n.Outputs {
		if err := swap(root, string(o), o.fresh(), o.old()); err != nil {
			return errors.Join(err, n.swapBack(root, i))
		}
	}
	for _, o := range n.Outputs {
		_ = root.RemoveAll(o.old()) // the next copy tries again
	}
	return nil
}

func (n *note) swapBack(root *os.Root, failed int) error {
	for i, o := range n.Outputs[:failed+1] {
		if i < failed {
			if err := root.Rename(string(o), o.fresh()); err != nil {
				return err
			}
		}
		if _, err := root.Lstat(o.old()); err == nil {
			if err := root.Rename(o.old(), string(o)); err != nil {
				return err
			}
		}
	}
	if err := n.setCommitted(false); err != nil {
		return err
	}
	_, err := n.takeBack(root)
	return err
}

func swap(root *os.Root, name, fresh, old string) error {
	if _, err := root.Lstat(fresh); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if _, err := root.Lstat(name); err == nil {
		// Both are there if the user has built again since a swap was cut off.
		if err := errors.Join(root.RemoveAll(old), root.Rename(name, old)); err != nil {
			return err
		}
	}
	return root.Rename(fresh, name)
}

func copyOutputs(from string, target *os.Root, outputs []output, place func(output) string) error {
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	for _, o := range outputs {
		if err = target.MkdirAll(path.Dir(string(o)), 0o777); err == nil {
			err = copyTree(source, target, string(o), place(o))
		}
		if err != nil {
			return fmt.Errorf("cannot copy %s: %w%s", o, cause(err), cure(err))
		}
	}
	return nil
}

func copyTree(source, target *os.Root, from, to string) error {
	return fs.WalkDir(source.FS(), from, func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := e.Info()
		switch copied := to + name[len(from):]; {
		case err != nil:
			return err
		case e.IsDir():
			return target.Mkdir(copied, 0o777)
		case info.Mode().IsRegular():
			in, err := source.Open(name)
			if err != nil {
				return err
			}
			defer func() { _ = in.Close() }()
			out, err := target.OpenFile(copied, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
			if err != nil {
				return err
			}
			_, err = io.Copy(out, in)
			return errors.Join(err, out.Close())
		}
		return nil
	})
}
