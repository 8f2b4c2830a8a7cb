package deliver

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

// CopyOutputs replaces some files and folders under one folder by those under
// another. Each is copied beside its place first, so a failure leaves the old one.
// Links are left out: a check made them, and whoever serves the output would follow them.
func CopyOutputs(from, to string, names []string) (err error) {
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer func() { _ = target.Close() }()
	for _, name := range names {
		beside := path.Join(path.Dir(name), ".selfrepair-"+path.Base(name))
		fresh, old := beside+".new", beside+".old"
		if err = errors.Join(target.MkdirAll(path.Dir(name), 0o777), target.RemoveAll(fresh), target.RemoveAll(old)); err == nil {
			err = copyTree(source, target, name, fresh)
		}
		if err == nil {
			if err = target.Rename(name, old); err == nil || errors.Is(err, fs.ErrNotExist) {
				if err = target.Rename(fresh, name); err != nil {
					_ = target.Rename(old, name)
				}
			}
		}
		if err = errors.Join(err, target.RemoveAll(fresh)); err != nil {
			return err
		}
		_ = target.RemoveAll(old) // the next copy tries again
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
