package release

import (
	"regexp"
	"strings"
)

var (
	prefixEnd   = regexp.MustCompile(`(?:^|[-_/@+.])v?$`)
	chartBefore = regexp.MustCompile(`^(?:(?:helm|charts?)(?:[-_/]|$))+`)
	chartAfter  = regexp.MustCompile(`(?:[-_/](?:helm|charts?))+$`)
)

// Prefix is what the text before a tag's version says.
type Prefix struct {
	// Whole is the prefix in lower case, without the separator and the "v" at its end.
	Whole string
	// Name is Whole without the words "helm" and "chart" at either end, and without folders.
	Name string
	// SaysChart is set if it had such a word.
	SaysChart bool
}

// ParsePrefix reads the Family of a version.
func ParsePrefix(family string) Prefix {
	whole := prefixEnd.ReplaceAllString(strings.ToLower(family), "")
	name := chartAfter.ReplaceAllString(chartBefore.ReplaceAllString(whole, ""), "")
	return Prefix{Whole: whole, Name: name[strings.LastIndex(name, "/")+1:], SaysChart: name != whole}
}

// Names reports whether the prefix names a chart. A chart's own name may have such a word, as "helm-agent" does.
func (p Prefix) Names(chart string) bool {
	chart = strings.ToLower(chart)
	if chart == "" || !strings.Contains(p.Whole, chart) {
		return false
	}
	rest := ParsePrefix(strings.Trim(strings.Replace(p.Whole, chart, "", 1), "-_/"))
	return chart == p.Name || rest.Name == "" && p.Name != "" && strings.Contains(chart, p.Name)
}
