package origin

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/gitrepo"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

func fromGit(dir string, request Request) (*Listing, error) {
	repo, err := gitrepo.Open(dir)
	if err != nil {
		return nil, err
	}
	l := &Listing{Ignored: map[string]string{}, Repo: repo}
	wanted := regexp.MustCompile(request.Tags) // checked with the config
	if request.Chart == "" {
		err = l.addTags(wanted, request.Known)
	}
	if err == nil && len(l.Releases) == 0 {
		err = l.addPackagedCharts(wanted, request)
	}
	if err == nil {
		err = l.addBranches(request)
	}
	if err != nil {
		return nil, errors.Join(err, repo.Close())
	}
	return l, nil
}

func (l *Listing) addTags(wanted *regexp.Regexp, known map[string]store.Release) error {
	tags, err := l.Repo.Tags()
	if err != nil {
		return err
	}
	var releases []Release
	for _, tag := range tags {
		if v, isWanted := l.versionOf(tag.Name, wanted); isWanted {
			releases = append(releases, Release{Release: store.Release{Tag: tag.Name, Kind: store.KindTag, Object: tag.Object}, Version: v})
		}
	}
	hasPlain := slices.ContainsFunc(releases, func(r Release) bool { return r.Version.Family == "" })
	for _, r := range releases {
		if hasPlain && strings.Contains(r.Version.Family, "/") {
			l.Ignored[r.Tag] = "it tags a sub-module, beside plain version tags; select it with tags: in the config"
			continue
		}
		switch err := l.add(r, known); {
		case errors.Is(err, gitrepo.ErrNoCommit):
			l.Ignored[r.Tag] = err.Error()
		case err != nil && known[r.Tag].ID == 0 && errors.Is(err, tree.ErrMissing):
			l.Ignored[r.Tag] = "its commit cannot be read: " + err.Error()
		case err != nil:
			return fmt.Errorf("tag %s: %w", r.Tag, err)
		}
	}
	return nil
}

func (l *Listing) addBranches(request Request) error {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(request.Branches))) {
		head, err := l.Repo.Branch(name)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(l.Releases, func(r Release) bool { return r.Tag == name }) {
			name = "heads/" + name
		}
		if err := l.add(Release{Release: store.Release{Tag: name, Kind: store.KindBranch, Object: head.Object}}, request.Known); err != nil {
			return fmt.Errorf("branch %s: %w", name, err)
		}
	}
	return nil
}

// add completes a release from its commit, which it opens only if the release is not known.
func (l *Listing) add(r Release, known map[string]store.Release) error {
	if stored := known[r.Tag]; stored.Object == r.Object {
		r.Commit, r.ReleasedAt = stored.Commit, stored.ReleasedAt
	} else {
		commit, err := l.Repo.Commit(r.Object)
		if err != nil {
			return err
		}
		r.Commit = commit.Hash
		r.SetTime(commit.Time)
	}
	r.Open = func(context.Context) (tree.Tree, error) {
		commit, err := l.Repo.Commit(r.Commit)
		return commit.Tree, err
	}
	l.Releases = append(l.Releases, r)
	return nil
}
