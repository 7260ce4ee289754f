package evidence

import (
	"path"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/class"
)

// Unlisted returns the files of scaffold roles that the kustomization beside them leaves out, each with its folder.
// None of their roles gives anyone access.
func (f *Finder) Unlisted(found channel.Result, counts func(rbac.Class) bool) map[string]string {
	unlisted := map[string]string{}
	used := sync.OnceValue(func() uses { return usesOf(found.Sources, counts) })
	for i := range found.Sources {
		s := &found.Sources[i]
		if s.Class != rbac.Shipped || !isLeftOut(s, found) || !holdsOnlyRoles(s) {
			continue
		}
		if _, why := f.classes.Decide(s.Path); why.Rule != class.DefaultRule {
			continue
		}
		if slices.Contains(used().outputs, s.Path) || slices.ContainsFunc(s.Roles, used().mayGrant) {
			continue
		}
		if _, named := f.named(s.Path, ""); !named {
			unlisted[s.Path] = path.Dir(s.Path)
		}
	}
	return unlisted
}

// named returns the user document, script or Go file outside a folder that names a path.
func (f *Finder) named(name, outside string) (string, bool) {
	if from, found := f.builds().names(name, outside); found {
		return from, true
	}
	return f.documents().names(name, outside)
}

// isLeftOut reports whether a source is a loose file beside a kustomization, which no kustomization lists.
func isLeftOut(s *rbac.Source, found channel.Result) bool {
	return s.Channel.OneFile && s.Loose() && slices.Contains(found.Kustomized, path.Dir(s.Path)) &&
		!slices.Contains(found.Listed, s.Path)
}

func holdsOnlyRoles(s *rbac.Source) bool {
	return len(s.Roles) > 0 && len(s.Bindings)+len(s.Accounts)+len(s.Workloads)+len(s.Gaps) == 0
}

// uses is what the sources that count do with roles.
type uses struct {
	// bound are the names that bindings refer to, and outputs the files that generators write.
	bound, outputs []string
	selectors      []labels.Selector
}

func usesOf(sources []rbac.Source, counts func(rbac.Class) bool) uses {
	var u uses
	for _, s := range sources {
		if !counts(s.Class) {
			continue
		}
		u.outputs = append(u.outputs, s.Output)
		for _, binding := range s.Bindings {
			u.bound = append(u.bound, binding.Role.Name)
		}
		for _, role := range s.Roles {
			for _, text := range role.Selectors {
				if selector, err := rbac.ParseSelector(text); err == nil {
					u.selectors = append(u.selectors, selector)
				}
			}
		}
	}
	return u
}

func (u uses) mayGrant(role rbac.Role) bool {
	for key := range role.Labels {
		if strings.Contains(key, "aggregate-to") {
			return true
		}
	}
	isSelected := func(s labels.Selector) bool { return s.Matches(labels.Set(role.Labels)) }
	isBound := func(name string) bool { return name == role.Name || strings.HasSuffix(name, "-"+role.Name) }
	return slices.ContainsFunc(u.bound, isBound) || slices.ContainsFunc(u.selectors, isSelected)
}
