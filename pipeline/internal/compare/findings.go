package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// news holds what decides which findings of the later side are new.
type news struct {
	*side
	// earlier has the other side's instances by rule and merged subject.
	earlier map[ruleAndSubject][]finding.Instance
	roles   []Change
	gains   map[scope][]AccessChange
	// bound has the merged bindings that were added, and losers the merged subjects that lost something.
	bound  map[*access.Binding]bool
	losers map[rbac.Ref]bool
}

type ruleAndSubject struct {
	rule    string
	subject rbac.Ref
}

// newFindings runs on the later side, and judges each install by itself. A finding about permissions is new when it
// follows from something gained, so renaming, splitting or narrowing a role brings none. Any finding is new when it has
// become more severe.
func (s *side) newFindings(result *Result) []NewFinding {
	n := news{s, map[ruleAndSubject][]finding.Instance{}, result.Changes, map[scope][]AccessChange{},
		map[*access.Binding]bool{}, map[rbac.Ref]bool{}}
	for _, c := range result.Bindings {
		n.bound[c.Merged] = c.Added
	}
	for _, f := range s.other.Findings {
		key := ruleAndSubject{f.Rule, f.Subject}
		n.earlier[key] = append(n.earlier[key], f.Instances...)
		// A role that nothing binds is held against that role's earlier findings, whoever had it then.
		if key.subject = (rbac.Ref{}); f.Subject != key.subject && len(f.Evidence) > 0 {
			n.earlier[key] = append(n.earlier[key], f.Instances...)
		}
	}
	for _, c := range result.InstallAccess {
		if at := (scope{c.Install, c.Subject, c.Binding.Namespace}); c.Added {
			n.gains[at] = append(n.gains[at], c)
		} else {
			n.losers[c.Merged.Subject] = true
		}
	}
	var all []NewFinding
	for number, f := range s.Findings {
		var fresh []NewFinding
		var installs []*access.Install
		for _, instance := range f.Instances {
			if found, isNew := n.judge(instance); isNew {
				fresh, installs = append(fresh, found), append(installs, instance.Installs...)
			}
		}
		if len(fresh) == 0 {
			continue
		}
		// One certain instance makes it certain.
		worst := slices.MaxFunc(fresh, func(a, b NewFinding) int {
			return cmp.Or(rbac.FalseFirst(a.Doubt == "", b.Doubt == ""), a.Severity.Rank()-b.Severity.Rank())
		})
		worst.Number = number
		worst.Installs = union(access.Names(worst.Instance.Installs), access.Names(access.InOrder(installs)))
		all = append(all, worst)
	}
	return all
}

func (n news) judge(f finding.Instance) (NewFinding, bool) {
	anywhere := n.before(f, n.merged.counterpart(f.Subject), nil)
	if f.Install == nil || !isOwn(f) || n.isHeldAgainstAll(f.Install, f.InstalledSubject) {
		return n.judgeAgainst(f, n.merged, anywhere, anywhere)
	}
	w, match := n.wirings[f.Install], n.matchedInstalls[f.Install]
	subject := w.counterpart(f.InstalledSubject)
	was := n.before(f, match.Merged(subject), func(other finding.Instance) bool {
		return other.Install == match && other.InstalledSubject == subject
	})
	return n.judgeAgainst(f, w, was, anywhere)
}

// isOwn is false for what an add-on gives to another install's account, and for a workload that runs as one.
func isOwn(f finding.Instance) bool {
	if f.Binding != nil {
		return f.Binding.Install == f.Install
	}
	return f.Install.Account(f.InstalledSubject) != nil
}

