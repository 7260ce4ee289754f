package release

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Version is a parsed tag.
type Version struct {
	// Family is the tag's prefix. A bare "v" and no prefix are both "".
	Family string
	// Numbers are kept as text without leading zeros, since they may be dates or overflow.
	Numbers []string
	// Pre is the prerelease label, or "".
	Pre string
	// Revision is a suffix that marks a later build of a stable version: "+vendor.1", "-2", "-hotfix1", or the
	// version of something that it embeds, "-3.5.0".
	Revision string
}

var (
	dotted = regexp.MustCompile(`^(|v|V|.*?[-_/@+][vV]?|[A-Za-z]+\.?)(\d+(?:\.\d+)+)((?:[-._+~]?[A-Za-z]|[-_+~]\d)[-+._0-9A-Za-z]*)?$`)
	// A single number is a version only after a "v" or alone, or "build-7" and "issue-42" would be releases.
	single   = regexp.MustCompile(`^(|[vV]|.*[-_/@]v)(\d+)(-(?i:alpha|beta|rc|pre)[-._0-9A-Za-z]*)?$`)
	dated    = regexp.MustCompile(`^(|v|.*?[-_/@.]v?)(20\d\d-\d\d-\d\d)([-_T][-._0-9A-Za-z]*)?$`)
	revision = regexp.MustCompile(`^(?i:\d{1,3}|v?[1-9]\d{0,2}(?:\.(?:\d{1,3}|x))+|` +
		`(?:p|r|post|patch|hotfix|fix|rev|final|ga|stable|release|lts)[-.]?\d*)$`)
	runs = regexp.MustCompile(`\d+|[A-Za-z]+`)
)

// ParseVersion reads a tag, and reports whether it is a version.
func ParseVersion(tag string) (Version, bool) {
	var parts []string
	for _, form := range []*regexp.Regexp{dotted, dated, single} {
		parts = form.FindStringSubmatch(tag)
		if parts != nil {
			break
		}
	}
	if parts == nil {
		return Version{}, false
	}
	v := Version{Family: parts[1]}
	if strings.EqualFold(v.Family, "v") || v.Family == "v." {
		v.Family = ""
	}
	for number := range strings.FieldsFuncSeq(parts[2], func(r rune) bool { return r == '.' || r == '-' }) {
		v.Numbers = append(v.Numbers, strings.TrimLeft(number, "0"))
	}
	suffix, build, _ := strings.Cut(parts[3], "+")
	v.Pre, v.Revision = strings.TrimLeft(suffix, "-._~"), build
	if revision.MatchString(v.Pre) || v.Pre != "" && dated.MatchString(tag) && v.Pre[0] == 'T' {
		v.Pre, v.Revision = "", strings.TrimSuffix(v.Pre+"+"+build, "+")
	}
	return v, true
}

// Compare orders two versions, whatever their families. "1.2" equals "1.2.0".
func Compare(a, b Version) int {
	for i := range max(len(a.Numbers), len(b.Numbers)) {
		if c := compareNumbers(a.number(i), b.number(i)); c != 0 {
			return c
		}
	}
	switch {
	case a.Pre == "" && b.Pre != "":
		return 1
	case a.Pre != "" && b.Pre == "":
		return -1
	}
	return cmp.Or(compareLabels(a.Pre, b.Pre), compareLabels(a.Revision, b.Revision))
}

// Follows reports whether v is the next major, minor or patch version after earlier, or a prerelease of that.
func (v Version) Follows(earlier Version) bool {
	for i, number := range v.Numbers {
		if number != earlier.number(i) {
			was, err := strconv.Atoi("0" + earlier.number(i))
			return err == nil && number == strconv.Itoa(was+1) && strings.Join(v.Numbers[i+1:], "") == ""
		}
	}
	return false
}

func (v Version) number(i int) string {
	if i < len(v.Numbers) {
		return v.Numbers[i]
	}
	return ""
}

func compareNumbers(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// compareLabels counts digits as numbers, so that "rc2" comes before "rc10".
func compareLabels(a, b string) int {
	return slices.CompareFunc(runs.FindAllString(a, -1), runs.FindAllString(b, -1), func(x, y string) int {
		if x[0] <= '9' && y[0] <= '9' {
			return compareNumbers(strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0"))
		}
		return cmp.Compare(strings.ToLower(x), strings.ToLower(y))
	})
}
