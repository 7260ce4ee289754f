package class

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/release"
)

// A version of this many numbers, such as 1.28, names a series and not one release.
const seriesNumbers = 2

// firstWithRBAC is the first Kubernetes that serves RBAC by default.
var firstWithRBAC = release.Version{Numbers: []string{"1", "6"}}

// scaffoldVersion is the highest version that a scaffold leaves in a bundle until someone sets one.
var scaffoldVersion = release.Version{Numbers: []string{"", "", "1"}}

var (
	versionFolder = regexp.MustCompile(`^v?\d+\.\d+`)
	versionInFile = regexp.MustCompile(`(?:^|[-_.])(v?\d+\.\d+\.\d+(?:-(?i:alpha|beta|rc)[-.]?\d*)?)[-_.]`)
)

// LastPatch returns the highest version that one of the paths is named after, among the earlier ones of the release's
// series.
func (r Rules) LastPatch(paths []string) (last release.Version, found bool) {
	for _, v := range versionsIn(paths) {
		if sameSeries(v, r.Version) && release.Compare(v, r.Version) < 0 && (!found || release.Compare(v, last) > 0) {
			last, found = v, true
		}
	}
	return last, found
}

// IsStale reports whether a bundle that states a version was left behind. One of the release's own series, or of a
// later one, may be kept up to date without its number.
func (r Rules) IsStale(stated release.Version) bool {
	if len(r.Version.Numbers) < seriesNumbers || len(stated.Numbers) < seriesNumbers {
		return false
	}
	isSet := release.Compare(stated, scaffoldVersion) > 0
	return isSet && release.Compare(series(stated), series(r.Version)) < 0
}

// FindArchives returns the folders, for Evidence.Archives, in which a folder such as "1.28" is the project's own
// version: one beside it is no version of Kubernetes, or is that of the release or the one before.
func (r Rules) FindArchives(paths []string) map[string]bool {
	archives := map[string]bool{}
	for dir, v := range versionsIn(paths) {
		if !mayBeKubernetes(v) || r.isRecent(v) {
			archives[dir] = true
		}
	}
	return archives
}

// OfOtherPrograms returns the paths that are named after a version, with nothing beside them that is named after the
// release's series or the one before.
func (r Rules) OfOtherPrograms(paths []string) []string {
	own := map[string]bool{}
	for dir, v := range versionsIn(paths) {
		own[dir] = own[dir] || r.isRecent(v)
	}
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		for dir := range versionsIn([]string{name}) {
			return own[dir]
		}
		return true
	})
}

// OwnBundles returns the files among the paths that are named after a version, as one beside them is after the
// release's series or the one before.
func (r Rules) OwnBundles(paths []string) []string {
	others := r.OfOtherPrograms(paths)
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		for dir := range versionsIn([]string{name}) {
			return path.Clean(dir) != path.Dir(name) || slices.Contains(others, name)
		}
		return true
	})
}

// versionsIn yields each version that a name in the paths is named after, with the folder that holds it.
func versionsIn(paths []string) iter.Seq2[string, release.Version] {
	return func(yield func(string, release.Version) bool) {
		for _, name := range paths {
			for _, m := range marksOf(name) {
				if m.hasVersion && !yield(m.dir, m.version) {
					return
				}
			}
		}
	}
}

func (r Rules) isRecent(v release.Version) bool {
	return release.Compare(series(v), series(r.Version)) == 0 || series(r.Version).Follows(series(v)) &&
		v.Numbers[0] == r.Version.Numbers[0]
}

func mayBeKubernetes(v release.Version) bool {
	return len(v.Numbers) == seriesNumbers && v.Numbers[0] == "1" && release.Compare(series(v), firstWithRBAC) >= 0
}

func series(v release.Version) release.Version {
	return release.Version{Numbers: v.Numbers[:min(seriesNumbers, len(v.Numbers))]}
}

func sameSeries(a, b release.Version) bool {
	return len(a.Numbers) > seriesNumbers && len(b.Numbers) > seriesNumbers &&
		slices.Equal(a.Numbers[:seriesNumbers], b.Numbers[:seriesNumbers])
}

// version returns the version that a folder or file is named after.
func (s segment) version() (release.Version, bool) {
	name := s.name
	if !hasDottedNumber(name) {
		return release.Version{}, false
	}
	var match []string
	if s.last && strings.Count(name, ".") > 1 {
		match = versionInFile.FindStringSubmatch(name)
	}
	if match != nil {
		name = match[1]
	} else if !versionFolder.MatchString(name) {
		return release.Version{}, false
	}
	return release.ParseVersion(strings.TrimSuffix(name, ".x"))
}

func hasDottedNumber(name string) bool {
	isDigit := func(b byte) bool { return '0' <= b && b <= '9' }
	for i := 1; i < len(name)-1; i++ {
		if name[i] == '.' && isDigit(name[i-1]) && isDigit(name[i+1]) {
			return true
		}
	}
	return false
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