// judgeAgainst takes the instances that the wiring's counterpart had, and those that any install had.
func (n news) judgeAgainst(f finding.Instance, w *wiring, was, anywhere []finding.Instance) (NewFinding, bool) {
	baseline := was
	// What a loose folder is found to have may have moved there.
	if f.Install != nil && f.Install.Loose() {
		baseline = slices.Concat(was, slices.DeleteFunc(slices.Clone(anywhere), func(other finding.Instance) bool {
			return !n.mayExchange(f.Install, other.Install)
		}))
	}
	worse := !slices.ContainsFunc(baseline, func(other finding.Instance) bool {
		return other.Severity.Rank() >= f.Severity.Rank()
	})
	found := NewFinding{Instance: f}
	if n.followsFromReclassified(f) {
		return found, false
	}
	if len(f.Evidence) == 0 {
		found.Doubt = cmp.Or(f.Doubt, n.doubtFinding(f))
		if b := n.widerBinding(f, w); b != nil && !worse {
			found.Binding, found.At, worse = b, b.At, true
			found.Message = strings.Replace(f.Message, f.Binding.Kind+" "+f.Binding.Name, b.Kind+" "+b.Name, 1)
		}
		return found, worse && !n.onlyNarrows(found.Instance)
	}
	var doubted *NewFinding
	for _, evidence := range f.Evidence {
		switch reach := n.newReach(f, evidence, w, was); {
		case reach.Len() == 0:
		case reach.Doubt() == "":
			return n.tell(f, evidence, reach), true
		case doubted == nil:
			doubted = new(n.tell(f, evidence, reach))
		}
	}
	if doubted != nil {
		return *doubted, true
	}
	return found, worse && len(baseline) > 0 && (f.Binding == nil || !n.isReclassifiedBinding(f.Binding))
}

// tell words a finding by the part of its evidence that is new, and points at the new rule or else the new binding.
func (n news) tell(f finding.Instance, evidence finding.Evidence, reach *rbac.Set) NewFinding {
	f.Message, f.Doubt = evidence.Tell(reach), cmp.Or(f.Doubt, reach.Doubt())
	f.At, f.Binding = cmp.Or(reach.Grants()[0].At, f.At), evidence.Binding
	b := evidence.Binding
	if b == nil {
		return NewFinding{Instance: f}
	}
	// A role that is older than the binding has no new rule to point at.
	isNewRule := slices.ContainsFunc(n.roles, func(c Change) bool { return c.Added && c.In.Owner == b.Owner && c.Set.Shared(reach) > 0 })
	if isNewRule || !n.bound[b.Merged] {
		return NewFinding{Instance: f}
	}
	f.Message += fmt.Sprintf(", through the new %s %s", b.Kind, b.Name)
	f.At = b.At
	return NewFinding{Instance: f, ByBinding: true}
}

// isAboutHolder reports whether a finding is about who is bound to a role, and not about what the role grants.
func isAboutHolder(f finding.Instance) bool {
	return f.Binding != nil && (strings.HasPrefix(f.Rule, "bound-") || strings.HasPrefix(f.Rule, "subject-"))
}

// widerBinding returns a binding that gives such a finding's role to its subject in a place where it did not have it.
// Where the role is unknown, nothing else tells of that.
func (n news) widerBinding(f finding.Instance, w *wiring) *access.Binding {
	if !isAboutHolder(f) {
		return nil
	}
	for _, b := range n.wirings[f.Binding.Install].bindings[f.Binding.Subject] {
		named := w.named(b)
		covers := func(other *access.Binding) bool {
			inScope := other.Namespace == "" || w.sameScope(named.Subject, named.Namespace, other.Namespace)
			return inScope && n.sameRole(named.Owner, named.Role, other.Owner, other.Role)
		}
		if b.Role == f.Binding.Role && n.bound[b.Merged] && !slices.ContainsFunc(w.boundThere(named.Subject), covers) {
			return b
		}
	}
	return nil
}

