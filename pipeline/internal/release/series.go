package release

import (
	"maps"
	"slices"
	"strings"
)

// Series is what a repository's other tags say about those of one named prefix. It is empty for plain versions.
type Series struct {
	// Others are the other named prefixes.
	Others []Prefix
	// HasPlain says that the repository has plain version tags too.
	HasPlain bool
	// BesidePlain says that the series does not continue the numbers of the plain tags, as it would after a rename.
	BesidePlain bool
}

// SeriesOf sorts all of a repository's tags into series, by their prefixes.
func SeriesOf(tags []string) map[Prefix]Series {
	lowest := map[Prefix]Version{}
	var highestPlain *Version
	for _, tag := range tags {
		v, isVersion := ParseVersion(tag)
		prefix := ParsePrefix(v.Family)
		low, seen := lowest[prefix]
		switch {
		case !isVersion:
		case prefix.Whole != "":
			if !seen || Compare(v, low) < 0 {
				lowest[prefix] = v
			}
		case highestPlain == nil || Compare(v, *highestPlain) > 0:
			highestPlain = &v
		}
	}
	prefixes := slices.SortedFunc(maps.Keys(lowest), func(a, b Prefix) int { return strings.Compare(a.Whole, b.Whole) })
	all := map[Prefix]Series{}
	for i, prefix := range prefixes {
		all[prefix] = Series{
			Others:      slices.Concat(prefixes[:i], prefixes[i+1:]),
			HasPlain:    highestPlain != nil,
			BesidePlain: highestPlain != nil && Compare(lowest[prefix], *highestPlain) < 0,
		}
	}
	return all
}
