// Package origin lists a component's releases wherever they are: git tags and branches, packaged charts in git,
// or a Helm repository.
package origin

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/fetch"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/gitrepo"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// Indexing a large pack takes some 400 MB, so repositories are cloned one at a time. Later fetches are small.
var cloning = make(chan struct{}, 1)

// Release is a release that exists today.
type Release struct {
	// Release has the tag, kind, object, commit and time.
	store.Release
	Version release.Version
	// Open returns its files.
	Open func(context.Context) (tree.Tree, error)
}

// Listing is a component's releases.
type Listing struct {
	Releases []Release
	// Ignored has the reason for each tag that is not a release.
	Ignored map[string]string
	// Failures are charts that could not be downloaded. They fail the component, and hold up no other version.
	Failures []error
	// Repo is nil for a Helm repository.
	Repo *gitrepo.Repo
}

// Request says what to list.
type Request struct {
	config.Component
	Cache string
	Fetch config.Fetch
	// Known holds the stored releases by tag, which spares opening what has not changed.
	Known map[string]store.Release
	// ChartIndex says that the URL is known to be a Helm repository.
	ChartIndex bool
}

// List fetches if it has to, and returns what there is. The caller closes the listing.
func List(ctx context.Context, request Request) (*Listing, error) {
	if !fetch.IsURL(request.Repo) {
		return fromGit(request.Repo, request)
	}
	endpoint := fetch.Endpoint{URL: request.Repo, Access: fetch.Access(request.Auth), Timeout: request.Fetch.Timeout, Retries: request.Fetch.Retries}
	if request.ChartIndex || strings.HasSuffix(fetch.Redact(request.Repo), "/index.yaml") {
		return fromIndex(ctx, endpoint, request)
	}
	dir, err := mirror(ctx, endpoint, request)
	if errors.Is(err, fetch.ErrNoRepository) || errors.Is(err, fetch.ErrRefused) && strings.HasPrefix(request.Repo, "http") {
		// Static hosts answer a git request with 404 or 403.
		if listing, indexErr := fromIndex(ctx, endpoint, request); indexErr == nil || !errors.Is(indexErr, fetch.ErrNoIndex) && !errors.Is(err, fetch.ErrRefused) {
			return listing, indexErr
		}
	}
	if err != nil {
		return nil, err
	}
	return fromGit(dir, request)
}

// Close releases the repository's files.
func (l *Listing) Close() error {
	if l.Repo == nil {
		return nil
	}
	return l.Repo.Close()
}

// Explain says why a listing has no releases, and what to do.
func (l *Listing) Explain() error {
	if len(l.Ignored) > 0 {
		return fmt.Errorf("none of the %d tags is a release (see `rbacledger report ignored-tags`); change tags: or name a branch under branches: in the config", len(l.Ignored))
	}
	return errors.New("the repository has no tags and no packaged charts; tag a release such as v0.1.0, or name a branch under branches: in the config")
}

func mirror(ctx context.Context, endpoint fetch.Endpoint, request Request) (string, error) {
	if len(request.Known) == 0 {
		select {
		case cloning <- struct{}{}:
			defer func() { <-cloning }()
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
	return fetch.Mirror(ctx, request.Cache, endpoint, request.Branches)
}

// versionOf returns the version of a wanted tag, and notes why any other is ignored.
func (l *Listing) versionOf(tag string, wanted *regexp.Regexp) (release.Version, bool) {
	v, isVersion := release.Parse(tag)
	switch {
	case !wanted.MatchString(tag):
		l.Ignored[tag] = "it does not match tags: in the config"
	case !isVersion:
		l.Ignored[tag] = "it is not a version"
	default:
		return v, true
	}
	return v, false
}
