package release

import (
	"cmp"
	"slices"
	"time"
)

// Release is one entry of a component's history.
type Release struct {
	Tag     string
	Version Version
	// Time is the commit's. It is zero for packaged charts, which go by version alone.
	Time time.Time
}

// History is a component's releases in order: family by family, the main one last, each from its lowest version up.
type History struct {
	// Order holds indexes into the releases that it was made from, as do Previous and Latest.
	Order []int
	// Previous is -1 for a baseline.
	Previous []int
	// Latest is -1 if there are no releases.
	Latest int
}

// Arrange orders releases and finds the predecessor of each: the highest lower stable version of its family that is not newer.
// Version order alone would compare a release with a backport that did not exist yet, and date order would mix branches.
func Arrange(releases []Release) History {
	h := History{Order: make([]int, len(releases)), Previous: make([]int, len(releases)), Latest: -1}
	for i := range releases {
		h.Order[i] = i
	}
	main := mainFamily(releases)
	isMain := func(r Release) int {
		if r.Version.Family == main {
			return 1
		}
		return 0
	}
	slices.SortFunc(h.Order, func(i, j int) int {
		a, b := releases[i], releases[j]
		return cmp.Or(isMain(a)-isMain(b), cmp.Compare(a.Version.Family, b.Version.Family),
			Compare(a.Version, b.Version), a.Time.Compare(b.Time), cmp.Compare(a.Tag, b.Tag))
	})
	for at, i := range h.Order {
		r := releases[i]
		h.Previous[i] = -1
		for _, j := range slices.Backward(h.Order[:at]) {
			earlier := releases[j]
			if earlier.Version.Family != r.Version.Family {
				break
			}
			if earlier.Version.Pre == "" && !earlier.Time.After(r.Time) && Compare(earlier.Version, r.Version) < 0 {
				h.Previous[i] = j
				break
			}
		}
		if isMain(r) == 1 && (h.Latest < 0 || r.Version.Pre == "" || releases[h.Latest].Version.Pre != "") {
			h.Latest = i
		}
	}
	return h
}

// mainFamily returns the largest family that released in the repository's last year. One with a stable release comes first.
func mainFamily(releases []Release) string {
	type family struct {
		name         string
		size, stable int
		newest       time.Time
	}
	var families []family
	var newest time.Time
	for _, r := range releases {
		i := slices.IndexFunc(families, func(f family) bool { return f.name == r.Version.Family })
		if i < 0 {
			i, families = len(families), append(families, family{name: r.Version.Family})
		}
		f := &families[i]
		if f.size++; r.Version.Pre == "" {
			f.stable = 1
		}
		if r.Time.After(f.newest) {
			f.newest = r.Time
		}
		if r.Time.After(newest) {
			newest = r.Time
		}
	}
	families = slices.DeleteFunc(families, func(f family) bool { return f.newest.Before(newest.AddDate(-1, 0, 0)) })
	if len(families) == 0 {
		return ""
	}
	return slices.MaxFunc(families, func(a, b family) int {
		return cmp.Or(a.stable-b.stable, a.size-b.size, a.newest.Compare(b.newest), cmp.Compare(b.name, a.name))
	}).name
}
