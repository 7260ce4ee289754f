package git

import "github.com/rbacledger/rbacledger/pipeline/internal/release"

// UnknownRefError says that a repository has no tag, branch or commit of a name.
type UnknownRefError struct{ error }

// Resolve returns HEAD, a branch, a commit or any tag as a release without a version.
func (o *Origin) Resolve(name string) (release.Release, error) {
	ref, err := o.repo.Resolve(name)
	if err != nil {
		return release.Release{}, &UnknownRefError{err}
	}
	commit, err := o.repo.Commit(ref.Object)
	r := release.Release{Tag: name, Kind: release.KindBranch, Object: ref.Object, Commit: commit.Hash, Time: commit.Time}
	return r, err
}
