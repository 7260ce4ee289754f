package finding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
)

// missingKinds are the kinds of likely-missing finding. docs/risks.md says how often each was right.
var missingKinds = []struct {
	name string
	find func(*finder) []Instance
}{
	{"watch", (*finder).listsWithoutWatch},
	{"finalizers", (*finder).ownersWithoutFinalizers},
	{"unread", (*finder).unreadResources},
	{"namespaced", (*finder).poorerNamespacedModes},
}

func (f *finder) likelyMissing() {
	for _, kind := range missingKinds {
		for _, found := range kind.find(f) {
			found.Rule, found.Detail = "likely-missing", kind.name+" "+found.Detail
			f.fire(found)
		}
	}
}

func (f *finder) listsWithoutWatch() []Instance {
	listed := func(m rbac.Marker) []string { return m.Lists }
	return f.markersWithout(listed, "", "watch", "which the cached client needs to list them")
}

func (f *finder) ownersWithoutFinalizers() []Instance {
	owners := func(m rbac.Marker) []string { return m.Owners }
	return f.markersWithout(owners, "/finalizers", "update",
		"which an owner needs where owner references are enforced, as on OpenShift")
}

// markersWithout finds the roles that lack a verb on what some resources of their markers need.
func (f *finder) markersWithout(resources func(rbac.Marker) []string, subresource, verb, why string) []Instance {
	var all []Instance
	for _, m := range f.surface.Markers {
		for _, resource := range resources(m) {
			role := f.generatedFrom(m)
			if role == nil || !f.mayServe(m.Groups, resource) {
				continue
			}
			held := rbac.Union(role.All, f.heldWith(role))
			needed := func(group string) rbac.Permission {
				return rbac.Permission{Group: group, Resource: resource + subresource, Verb: verb}
			}
			if slices.ContainsFunc(m.Groups, func(group string) bool { return held.Covers(needed(group)) }) {
				continue
			}
			found := f.aboutRole("", role, m.At)
			found.Message += fmt.Sprintf(" lacks %s, %s", needed(m.Groups[0]), why)
			found.Detail = needed(m.Groups[0]).Target().String()
			all = append(all, found)
		}
	}
	return all
}

// mayServe is false for a marker about the namesake of a built-in resource, such as the pods of the metrics API. The
// code's type is then more likely the built-in one.
func (f *finder) mayServe(groups []string, resource string) bool {
	builtIn := builtin.GroupsOf(resource)
	return slices.ContainsFunc(groups, func(group string) bool {
		return len(builtIn) == 0 || slices.Contains(builtIn, group) || slices.Contains(f.defined[group], resource)
	})
}

// generatedFrom returns the role that a marker goes into, if all of that role's markers were read.
func (f *finder) generatedFrom(m rbac.Marker) *roles.Role {
	for _, role := range f.surface.Roles {
		for _, d := range role.Declarations {
			if d.Source.Channel.Generator && d.Source.Name == m.Source && d.Ref == m.Role && !d.Partial {
				return role
			}
		}
	}
	return nil
}

// unreadResources finds a custom resource that no role of the release mentions, while a workload watches all the others
// of its group. A release with something unread or turned off may have that role.
func (f *finder) unreadResources() []Instance {
	var stated *rbac.Set
	for _, role := range f.surface.Roles {
		stated = rbac.Union(stated, role.All)
	}
	isIncomplete := func(s rbac.Source) bool {
		isHidden := func(n rbac.Note) bool { return n.Kind == rbac.Hidden }
		return f.surface.Counts(s.Class) && (len(s.Gaps) > 0 || slices.ContainsFunc(s.Notes, isHidden))
	}
	if slices.ContainsFunc(f.surface.Sources, isIncomplete) {
		return nil
	}
	var all []Instance
	for _, r := range slices.Concat(f.surface.ClusterScoped, f.surface.Namespaced) {
		if touches(stated, r) {
			continue
		}
		if h, found := f.readerOfOthers(r); found {
			found := f.aboutRole("", h.From.Owner, h.From.At)
			found.Message = fmt.Sprintf("nobody may read %s, which the release defines; %s reads the rest of the group",
				r, found.Message)
			found.Detail = r.String()
			all = append(all, found)
		}
	}
	return all
}

