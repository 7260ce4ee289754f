package evidence

import (
	"path"
	"regexp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/olm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
)

var specVersion = regexp.MustCompile(`(?m)^\s+version:[ \t]*["']?([\w.+-]+)`)

// stale returns the files of bundles that state an earlier version, each with that version.
func (f *Finder) stale() map[string]string {
	stale := map[string]string{}
	bundles := f.survey.Paths(olm.Channel)
	for _, name := range bundles {
		if f.classes.Of(name) != rbac.Shipped {
			continue
		}
		stated := remembered(f, "version", name, findVersion)
		if v, ok := release.ParseVersion(stated); !ok || !f.classes.IsStale(v) {
			continue
		}
		stale[name] = stated
		dir := path.Dir(name)
		isOther := func(bundle string) bool { return bundle != name && path.Dir(bundle) == dir }
		if f.exists(path.Join(dir, "../metadata/annotations.yaml")) && !slices.ContainsFunc(bundles, isOther) {
			for _, file := range f.below(dir) {
				stale[file] = stated
			}
		}
	}
	return stale
}

// findVersion returns the version of a file that is one ClusterServiceVersion and nothing else.
func findVersion(text []byte) string {
	var kinds []string
	var spec []byte
	for document := range yamltext.Split(text) {
		if kind := yamltext.TopKind(document.Text); kind != "" {
			kinds = append(kinds, kind)
			spec = yamltext.Pick(document.Text, "spec", "version")
		}
	}
	if match := specVersion.FindSubmatch(spec); match != nil && slices.Equal(kinds, []string{"ClusterServiceVersion"}) {
		return string(match[1])
	}
	return ""
}
