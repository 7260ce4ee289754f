package reference

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
)

// maxTries bounds the tags that are opened for one reference, only to find that they do not hold the chart.
const maxTries = 10

// errAbsent says that a place does not have the version, so that the next is asked.
var errAbsent = errors.New("no version matches")

// candidate is one version that a place offers.
type candidate struct {
	version string
	// date is zero if it is not known.
	date func() time.Time
	open func() (channel.Resolved, error)
}

// choose opens the version that is wanted. Of a range, that is the highest which existed at the date. If none is dated
// so early, as after an index was written anew, it is the lowest.
func choose(candidates []candidate, wanted string, date time.Time) (channel.Resolved, error) {
	matching := matches(candidates, wanted)
	wantsRange := len(matching) > 0 && isRange(wanted)
	var later []candidate
	tries := 0
	for _, c := range matching {
		if wantsRange && c.date().After(date) {
			later = append(later, c)
			continue
		}
		found, err := c.open()
		if wantsRange {
			found.Note += ", the highest that matched at the release's date"
		}
		tries++
		if !errors.Is(err, errAbsent) || tries == maxTries {
			return found, err
		}
	}
	if len(later) == 0 {
		return channel.Resolved{}, fmt.Errorf("%w %q", errAbsent, wanted)
	}
	found, err := later[len(later)-1].open()
	found.Note += ", the lowest that matches, since all are dated after the release"
	return found, err
}

// matches returns the candidates that satisfy a version or range by Helm's rules, the highest first.
func matches(candidates []candidate, wanted string) []candidate {
	spelt := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.version != wanted })
	if len(spelt) > 0 || len(candidates) == 0 {
		return spelt
	}
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return nil
	}
	var matching []candidate
	versions := map[string]*semver.Version{}
	for _, c := range candidates {
		if v, err := semver.NewVersion(c.version); err == nil && constraint.Check(v) {
			matching = append(matching, c)
			versions[c.version] = v
		}
	}
	slices.SortStableFunc(matching, func(a, b candidate) int {
		return versions[b.version].Compare(versions[a.version])
	})
	return matching
}

// isRange is false for a whole version, and for a tag or digest that is none.
func isRange(wanted string) bool {
	if _, err := semver.StrictNewVersion(strings.TrimLeft(wanted, "=v ")); err == nil {
		return false
	}
	_, notRange := semver.NewConstraint(cmp.Or(wanted, "*"))
	return notRange == nil
}

func undated() time.Time { return time.Time{} }
