package gitrepo

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// ErrNoCommit says that a tag points at a file or a folder.
var ErrNoCommit = errors.New("it does not point at a commit")

var hashPrefix = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// Ref is a tag or a branch, with the object that it points at.
type Ref struct {
	Name   string
	Object string
}

// Commit is one commit.
type Commit struct {
	Hash string
	// Time is when it was committed, in UTC.
	Time    time.Time
	Subject string
	Parents []string
	Tree    tree.Tree
}

// Tags returns all tags by name, without opening any object.
func (r *Repo) Tags() ([]Ref, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	refs, err := r.storage.IterReferences()
	if err != nil {
		return nil, fmt.Errorf("listing tags: %w", err)
	}
	var tags []Ref
	err = refs.ForEach(func(ref *plumbing.Reference) error {
		if name, isTag := strings.CutPrefix(ref.Name().String(), "refs/tags/"); isTag && ref.Type() == plumbing.HashReference {
			tags = append(tags, Ref{name, ref.Hash().String()})
		}
		return nil
	})
	slices.SortFunc(tags, func(a, b Ref) int { return strings.Compare(a.Name, b.Name) })
	return tags, err
}

// Branch returns a branch's head. In a clone, a branch that was never checked out is found under origin.
func (r *Repo) Branch(name string) (Ref, error) {
	if ref, found := r.firstRef(name, "refs/heads/", "refs/remotes/origin/"); found {
		return ref, nil
	}
	return Ref{}, fmt.Errorf("the repository has no branch %q", name)
}

// Resolve returns what HEAD, a tag, a branch or a commit hash names.
func (r *Repo) Resolve(name string) (Ref, error) {
	if ref, found := r.firstRef(name, "", "refs/tags/", "refs/heads/", "refs/remotes/", "refs/remotes/origin/"); found {
		return ref, nil
	}
	if hashPrefix.MatchString(name) {
		r.mu.Lock()
		defer r.mu.Unlock()
		start := plumbing.NewHash(name + strings.Repeat("0", 40-len(name)))
		hashes, err := r.storage.HashesWithPrefix(start[:len(name)/2])
		hashes = slices.DeleteFunc(hashes, func(h plumbing.Hash) bool { return !strings.HasPrefix(h.String(), name) })
		if err == nil && len(hashes) == 1 {
			return Ref{name, hashes[0].String()}, nil
		}
	}
	return Ref{}, fmt.Errorf("the repository has no tag, branch or commit %q", name)
}

// Commit returns the commit that an object is or, through any number of annotated tags, points at.
func (r *Repo) Commit(hash string) (Commit, error) {
	for at := plumbing.NewHash(hash); ; {
		found, err := r.decode(at)
		if err != nil {
			return Commit{}, fmt.Errorf("%s: %w", at, err)
		}
		switch found := found.(type) {
		case *object.Tag:
			at = found.Target
		case *object.Commit:
			subject, _, _ := strings.Cut(strings.TrimSpace(found.Message), "\n")
			commit := Commit{Hash: at.String(), Time: found.Committer.When.UTC(), Subject: strings.TrimSpace(subject),
				Tree: tree.Tree{Store: r, Root: tree.Hash(found.TreeHash)}}
			for _, parent := range found.ParentHashes {
				commit.Parents = append(commit.Parents, parent.String())
			}
			return commit, nil
		default:
			return Commit{}, ErrNoCommit
		}
	}
}

func (r *Repo) decode(hash plumbing.Hash) (object.Object, error) {
	raw, err := r.object(tree.Hash(hash))
	if err != nil {
		return nil, err
	}
	var encoded plumbing.MemoryObject
	encoded.SetType(plumbing.ObjectType(raw.Type))
	if _, err := encoded.Write(raw.Content); err != nil {
		return nil, err
	}
	return object.DecodeObject(nil, &encoded)
}

func (r *Repo) firstRef(name string, prefixes ...string) (Ref, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, prefix := range prefixes {
		full := plumbing.ReferenceName(prefix + name)
		if full.Validate() != nil {
			continue
		}
		if ref, err := storer.ResolveReference(r.storage, full); err == nil && !ref.Hash().IsZero() {
			return Ref{name, ref.Hash().String()}, true
		}
	}
	return Ref{}, false
}
