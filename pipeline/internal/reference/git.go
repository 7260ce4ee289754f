package reference

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/fetch"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/gitconfig"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/gitrepo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
)

// mainLines are the revisions under which a repository means the very files that name it.
var mainLines = []string{"", "HEAD", "main", "master"}

// repository is an open git repository with its tags.
type repository struct {
	*gitrepo.Repo
	tags []versionTag
	// origin is the address that a local one was cloned from.
	origin string
}

type versionTag struct {
	gitrepo.Ref
	prefix  release.Prefix
	version string
}

// own returns the component's repository, or nil if it is not in git.
func (r *Resolver) own() *repository {
	if r.dir == "" {
		return nil
	}
	repo, _ := once(r, func() (*repository, error) { return r.open(r.dir) }, "own")
	return repo
}

func (r *Resolver) repository(ctx context.Context, e fetch.Endpoint, branch string) (*repository, error) {
	return once(r, func() (*repository, error) {
		if !fetch.IsURL(e.URL) {
			return r.open(e.URL)
		}
		dir, err := fetch.Mirror(ctx, r.file.Cache, e, []string{branch})
		if err != nil {
			return nil, err
		}
		return r.open(dir)
	}, "repository", e.URL, branch)
}

func (r *Resolver) open(dir string) (*repository, error) {
	repo, err := gitrepo.Open(dir)
	if err != nil {
		return nil, err
	}
	r.closeLater(repo.Close)
	refs, err := repo.Tags()
	opened := &repository{Repo: repo}
	_, commonDir := repo.Dirs()
	settings := gitconfig.ReadRepository(commonDir)
	// Another remote may be the project that this one was forked from.
	opened.origin = settings.Get("remote.origin.url")
	for _, ref := range refs {
		if v, isVersion := release.ParseVersion(ref.Name); isVersion {
			version := strings.TrimPrefix(ref.Name, v.Family)
			opened.tags = append(opened.tags, versionTag{ref, release.ParsePrefix(v.Family), version})
		}
	}
	return opened, err
}

// chartsAtTags offers the tags that name the chart, or else those that name nothing. A tag counts only if the chart
// has the tag's version there.
func (r *Resolver) chartsAtTags(repo *repository, name string) []candidate {
	var named, plain []candidate
	for _, tag := range repo.tags {
		if tag.prefix.Names(name) {
			named = append(named, r.chartAt(repo, tag, name))
		} else if tag.prefix.Name == "" {
			plain = append(plain, r.chartAt(repo, tag, name))
		}
	}
	return append(named, plain...)
}

func (r *Resolver) chartAt(repo *repository, tag versionTag, name string) candidate {
	c := repo.candidate(tag)
	openTag := c.open
	c.open = sync.OnceValues(func() (channel.Resolved, error) {
		found, err := openTag()
		if err != nil {
			return found, fmt.Errorf("%w: %w", errAbsent, err)
		}
		for _, folder := range helm.Find(found.Tree, r.cache, name) {
			if strings.TrimPrefix(folder.Version, "v") == strings.TrimPrefix(tag.version, "v") {
				found.Path, found.Note = folder.Path, folder.Version+" from "+found.Note
				return found, nil
			}
		}
		return found, errAbsent
	})
	return c
}

func (repo *repository) candidate(tag versionTag) candidate {
	return candidate{
		version: tag.version,
		date: func() time.Time {
			commit, _ := repo.Commit(tag.Object) // opening it reports the error
			return commit.Time
		},
		open: func() (channel.Resolved, error) {
			commit, err := repo.Commit(tag.Object)
			return atCommit(commit, "the tag "+tag.Name), err
		},
	}
}

func atCommit(commit gitrepo.Commit, what string) channel.Resolved {
	return channel.Resolved{Tree: commit.Tree, Path: ".", Time: commit.Time, Note: what + ", commit " + commit.Hash}
}

