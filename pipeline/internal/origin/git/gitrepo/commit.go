package gitrepo

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/pack"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// ErrNoCommit says that a tag points at a file or a folder.
var ErrNoCommit = errors.New("it does not point at a commit")

// Commit is one commit.
type Commit struct {
	Hash string
	// Time is when it was committed, in UTC.
	Time    time.Time
	Subject string
	Parents []string
	Tree    tree.Tree
}

// Commit returns the commit that an object is or, through any number of annotated tags, points at.
func (r *Repo) Commit(hash string) (Commit, error) {
	current := plumbing.NewHash(hash)
	for {
		decoded, err := r.decode(current)
		if err != nil {
			return Commit{}, fmt.Errorf("%s: %w", current, err)
		}
		switch decoded := decoded.(type) {
		case *object.Tag:
			current = decoded.Target
		case *object.Commit:
			return r.newCommit(current, decoded), nil
		default:
			return Commit{}, ErrNoCommit
		}
	}
}

func (r *Repo) newCommit(hash plumbing.Hash, decoded *object.Commit) Commit {
	subject, _, _ := strings.Cut(strings.TrimSpace(decoded.Message), "\n")
	commit := Commit{
		Hash:    hash.String(),
		Time:    decoded.Committer.When.UTC(),
		Subject: strings.TrimSpace(subject),
		Tree:    tree.Tree{Store: r, Root: tree.Hash(decoded.TreeHash)},
	}
	for _, parent := range decoded.ParentHashes {
		commit.Parents = append(commit.Parents, parent.String())
	}
	return commit
}

func (r *Repo) decode(hash plumbing.Hash) (object.Object, error) {
	var encoded plumbing.MemoryObject
	err := r.lendObject(tree.Hash(hash), func(raw pack.Object) {
		encoded.SetType(plumbing.ObjectType(raw.Type))
		_, _ = encoded.Write(raw.Content) // it only appends
	})
	if err != nil {
		return nil, err
	}
	return object.DecodeObject(nil, hashed{&encoded, hash})
}

// hashed spares go-git computing the hash that the object was found by.
type hashed struct {
	plumbing.EncodedObject
	hash plumbing.Hash
}

func (h hashed) Hash() plumbing.Hash { return h.hash }
