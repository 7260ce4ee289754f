package class

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/release"
)

// A version of this many numbers, such as 1.28, names a series and not one release.
const seriesNumbers = 2

var (
	versionFolder = regexp.MustCompile(`^v?\d+\.\d+`)
	versionInFile = regexp.MustCompile(`(?:^|[-_.])(v?\d+\.\d+\.\d+(?:-(?i:alpha|beta|rc)[-.]?\d*)?)[-_.]`)
)

// LastPatch returns the highest version that one of the paths is named after, among the earlier ones of the release's
// series.
func (r Rules) LastPatch(paths []string) (last release.Version, found bool) {
	for _, name := range paths {
		for s := range segments(name) {
			v, ok := s.version()
			if !ok || !sameSeries(v, r.Version) || release.Compare(v, r.Version) >= 0 {
				continue
			}
			if !found || release.Compare(v, last) > 0 {
				last, found = v, true
			}
		}
	}
	return last, found
}

func sameSeries(a, b release.Version) bool {
	return len(a.Numbers) > seriesNumbers && len(b.Numbers) > seriesNumbers &&
		slices.Equal(a.Numbers[:seriesNumbers], b.Numbers[:seriesNumbers])
}

// version returns the version that a folder or file is named after.
func (s segment) version() (release.Version, bool) {
	name := s.name
	if !strings.Contains(name, ".") {
		return release.Version{}, false
	}
	if match := versionInFile.FindStringSubmatch(name); s.last && match != nil {
		name = match[1]
	} else if !versionFolder.MatchString(name) {
		return release.Version{}, false
	}
	return release.ParseVersion(strings.TrimSuffix(name, ".x"))
}

func (r Rules) isOtherVersion(v release.Version) bool {
	own := r.Version
	own.Revision, v.Revision = "", ""
	// "v1.2" holds the bundle of every 1.2.x.
	if len(v.Numbers) < len(own.Numbers) && v.Pre == "" {
		own = release.Version{Numbers: own.Numbers[:len(v.Numbers)]}
	}
	if order := release.Compare(v, own); order <= 0 {
		return order < 0
	}
	// A folder such as "1.28" in release 0.3 is named after the Kubernetes that it is for.
	isKubernetes := len(v.Numbers) <= seriesNumbers && len(own.Numbers) > 0
	return !isKubernetes && !r.leadsTo(v)
}

// leadsTo reports whether a higher version is the one that a prerelease or unreleased work is preparing.
func (r Rules) leadsTo(v release.Version) bool {
	sameNumbers := release.Compare(release.Version{Numbers: v.Numbers},
		release.Version{Numbers: r.Version.Numbers}) == 0
	return sameNumbers && (v.Pre == "" || r.Unreleased) || r.Unreleased && v.Follows(r.Version)
}
