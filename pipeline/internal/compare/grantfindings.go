package compare

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// byEvidence returns a finding about permissions as new if it reaches further than the earlier instances. Certain evidence
// is preferred.
func (n news) byEvidence(f *finding.Instance, w *wiring, was []*finding.Instance) (found *NewFinding) {
	for _, evidence := range f.Evidence {
		switch reach := n.newReach(f, evidence, w, was); {
		case reach.Len() == 0:
		case reach.Doubt() == "":
			return n.tell(*f, evidence, reach)
		case found == nil:
			found = n.tell(*f, evidence, reach)
		}
	}
	return found
}

// tell words a finding by the part of its evidence that is new, and points at the new rule or else the new binding.
func (n news) tell(f finding.Instance, evidence finding.Evidence, reach *rbac.Set) *NewFinding {
	f.Message, f.Doubt = evidence.Tell(reach), cmp.Or(f.Doubt, reach.Doubt())
	f.At, f.Binding = cmp.Or(reach.Grants()[0].At, f.At), evidence.Binding
	b := evidence.Binding
	if b == nil {
		return &NewFinding{Instance: f}
	}
	// A role that is older than the binding has no new rule to point at.
	isNewRule := slices.ContainsFunc(n.roles[b.Owner], func(c Change) bool { return c.Added && c.Set.Shared(reach) > 0 })
	if isNewRule || !n.bound[b.Merged] {
		return &NewFinding{Instance: f}
	}
	return &NewFinding{Instance: f.ThroughNew(b), ByBinding: true}
}

// newReach returns the evidence that reaches a resource, name or scope that the finding did not reach before, each grant
// with the doubt of its change. One more verb on the same resource, such as watch beside list, is the same finding.
func (n news) newReach(f *finding.Instance, evidence finding.Evidence, w *wiring, was []*finding.Instance) *rbac.Set {
	gained := n.gained(f, evidence)
	return gained.Common(evidence.Grants).Filter(func(p rbac.Permission) bool {
		hadOtherVerb := func(other rbac.Grant) bool { return other.Reaches(p) && !gained.Has(other.Permission) }
		// With no earlier finding, the other verb is the old half of a combination.
		isOneMoreVerb := len(was) > 0 && slices.ContainsFunc(evidence.Grants.Grants(), hadOtherVerb)
		return !isOneMoreVerb && !w.reached(evidence, p, was)
	})
}

// gained returns what the finding's subject, or with none its role, gained, each grant with the doubt of its change.
func (n news) gained(f *finding.Instance, evidence finding.Evidence) *rbac.Set {
	if evidence.Binding == nil {
		return rbac.UnionOf(n.roles[f.Owner], func(c Change) *rbac.Set {
			if !c.Added {
				return nil
			}
			return c.Set.Doubted(c.Doubt)
		})
	}
	at := scope{f.Install, f.InstalledSubject, evidence.Binding.Namespace}
	gains := n.gains[at]
	if len(gains) == 0 {
		return nil
	}
	if n.gainedSets[at] == nil {
		n.gainedSets[at] = rbac.UnionOf(gains, func(c AccessChange) *rbac.Set { return c.Set.Doubted(c.Doubt) })
	}
	return n.gainedSets[at]
}

// reached reports whether earlier instances had a permission's resource, in the place of some evidence.
func (w *wiring) reached(now finding.Evidence, p rbac.Permission, was []*finding.Instance) bool {
	for _, f := range was {
		for _, evidence := range f.Evidence {
			inScope := true
			if now.Binding != nil && evidence.Binding != nil {
				b, other := w.named(now.Binding), w.named(evidence.Binding)
				inScope = other.Namespace == "" || w.sameScope(b.Subject, b.Namespace, other.Namespace)
			}
			reached := func(g rbac.Grant) bool { return g.Reaches(p) }
			if inScope && slices.ContainsFunc(evidence.Grants.Grants(), reached) {
				return true
			}
		}
	}
	return false
}
