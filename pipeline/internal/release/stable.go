package release

import (
	"regexp"
	"slices"
	"strings"
)

// minVendorVersions is how many versions a word must mark before it is taken for a vendor's, beside plain releases.
const minVendorVersions = 2

// vendorSign stands for the version in the name of a vendor's family. No git reference can have a "*".
const vendorSign = "*-"

var (
	// prereleaseWord matches the long words anywhere in a label, and the short ones only by themselves.
	prereleaseWord = regexp.MustCompile(`alpha|beta|preview|snapshot|nightly|canary|test|milestone|experiment|` +
		`candidate|unstable|draft|debug|(?:^|[^a-z])(?:rc|cr|pre|prerelease|dev|devel|develop|ea|tp|next|edge|wip|` +
		`tmp|temp|ci|pr|git|sha|main|master|latest|daily|weekly|staging)(?:$|[^a-z])`)
	// vendorLabel is a word and its numbers, as in "acme-1" and "k8s1.30", perhaps with more after them.
	vendorLabel = regexp.MustCompile(`^([a-z]{2,}|k\ds)(?:[-._]?v?\d+)*(?:$|[-._])`)
)

// entry is a release with what the whole history says about its tag.
type entry struct {
	Release
	// vendor is the word that marks a vendor's series of releases, or "".
	vendor string
	stable bool
	// order is the version by which it is sorted. A stable one's label counts as a revision there.
	order Version
}

// family tells a vendor's series from the plain one, since neither's releases follow from the other's.
func (e entry) family() string {
	if e.vendor == "" {
		return e.Version.Family
	}
	return e.Version.Family + vendorSign + e.vendor
}

// entriesOf decides which releases are stable. If the pattern is not nil, it alone decides.
func entriesOf(releases []Release, stable *regexp.Regexp) []entry {
	byPrefix := map[string][]Release{}
	for _, r := range releases {
		byPrefix[r.Version.Family] = append(byPrefix[r.Version.Family], r)
	}
	vendors := map[[2]string]bool{}
	entries := make([]entry, len(releases))
	for i, r := range releases {
		e := entry{Release: r, stable: r.Version.Pre == "", order: r.Version}
		if stable != nil {
			e.stable = stable.MatchString(r.Tag)
		} else if word := r.Version.labelWord(); word != "" {
			key := [2]string{r.Version.Family, word}
			if _, decided := vendors[key]; !decided {
				vendors[key] = isVendor(word, byPrefix[r.Version.Family])
			}
			if vendors[key] {
				e.vendor, e.stable = word, !isPrereleaseLabel(r.Version.Pre)
			}
		}
		if e.stable && e.order.Pre != "" {
			e.order.Pre, e.order.Revision = "", e.order.Pre+"+"+e.order.Revision
		}
		entries[i] = e
	}
	return entries
}

// isVendor reports whether a word marks stable releases. A prerelease leads to the plain release of its version, and a
// vendor's build comes after that or without it.
func isVendor(word string, family []Release) bool {
	var marked, plain []Release
	others := 0
	for _, r := range family {
		switch {
		case r.Version.Pre == "":
			plain = append(plain, r)
		case isPrereleaseLabel(r.Version.Pre):
		case r.Version.labelWord() == word:
			marked = append(marked, r)
		default:
			others++
		}
	}
	versions, leading := map[string]bool{}, 0
	for _, r := range marked {
		versions[strings.Join(r.Version.Numbers, ".")] = true
		if slices.ContainsFunc(plain, r.leadsTo) {
			leading++
		}
	}
	return 2*leading < len(marked) && (len(versions) >= minVendorVersions || len(plain)+others == 0)
}

// leadsTo reports whether plain is the same version, and did not come first.
func (r Release) leadsTo(plain Release) bool {
	return Compare(Version{Numbers: r.Version.Numbers}, Version{Numbers: plain.Version.Numbers}) == 0 &&
		!plain.orderTime().Before(r.orderTime())
}

// labelWord returns the word that a label starts with, unless that is known to mark prereleases.
func (v Version) labelWord() string {
	match := vendorLabel.FindStringSubmatch(strings.ToLower(v.Pre))
	if match == nil || isPrereleaseLabel(match[1]) {
		return ""
	}
	return match[1]
}

func isPrereleaseLabel(label string) bool { return prereleaseWord.MatchString(strings.ToLower(label)) }
