package finding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// grants rates what each subject holds in each install.
func (f *finder) grants() {
	everywhere := map[rbac.Ref][]*access.Holding{}
	for _, install := range f.access.Installs {
		for i := range install.Holdings {
			h := &install.Holdings[i]
			everywhere[h.Merged.Subject] = append(everywhere[h.Merged.Subject], h)
		}
	}
	for _, install := range f.access.Installs {
		subjects, held := access.BySubject(access.Distinct(install.Holdings))
		for _, subject := range subjects {
			own := held[subject]
			f.rate(own, companions(own[0], everywhere[own[0].Merged.Subject]))
		}
	}
}

// companions returns what a holding's subject has in other installs that are likely to stand beside the holding's:
// loose files and code, which may be applied with anything, the install whose role an add-on extends, and a platform's
// other members.
func companions(h access.Holding, everywhere []*access.Holding) (found []access.Holding) {
	for _, other := range everywhere {
		beside := h.Install.Loose() || other.Install.Loose() || other.Install == h.Binding.Install ||
			other.Install.Member != h.Install.Member
		if other.Install != h.Install && beside && !h.Install.IsAlternativeTo(other.Install) {
			found = append(found, *other)
		}
	}
	return found
}

// rate reports one subject's own holdings. Its others, and what it holds as a group's member, can complete a
// combination.
func (f *finder) rate(own, others []access.Holding) {
	for _, hit := range f.book.Match(slices.Concat(toRate(own), toRate(others))) {
		if hit.Holding >= len(own) || own[hit.Holding].Binding.Subject != own[hit.Holding].Subject {
			continue
		}
		h := own[hit.Holding]
		found := aboutBinding(hit.Rule, h.Binding)
		found.Install, found.Severity, found.ImpliedBy = h.Install, hit.Severity, hit.ImpliedBy
		found.Message = h.Subject.Kind + " " + h.Subject.Name + " " + hit.Summary
		found.At, found.Doubt = cmp.Or(firstPlace(hit.Evidence), h.Binding.At), hit.Evidence.Doubt()
		found.Evidence = []Evidence{evidenceOf(hit, h.Binding, found.Message)}
		f.add(found)
	}
}

func toRate(holdings []access.Holding) []risk.Holding {
	rated := make([]risk.Holding, len(holdings))
	for i, h := range holdings {
		rated[i] = risk.Holding{Namespace: h.Binding.Namespace, Grants: h.Set}
	}
	return rated
}

// evidenceOf takes a message that has the hit's summary in it.
func evidenceOf(hit risk.Hit, b *access.Binding, message string) Evidence {
	whole, summaryOf := hit.Summary, hit.SummaryOf
	return Evidence{b, hit.Evidence, func(part *rbac.Set) string {
		return strings.Replace(message, whole, summaryOf(part), 1)
	}}
}

func firstPlace(evidence *rbac.Set) rbac.Location {
	if evidence.Len() == 0 {
		return rbac.Location{}
	}
	return evidence.Grants()[0].At
}

func (f *finder) aggregation() {
	// The built-in roles nest, so the narrowest one that takes a role in is the one that most people have.
	for _, into := range []string{"view", "edit", "admin"} {
		for _, a := range f.access.Aggregation {
			role := a.Part.Owner
			if a.Whole.Owner != nil || a.Whole.Name != into || role == nil || a.Part.Set.Len() == 0 {
				continue
			}
			byContent := func(s risk.Severity) risk.Severity {
				for subject := range f.bySubject {
					worst := f.worst(subject, func(found *Instance) bool { return found.Owner == role })
					if worst.Rank() > s.Rank() {
						s = worst
					}
				}
				return s
			}
			found := f.aboutRole("aggregate-to-builtin", role, a.Part.At)
			found.Message += " adds its rules to the built-in role " + into + ", for everyone who has that"
			f.fire(found, byContent)
		}
	}
	for _, d := range f.access.Overwritten {
		found := f.aboutDeclaration("overwritten-rules", d, d.At)
		found.Message += " has rules of its own, which aggregation overwrites"
		f.fire(found)
	}
}
