package release

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Place is where a release stands in its component's history.
type Place struct {
	Family string
	// Seq counts from 1.
	Seq                int
	Prerelease, Latest bool
	// Rule and Evidence say why the release has the predecessor that it has, or none.
	Rule, Evidence string
	// Note warns that the release may not be what people install.
	Note string
}

// Placed is a release in a history.
type Placed struct {
	Release
	Place
	// Previous is the index of the release that it is compared with, or -1 for a baseline.
	Previous int
}

// Arrange puts releases in order: family by family with the main one last, each from its lowest version up, and then
// the branches. A branch takes the version of the latest release, which it is compared with.
func Arrange(releases []Release) []Placed {
	isBranch := func(r Release) bool { return r.Kind == KindBranch }
	versioned := slices.DeleteFunc(slices.Clone(releases), isBranch)
	main := mainFamily(versioned)
	familyRank := func(r Release) int {
		if r.Version.Family == main {
			return 1
		}
		return 0
	}
	slices.SortFunc(versioned, func(a, b Release) int {
		return cmp.Or(familyRank(a)-familyRank(b), cmp.Compare(a.Version.Family, b.Version.Family),
			Compare(a.Version, b.Version), a.orderTime().Compare(b.orderTime()), cmp.Compare(a.Tag, b.Tag))
	})

	history := make([]Placed, 0, len(releases))
	latest := -1
	for i, r := range versioned {
		place := Place{Family: r.Version.Family, Seq: i + 1, Prerelease: r.Version.Pre != ""}
		history = append(history, Placed{r, place, predecessor(r, versioned[:i])})
		if r.Version.Family == main && (latest < 0 || !place.Prerelease || history[latest].Prerelease) {
			latest = i
		}
	}
	for _, r := range releases {
		if !isBranch(r) {
			continue
		}
		if latest >= 0 {
			r.Version = history[latest].Version
		}
		history = append(history, Placed{r, Place{Family: r.Version.Family, Seq: len(history) + 1, Prerelease: true},
			latest})
	}
	if len(history) > 0 {
		history[max(latest, 0)].Latest = true // where there are only branches, the first
	}
	return history
}

// predecessor returns the index of the highest lower stable version of r's family that is not newer, or -1.
// Version order alone would compare a release with a backport that did not exist yet, and date order would mix
// branches.
func predecessor(r Release, lower []Release) int {
	for i, earlier := range slices.Backward(lower) {
		if earlier.Version.Family != r.Version.Family {
			break
		}
		if earlier.Version.Pre == "" && !earlier.orderTime().After(r.orderTime()) &&
			Compare(earlier.Version, r.Version) < 0 {
			return i
		}
	}
	return -1
}

// orderTime is zero for a packaged chart, which goes by version alone: its date may be that of the index.
func (r Release) orderTime() time.Time {
	if r.Kind == KindChart {
		return time.Time{}
	}
	return r.Time
}

// mainFamily returns the largest family that released in the repository's last year. One with a stable release comes
// first.
func mainFamily(releases []Release) string {
	type family struct {
		name         string
		size, stable int
		newest       time.Time
	}
	families := map[string]family{}
	var newest time.Time
	for _, r := range releases {
		f := families[r.Version.Family]
		f.name = r.Version.Family
		f.size++
		if r.Version.Pre == "" {
			f.stable = 1
		}
		f.newest, newest = later(f.newest, r.orderTime()), later(newest, r.orderTime())
		families[f.name] = f
	}
	maps.DeleteFunc(families, func(_ string, f family) bool { return f.newest.Before(newest.AddDate(-1, 0, 0)) })
	if len(families) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Collect(maps.Values(families)), func(a, b family) int {
		return cmp.Or(a.stable-b.stable, a.size-b.size, a.newest.Compare(b.newest), cmp.Compare(b.name, a.name))
	}).name
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