// readerOfOthers returns a holding that lets a workload read all other resources of a resource's group.
func (f *finder) readerOfOthers(r rbac.GroupResource) (access.Holding, bool) {
	others := slices.DeleteFunc(slices.Clone(f.defined[r.Group]), func(name string) bool { return name == r.Resource })
	for _, h := range f.access.Holdings {
		isUnread := func(name string) bool { return !mayRead(h.Set, rbac.GroupResource{Group: r.Group, Resource: name}) }
		runs := slices.ContainsFunc(f.access.Workloads, func(w access.Workload) bool { return w.Account == h.Subject })
		if len(others) > 0 && runs && h.From.Owner != nil && !slices.ContainsFunc(others, isUnread) {
			return h, true
		}
	}
	return access.Holding{}, false
}

func mayRead(set *rbac.Set, r rbac.GroupResource) bool {
	return slices.ContainsFunc([]string{"get", "list", "watch"}, func(verb string) bool {
		return set.Covers(rbac.Permission{Group: r.Group, Resource: r.Resource, Verb: verb})
	})
}

// poorerNamespacedModes holds each account that an install binds only in namespaces against the same account in the
// first install of the same chart that binds it cluster-wide.
func (f *finder) poorerNamespacedModes() []Instance {
	var all []Instance
	for _, narrow := range f.access.Installs {
		subjects, held := access.BySubject(narrow.Holdings)
		for _, subject := range subjects {
			own := held[subject]
			isWide := func(h access.Holding) bool {
				return h.Binding.Namespace == "" && slices.ContainsFunc(h.Set.Resources(), f.hasNamespace)
			}
			if narrow.Loose() || narrow.HasGaps() || slices.ContainsFunc(own, isWide) {
				continue
			}
			all = append(all, f.lackedInNamespaces(narrow, own)...)
		}
	}
	return all
}

func (f *finder) lackedInNamespaces(narrow *access.Install, own []access.Holding) []Instance {
	mine := heldBy(own, own[0].Subject)
	at := slices.IndexFunc(own, func(h access.Holding) bool { return h.Binding.Namespace != "" })
	for _, wide := range f.access.Installs {
		if at < 0 || wide == narrow || wide.Path != narrow.Path {
			continue
		}
		var theirs *rbac.Set
		for _, h := range wide.Holdings {
			if h.Merged.Subject == own[0].Merged.Subject && h.Binding.Namespace == "" {
				theirs = rbac.Union(theirs, h.Set.Filter(func(p rbac.Permission) bool { return f.hasNamespace(p.Target()) }))
			}
		}
		var all []Instance
		resources := byTarget(theirs)
		for _, resource := range resources {
			if touches(mine, resource.Grants()[0].Target()) {
				continue
			}
			found := aboutBinding("", own[at].Binding)
			found.Detail = resource.Grants()[0].Target().String()
			found.Message = fmt.Sprintf("%s %s gets nothing on %s in %s, and gets it cluster-wide in %s",
				found.InstalledSubject.Kind, found.InstalledSubject.Name, found.Detail, narrow.Name, wide.Name)
			all = append(all, found)
		}
		// Values that lose most of it turn the role off, for someone else to make.
		if len(all) > 0 && len(all) <= len(resources)-len(all) {
			return all
		}
	}
	return nil
}

// touches reports whether a set has any verb on any object of a resource.
func touches(set *rbac.Set, r rbac.GroupResource) bool {
	return slices.ContainsFunc(set.Grants(), func(g rbac.Grant) bool {
		g.Named, g.Name = false, ""
		return g.Covers(rbac.Permission{Group: r.Group, Resource: r.Resource, Verb: g.Verb})
	})
}

// hasNamespace reports whether a resource is known to be one that a Role can grant.
func (f *finder) hasNamespace(r rbac.GroupResource) bool {
	r.Resource, _, _ = strings.Cut(r.Resource, "/")
	return slices.Contains(f.surface.Namespaced, r) ||
		slices.Contains(builtin.GroupsOf(r.Resource), r.Group) && !builtin.IsClusterScoped(r)
}
