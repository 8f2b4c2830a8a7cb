package git

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"selfrepair/internal/safefile"
)

// A File is an entry of a commit.
type File struct {
	// Blob names its content. It is empty for a link, a submodule, and a file that a sparse checkout leaves out.
	Blob string
	// If the index knows of a file on disk with that content, these are its size, its
	// modification time, and when the index was written.
	size, modified, indexed int64
}

// Untouched reports whether the index vouches that a file on disk is f's checkout, given its
// size and the times, in nanoseconds, at which it was modified and at which its status changed.
func (f File) Untouched(size, modified, changed int64) bool {
	return f.Resembles(size, modified) && max(modified, changed) < f.indexed
}

// Resembles reports whether a file on disk has the size and the time that the index noted.
func (f File) Resembles(size, modified int64) bool { return f.size == size && f.modified == modified }

// Is reports whether text is f's content, byte for byte.
func (f File) Is(text string) bool {
	h := sha1.New()
	if len(f.Blob) == 2*sha256.Size {
		h = sha256.New()
	}
	_, _ = fmt.Fprintf(h, "blob %d\x00%s", len(text), text)
	return fmt.Sprintf("%x", h.Sum(nil)) == f.Blob
}

// Files lists what a commit has under dir, by paths from dir.
func Files(ctx context.Context, dir, commit string) (map[string]File, error) {
	tree, err := ask(ctx, dir, "", "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	files := map[string]File{}
	for entry := range strings.SplitSeq(tree, "\x00") {
		// 100644 blob NAME\tPATH
		if about, name, ok := strings.Cut(entry, "\t"); strings.HasPrefix(about, "100") {
			files[name] = File{Blob: about[strings.LastIndexByte(about, ' ')+1:]}
		} else if ok {
			files[name] = File{}
		}
	}
	return files, addIndex(ctx, dir, files)
}

// addIndex notes what the index knows of the files on disk, which saves reading nearly all of them.
func addIndex(ctx context.Context, dir string, files map[string]File) error {
	entries, err := Index("").entries(ctx, dir)
	absent := map[string]bool{}
	for _, e := range entries {
		if e.absent {
			absent[e.name] = true
		} else if e.Blob != "" && e.Blob == files[e.name].Blob && !e.unmerged {
			files[e.name] = e.File
		}
	}
	for name := range files {
		for above := name; above != "." && len(absent) > 0; above = path.Dir(above) {
			if absent[above] {
				files[name] = File{}
			}
		}
	}
	return err
}

// Contents returns what blobs hold, by their names. It leaves out those too large
// to be source, and those that only point to a content which LFS keeps.
func Contents(ctx context.Context, dir string, blobs []string) (map[string]string, error) {
	if len(blobs) == 0 {
		return nil, nil
	}
	cmd := command(ctx, dir, strings.Join(blobs, "\n")+"\n", "cat-file", "--batch=%(objectsize)", "--buffer")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	contents, err := readBlobs(bufio.NewReader(out), blobs)
	if errors.Join(err, out.Close(), cmd.Wait()) != nil {
		return nil, errors.New("this clone lacks the contents of its files; fetch them first")
	}
	return contents, nil
}

func readBlobs(in *bufio.Reader, blobs []string) (map[string]string, error) {
	contents := map[string]string{}
	for _, blob := range blobs {
		var size int64
		if _, err := fmt.Fscanln(in, &size); err != nil {
			return nil, err
		}
		var text strings.Builder
		var into io.Writer = &text
		if size > safefile.MaxText {
			into = io.Discard
		}
		if _, err := io.CopyN(into, in, size+1); err != nil { // a line end follows each
			return nil, err
		}
		if text.Len() > 0 && !strings.HasPrefix(text.String(), "version https://git-lfs.") {
			contents[blob] = text.String()[:size]
		}
	}
	return contents, nil
}
