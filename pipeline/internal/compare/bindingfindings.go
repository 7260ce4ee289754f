package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
)

// withoutEvidence judges a finding about a binding, an object or a mistake. worse says that no earlier instance was as
// severe.
func (n news) withoutEvidence(f *finding.Instance, w *wiring, worse bool) *NewFinding {
	var wider *access.Binding
	if !worse {
		if wider = n.widerBinding(f, w); wider == nil {
			return nil
		}
	}
	found := &NewFinding{Instance: *f}
	found.Doubt = cmp.Or(f.Doubt, n.doubtFinding(f))
	if wider != nil {
		found.Instance = found.About(wider)
	}
	if n.onlyNarrows(&found.Instance) {
		return nil
	}
	return found
}

// isAboutHolder reports whether a finding is about who is bound to a role, and not about what the role grants.
func isAboutHolder(f *finding.Instance) bool {
	return f.Binding != nil && (strings.HasPrefix(f.Rule, "bound-") || strings.HasPrefix(f.Rule, "subject-"))
}

// widerBinding returns a binding that gives such a finding's role to its subject in a place where it did not have it.
// Where the role is unknown, nothing else tells of that.
func (n news) widerBinding(f *finding.Instance, w *wiring) *access.Binding {
	if !isAboutHolder(f) {
		return nil
	}
	for _, b := range n.wirings[f.Binding.Install].bindings[f.Binding.Subject] {
		named := w.named(b)
		covers := func(other *access.Binding) bool {
			inScope := other.Namespace == "" || w.sameScope(named.Subject, named.Namespace, other.Namespace)
			return inScope && other.Member() == b.Member() && n.sameRole(named.Owner, named.Role, other.Owner, other.Role)
		}
		if b.Role == f.Binding.Role && n.bound[b.Merged] && !slices.ContainsFunc(w.boundThere(named.Subject), covers) {
			return b
		}
	}
	return nil
}

// onlyNarrows reports whether a finding about who is bound to what follows from a binding that gives its subject nothing
// new, in a release that takes something away from it. Leaving cluster-admin for edit is such a change.
func (n news) onlyNarrows(f *finding.Instance) bool {
	if !isAboutHolder(f) || !n.losers[f.Subject] {
		return false
	}
	grants := slices.ContainsFunc(n.wirings[f.Install].holdings[f.InstalledSubject], func(h access.Holding) bool {
		return h.Binding == f.Binding
	})
	return grants && len(n.gains[scope{f.Install, f.InstalledSubject, f.Binding.Namespace}]) == 0
}

// doubtFinding says why a finding about a binding may only seem new.
func (n news) doubtFinding(f *finding.Instance) string {
	if f.Binding == nil {
		return ""
	}
	doubt := n.doubtAbsence(f.Binding.Source, f.At)
	for _, gap := range n.unread {
		if f.Binding.Dangling && slices.Contains(f.Install.Sources, gap.source) {
			doubt = cmp.Or(doubt, n.describe(gap.Gap))
		}
	}
	return doubt
}
