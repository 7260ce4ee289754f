package release

import (
	"regexp"
	"slices"
	"time"

	"github.com/rbacledger/rbacledger/schema/suggest"
)

// Query says which of an origin's releases are wanted.
type Query struct {
	// Tags is nil for all of them.
	Tags *regexp.Regexp
	// Stable matches the tags of stable releases, and is nil if the tags themselves are to tell.
	Stable *regexp.Regexp
	// Chart selects the packaged versions of one chart, or else its tags.
	Chart    string
	Branches []string
	// Now is the time of the sync.
	Now time.Time
	// Known holds the stored releases by tag, so that an origin need not open those that have not changed.
	Known map[string]Release
}

// Listing is the releases that an origin has today.
type Listing struct {
	Releases []Release
	// Ignored has the reason for each tag that is not a release.
	Ignored map[string]string
	// Failures are releases that could not be fetched. They fail the component, and hold up no other release.
	Failures []error
	// Stale says, if it is so, that the repository has gone on for years without a release.
	Stale string
}

// Package is one version of one packaged chart.
type Package struct {
	Name, Version string
	// Hash identifies the archive, and is empty if that is not known.
	Hash string
	Time time.Time
}

// UnknownChartError says that an origin has no release of the chart that the config names.
type UnknownChartError struct {
	Chart string
	// Known are the charts that it has.
	Known []string
}

// Error does not wrap the suggestion, because this fails one component and is no wrong usage of the command.
func (e *UnknownChartError) Error() string {
	known := slices.Compact(slices.Sorted(slices.Values(e.Known)))
	return "chart: in the config: " + suggest.Unknown("chart", e.Chart, known).Error()
}

// Ignore records why a tag is not a release.
func (l *Listing) Ignore(tag, reason string) {
	if l.Ignored == nil {
		l.Ignored = map[string]string{}
	}
	l.Ignored[tag] = reason
}

// Admit returns the version of a tag that the query wants. Any other tag is recorded as ignored.
func (l *Listing) Admit(tag string, q Query) (Version, bool) {
	v, isVersion := ParseVersion(tag)
	switch {
	case q.Tags != nil && !q.Tags.MatchString(tag):
		l.Ignore(tag, "it does not match tags: in the config")
	case !isVersion:
		l.Ignore(tag, "it is not a version")
	default:
		return v, true
	}
	return v, false
}

// AdmitPackages calls add for each package that the query wants, with its index. The tag is the bare version where
// there is one chart, and otherwise NAME-VERSION.
func (l *Listing) AdmitPackages(packages []Package, q Query, add func(Release, int) error) error {
	var names []string
	for _, p := range packages {
		names = append(names, p.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if q.Chart != "" && !slices.Contains(names, q.Chart) {
		return &UnknownChartError{q.Chart, names}
	}
	taken := map[string]bool{}
	for i, p := range packages {
		if q.Chart != "" && p.Name != q.Chart {
			continue
		}
		r := Release{Tag: p.Version, Kind: KindChart, Object: p.Hash, Time: p.Time}
		if len(names) > 1 && q.Chart == "" {
			r.Tag = p.Name + "-" + p.Version
		}
		v, wanted := l.Admit(r.Tag, q)
		if !wanted || taken[r.Tag] {
			continue
		}
		r.Version = v
		taken[r.Tag] = true
		if err := add(r, i); err != nil {
			return err
		}
	}
	return nil
}

// Unchanged returns the stored release with r's tag, and reports whether the tag still points at the same object.
func (q Query) Unchanged(r Release) (Release, bool) {
	stored, known := q.Known[r.Tag]
	return stored, known && stored.Object == r.Object
}