// revision finds a git repository in this one, in another component or under fetch.allow.
func (r *Release) revision(ctx context.Context, reference channel.Reference) (channel.Resolved, error) {
	address := reference.URL
	if address == "" && reference.Deployed {
		address = r.resolver.component.Repo
	}
	e, isOwn, err := r.resolver.gitEndpoint(address)
	if err != nil {
		return channel.Resolved{}, err
	}
	if isOwn && reference.AsOf.IsZero() {
		if found, isRelease := r.asRelease(reference); isRelease {
			return found, nil
		}
	}
	wanted, date := cmp.Or(reference.Version, "HEAD"), cmp.Or(reference.AsOf, r.date)
	if isOwn && r.resolver.own() != nil {
		if found, err := r.resolver.own().at(wanted, date); err == nil {
			return found, nil
		}
	}
	if e.URL == "" {
		return channel.Resolved{}, errors.New("these files are not in a git repository")
	}
	repo, err := r.resolver.repository(ctx, e, fetch.DefaultBranch)
	if err != nil {
		return channel.Resolved{}, err
	}
	found, err := repo.at(wanted, date)
	if err == nil || !fetch.IsURL(e.URL) {
		return found, err
	}
	// A mirror has only the branches that were asked for.
	if repo, branchErr := r.resolver.repository(ctx, e, wanted); branchErr == nil {
		return repo.at(wanted, date)
	}
	return found, err
}

// asRelease reports whether a revision of this repository means the release's own files. Both sides of a comparison
// would find the same tip of a branch, and so hide a change that is on its way there.
func (r *Release) asRelease(reference channel.Reference) (channel.Resolved, bool) {
	found := channel.Resolved{Path: ".", Note: "this release"}
	name := strings.TrimPrefix(reference.Version, "refs/heads/")
	own := r.resolver.own()
	switch {
	case slices.Contains(mainLines, name):
		return found, true
	case !reference.Deployed || reference.AtTip || own == nil || !own.mayBeBranch(name):
		return found, false
	case !own.isAtHead(name):
		found.Branch = name
	}
	return found, true
}

// mayBeBranch is true also for a name that is not known, as a clone for CI lacks most branches.
func (repo *repository) mayBeBranch(name string) bool {
	if _, err := repo.Branch(name); err == nil {
		return true
	}
	_, unknown := repo.Resolve(name)
	_, notVersion := semver.NewConstraint(name)
	return unknown != nil && notVersion != nil && strings.Trim(name, "0123456789abcdef") != ""
}

// isAtHead reports whether a branch is where the checkout or the default branch is.
func (repo *repository) isAtHead(name string) bool {
	branch, err := repo.Branch(name)
	return err == nil && slices.ContainsFunc([]string{"HEAD", "refs/remotes/origin/HEAD"}, func(head string) bool {
		ref, err := repo.Resolve(head)
		return err == nil && ref.Object == branch.Object
	})
}

func (r *Resolver) gitEndpoint(address string) (e fetch.Endpoint, isOwn bool, err error) {
	isAt := func(c config.Component) bool {
		return slices.ContainsFunc(r.addresses(c), func(known string) bool { return fetch.SamePlace(known, address) })
	}
	if address == r.component.Repo || isAt(r.component) {
		return r.file.Endpoint(r.component), true, nil
	}
	if others := r.others(isAt); len(others) > 0 {
		return r.file.Endpoint(others[0]), false, nil
	}
	e, err = r.allowed(address)
	return e, false, err
}

// addresses returns those that a component is known under.
func (r *Resolver) addresses(c config.Component) []string {
	known := []string{c.Repo, c.WebURL}
	if c.Name == r.component.Name && r.own() != nil {
		known = append(known, r.own().origin)
	}
	return known
}

// at returns a tag, a commit, a branch as it was at the date, or the highest tag of a range.
func (repo *repository) at(wanted string, date time.Time) (channel.Resolved, error) {
	ref, err := repo.Resolve(wanted)
	if err != nil {
		if _, notRange := semver.NewConstraint(wanted); notRange != nil {
			return channel.Resolved{}, err
		}
		var candidates []candidate
		for _, tag := range repo.tags {
			if tag.prefix.Whole == "" {
				candidates = append(candidates, repo.candidate(tag))
			}
		}
		return choose(candidates, wanted, date)
	}
	commit, err := repo.Commit(ref.Object)
	if head, noBranch := repo.Branch(wanted); wanted != "HEAD" && (noBranch != nil || head != ref) {
		return atCommit(commit, wanted), err
	}
	for err == nil && commit.Time.After(date) && len(commit.Parents) > 0 {
		commit, err = repo.Commit(commit.Parents[0])
	}
	return atCommit(commit, wanted+" at the release's date"), err
}
