// Package gitpack writes a new git repository straight into one pack, with no git program and no loose objects.
// The same calls give the same commits.
package gitpack

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const mainBranch = "refs/heads/main"

// Writer builds one repository. It keeps its first error for Close.
type Writer struct {
	dir    string
	author object.Signature
	pack   *pack
	head   Head
	refs   map[string]plumbing.Hash
	err    error
}

// Head is a commit with its files, to which a Writer can return.
type Head struct {
	root   *node
	commit plumbing.Hash
}

// Create starts a repository in dir, whose commits are by the maintainers of project.
// It is bare unless dir is named .git.
func Create(dir, project string) (*Writer, error) {
	for _, folder := range []string{"objects/pack", "refs/heads", "refs/tags"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o755); err != nil {
			return nil, err
		}
	}
	author := object.Signature{Name: project + " maintainers", Email: "dev@" + project + ".example"}
	head := Head{root: &node{}}
	return &Writer{dir: dir, author: author, pack: newPack(), head: head, refs: map[string]plumbing.Hash{}}, nil
}

// Put sets a file for the next commit. The Writer keeps content, so the caller must not change it.
func (w *Writer) Put(path string, content []byte) { w.head.root = w.head.root.with(path, content) }

// Get returns a file as the next commit would have it.
func (w *Writer) Get(path string) (content []byte, found bool) {
	at := w.head.root
	for name := range strings.SplitSeq(path, "/") {
		at = at.children[name]
		if at == nil {
			return nil, false
		}
	}
	return at.content, at.children == nil
}

// Commit commits what was put.
func (w *Writer) Commit(message string, when time.Time) {
	w.author.When = when.UTC()
	tree := w.store(w.head.root)
	commit := object.Commit{Author: w.author, Committer: w.author, Message: message + "\n", TreeHash: tree.hash}
	if !w.head.commit.IsZero() {
		commit.ParentHashes = []plumbing.Hash{w.head.commit}
	}
	w.head.commit = w.add(commit.Encode).hash
}

// Tag gives the last commit an annotated tag.
func (w *Writer) Tag(name string) {
	tag := object.Tag{Name: name, Tagger: w.author, Message: name + "\n",
		TargetType: plumbing.CommitObject, Target: w.head.commit}
	w.refs["refs/tags/"+name] = w.add(tag.Encode).hash
}

// Head returns the last commit. Call it before putting anything further.
func (w *Writer) Head() Head { return w.head }

// Checkout makes head the parent of the next commit.
func (w *Writer) Checkout(head Head) { w.head = head }

// Close writes the repository, with the branch main at the last commit.
func (w *Writer) Close() error {
	if w.err != nil {
		return w.err
	}
	w.refs[mainBranch] = w.head.commit
	var refs strings.Builder
	for _, name := range slices.Sorted(maps.Keys(w.refs)) {
		fmt.Fprintln(&refs, w.refs[name], name)
	}
	bare := filepath.Base(w.dir) != ".git"
	write := func(name, text string) error { return os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o644) }
	return errors.Join(
		w.pack.save(filepath.Join(w.dir, "objects", "pack")),
		write("packed-refs", refs.String()),
		write("config", fmt.Sprintf("[core]\n\trepositoryformatversion = 0\n\tbare = %t\n", bare)),
		write("HEAD", "ref: "+mainBranch+"\n"),
	)
}

func (w *Writer) add(encode func(plumbing.EncodedObject) error) *packed {
	var encoded plumbing.MemoryObject
	w.err = cmp.Or(w.err, encode(&encoded))
	reader, _ := encoded.Reader() // reading from memory cannot fail
	content, _ := io.ReadAll(reader)
	return w.pack.add(encoded.Type(), content, nil)
}
