package compare

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// news holds what decides which findings of the later side are new.
type news struct {
	*side
	// earlier has the other side's instances by rule and merged subject.
	earlier map[ruleAndSubject][]*finding.Instance
	roles   map[*roles.Role][]Change
	gains   map[scope][]AccessChange
	// bound has the merged bindings that were added, and losers the merged subjects that lost something.
	bound  map[*access.Binding]bool
	losers map[rbac.Ref]bool
	// pasts and gainedSets remember what many instances of one subject share.
	pasts      map[pastKey]past
	gainedSets map[scope]*rbac.Set
}

type ruleAndSubject struct {
	rule    string
	subject rbac.Ref
}

// newFindings runs on the later side, and judges each install by itself. A finding about permissions is new when it
// follows from something gained, so renaming, splitting or narrowing a role brings none. Any finding is new when it has
// become more severe.
func (s *side) newFindings(result *Result) []NewFinding {
	n := news{s, make(map[ruleAndSubject][]*finding.Instance, len(s.other.Findings)), groupBy(result.Changes, roleOf),
		map[scope][]AccessChange{}, map[*access.Binding]bool{}, map[rbac.Ref]bool{}, map[pastKey]past{},
		map[scope]*rbac.Set{}}
	for _, c := range result.Bindings {
		n.bound[c.Merged] = c.Added
	}
	unbound := map[string]bool{}
	for _, f := range s.Findings {
		if f.Subject == (rbac.Ref{}) {
			unbound[f.Rule] = true
		}
	}
	for _, f := range s.other.Findings {
		key := ruleAndSubject{f.Rule, f.Subject}
		n.earlier[key] = append(n.earlier[key], f.Instances...)
		// A role that nothing binds is held against that role's earlier findings, whoever had it then.
		if key.subject = (rbac.Ref{}); isHeld(f.Instance) && unbound[f.Rule] {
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
		earlier := n.earlier[ruleAndSubject{f.Rule, n.merged.counterpart(f.Subject)}]
		for _, instance := range f.Instances {
			if found := n.judge(instance, earlier); found != nil {
				fresh, installs = append(fresh, *found), append(installs, instance.Installs...)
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

// past is what an instance is held against.
type past struct {
	wiring *wiring
	// own are the instances that the wiring's counterpart had.
	own []*finding.Instance
	// worst is the highest rank among them and those that may have moved, if there are any.
	worst   int
	existed bool
}

// pastKey is all that decides the past of a finding about what a subject holds.
type pastKey struct {
	ruleAndSubject
	install   *access.Install
	installed rbac.Ref
	member    string
	isOwn     bool
}

// fewInstances is how many are searched faster than their result is looked up.
const fewInstances = 64

// judge returns an instance as it is to be told, or nil if it is not new. earlier has the other side's instances of its
// rule and merged subject.
func (n news) judge(f *finding.Instance, earlier []*finding.Instance) *NewFinding {
	if n.followsFromReclassified(f) {
		return nil
	}
	was := n.pastOf(f, earlier)
	worse := !was.existed || was.worst < f.Severity.Rank()
	if len(f.Evidence) == 0 {
		return n.withoutEvidence(f, was.wiring, worse)
	}
	if reaching := n.byEvidence(f, was.wiring, was.own); reaching != nil {
		return reaching
	}
	if worse && was.existed && (f.Binding == nil || !n.isReclassifiedBinding(f.Binding)) {
		return &NewFinding{Instance: *f}
	}
	return nil
}

func (n news) pastOf(f *finding.Instance, earlier []*finding.Instance) past {
	own := f.Install != nil && isOwn(f)
	if !isHeld(f) || len(earlier) <= fewInstances {
		return n.findPast(f, earlier, own)
	}
	key := pastKey{ruleAndSubject{f.Rule, f.Subject}, f.Install, f.InstalledSubject, f.Member(), own}
	was, known := n.pasts[key]
	if !known {
		was = n.findPast(f, earlier, own)
		n.pasts[key] = was
	}
	return was
}

func (n news) findPast(f *finding.Instance, earlier []*finding.Instance, isOwn bool) past {
	p := past{wiring: n.merged}
	count := func(other *finding.Instance) {
		if rank := other.Severity.Rank(); !p.existed || rank > p.worst {
			p.worst, p.existed = rank, true
		}
	}
	candidates, isCounterpart := earlier, func(*finding.Instance) bool { return true }
	if isOwn && !n.isHeldAgainstAll(f.Install, f.InstalledSubject) {
		p.wiring = n.wirings[f.Install]
		match, subject := n.matchedInstalls[f.Install], p.wiring.counterpart(f.InstalledSubject)
		candidates = n.earlier[ruleAndSubject{f.Rule, match.Merged(subject)}]
		isCounterpart = func(other *finding.Instance) bool {
			return other.Install == match && other.InstalledSubject == subject
		}
	}
	for _, other := range candidates {
		if isCounterpart(other) && n.isSame(f, other) {
			p.own = append(p.own, other)
			count(other)
		}
	}
	if f.Install == nil || !f.Install.Loose() {
		return p
	}
	// What a loose folder is found to have may have moved there.
	for _, other := range earlier {
		if n.isSame(f, other) && n.mayExchange(f.Install, other.Install) {
			count(other)
		}
	}
	return p
}

// isHeld reports whether a finding is about what a subject holds, which is the same through whichever role.
func isHeld(f *finding.Instance) bool { return len(f.Evidence) > 0 && f.Subject != (rbac.Ref{}) }

// isOwn is false for what an add-on gives to another install's account, and for a workload that runs as one.
func isOwn(f *finding.Instance) bool {
	if f.Binding != nil {
		return f.Binding.Install == f.Install
	}
	return f.Install.Account(f.InstalledSubject) != nil
}

// isSame takes an instance of the other side that has the same rule and subject.
func (n news) isSame(f, other *finding.Instance) bool {
	same := isHeld(f) || other.Detail == f.Detail && n.sameRole(f.Owner, f.Role, other.Owner, other.Role)
	return same && other.Member() == f.Member()
}

func (n news) followsFromReclassified(f *finding.Instance) bool {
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