// onlyNarrows reports whether a finding about who is bound to what follows from a binding that gives its subject nothing
// new, in a release that takes something away from it. Leaving cluster-admin for edit is such a change.
func (n news) onlyNarrows(f finding.Instance) bool {
	if !isAboutHolder(f) || !n.losers[f.Subject] {
		return false
	}
	grants := slices.ContainsFunc(n.wirings[f.Install].holdings[f.InstalledSubject], func(h access.Holding) bool {
		return h.Binding == f.Binding
	})
	return grants && len(n.gains[scope{f.Install, f.InstalledSubject, f.Binding.Namespace}]) == 0
}

// before returns the other side's instances of a finding for a merged subject, of those that keep accepts. What a
// subject holds is the same through whichever role.
func (n news) before(f finding.Instance, subject rbac.Ref, keep func(finding.Instance) bool) []finding.Instance {
	return slices.DeleteFunc(slices.Clone(n.earlier[ruleAndSubject{f.Rule, subject}]), func(other finding.Instance) bool {
		held := len(f.Evidence) > 0 && f.Subject != (rbac.Ref{})
		same := held || other.Detail == f.Detail && n.sameRole(f.Owner, f.Role, other.Owner, other.Role)
		return !same || keep != nil && !keep(other)
	})
}

func (n news) followsFromReclassified(f finding.Instance) bool {
	if f.Binding != nil {
		return len(f.Evidence) == 0 && n.isReclassifiedBinding(f.Binding)
	}
	for source, there := range n.reclassified {
		if source.Path == f.At.Path && there.same {
			return true
		}
	}
	return false
}

// doubtFinding says why a finding about a binding may only seem new.
func (n news) doubtFinding(f finding.Instance) string {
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

// newReach returns the evidence that reaches a resource, name or scope that the finding did not reach before, each grant
// with the doubt of its change. One more verb on the same resource, such as watch beside list, is the same finding.
func (n news) newReach(f finding.Instance, evidence finding.Evidence, w *wiring, was []finding.Instance) *rbac.Set {
	gained := n.gained(f, evidence)
	return gained.Common(evidence.Grants).Filter(func(p rbac.Permission) bool {
		hadOtherVerb := func(other rbac.Grant) bool { return reaches(other.Permission, p) && !gained.Has(other.Permission) }
		// With no earlier finding, the other verb is the old half of a combination.
		isOneMoreVerb := len(was) > 0 && slices.ContainsFunc(evidence.Grants.Grants(), hadOtherVerb)
		return !isOneMoreVerb && !w.reached(evidence, p, was)
	})
}

// gained returns what the finding's subject, or with none its role, gained, each grant with the doubt of its change.
func (n news) gained(f finding.Instance, evidence finding.Evidence) *rbac.Set {
	var gained *rbac.Set
	if evidence.Binding == nil {
		for _, c := range n.roles {
			if c.Added && c.In.Owner == f.Owner {
				gained = rbac.Union(gained, c.Set.Doubted(c.Doubt))
			}
		}
		return gained
	}
	for _, c := range n.gains[scope{f.Install, f.InstalledSubject, evidence.Binding.Namespace}] {
		gained = rbac.Union(gained, c.Set.Doubted(c.Doubt))
	}
	return gained
}

// reached reports whether earlier instances had a permission's resource, in the place of some evidence.
func (w *wiring) reached(now finding.Evidence, p rbac.Permission, was []finding.Instance) bool {
	for _, f := range was {
		for _, evidence := range f.Evidence {
			inScope := true
			if now.Binding != nil && evidence.Binding != nil {
				b, other := w.named(now.Binding), w.named(evidence.Binding)
				inScope = other.Namespace == "" || w.sameScope(b.Subject, b.Namespace, other.Namespace)
			}
			reached := func(g rbac.Grant) bool { return reaches(g.Permission, p) }
			if inScope && slices.ContainsFunc(evidence.Grants.Grants(), reached) {
				return true
			}
		}
	}
	return false
}

// reaches is Covers without regard to the verb.
func reaches(held, p rbac.Permission) bool {
	held.Verb = rbac.All
	return held.Covers(p)
}
