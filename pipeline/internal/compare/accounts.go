package compare

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// account is a service account with what tells whether it is one of the other release.
type account struct {
	*access.Account
	// own says that the release creates it or runs as it, so that a new name may be a rename.
	own bool
	// roles has one binding for each role that it is bound to.
	roles []*access.Binding
	// channels are those of the installs that grant it something.
	channels  []rbac.Channel
	workloads []access.Workload
	matched   bool
}

// matchSubjects follows the release's own accounts through moves and renames, and returns why for each subject that it
// matched. Users, groups and other people's accounts go by name alone: there a new name is somebody else.
func (s *side) matchSubjects() map[rbac.Ref]rbac.Reason {
	later, earlier := s.accounts(), s.other.accounts()
	for _, rule := range accountRules {
		s.matchAccounts(later, earlier, rule)
	}
	s.matchCopies(later)
	s.other.matchCopies(earlier)
	s.matchPlaceholderSubjects()
	return s.subjectReasons
}

func (s *side) accounts() []*account {
	bindings, channels := s.bindingsBySubject(), map[rbac.Ref][]rbac.Channel{}
	for _, install := range s.Access.Installs {
		for _, h := range install.Holdings {
			channel := cmp.Or(install.Source, h.Binding.Source).Channel
			if !slices.Contains(channels[h.Subject], channel) {
				channels[h.Subject] = append(channels[h.Subject], channel)
			}
		}
	}
	var all []*account
	for _, a := range s.Access.Accounts {
		runsAsDefault := a.Name == rbac.DefaultAccount &&
			slices.ContainsFunc(s.Access.Workloads, func(w access.Workload) bool {
				return w.Account.Name == a.Name && rbac.MayBeSameNamespace(w.Account.Namespace, a.Namespace)
			})
		next := &account{Account: a, channels: channels[a.Ref],
			own: a.Declared != nil || runsAsDefault || a.Namespace == rbac.UnknownNamespace || placeholder.In(a.Name)}
		next.workloads = slices.DeleteFunc(slices.Clone(s.Access.Workloads), func(w access.Workload) bool {
			return w.Account != a.Ref
		})
		for _, b := range bindings[a.Ref] {
			sameRole := func(seen *access.Binding) bool { return seen.Role == b.Role && seen.Owner == b.Owner }
			if !slices.ContainsFunc(next.roles, sameRole) {
				next.roles = append(next.roles, b)
			}
		}
		all = append(all, next)
	}
	return all
}

// matchAccounts matches the accounts that are still unmatched, those with the most roles in common first.
func (s *side) matchAccounts(later, earlier []*account, rule accountRule) {
	type pair struct {
		now, was *account
		shared   int
	}
	group := func(a *account) string {
		if rule.byName {
			return a.Name
		}
		return ""
	}
	unmatched := map[string][]*account{}
	for _, was := range earlier {
		if !was.matched {
			unmatched[group(was)] = append(unmatched[group(was)], was)
		}
	}
	var pairs []pair
	for _, now := range later {
		for _, was := range unmatched[group(now)] {
			if !now.matched && rule.matches(s, now, was) {
				pairs = append(pairs, pair{now, was, s.sharedRoles(now, was)})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int {
		return cmp.Or(b.shared-a.shared, len(a.now.roles)+len(a.was.roles)-len(b.now.roles)-len(b.was.roles))
	})
	for _, p := range pairs {
		if p.now.matched || p.was.matched {
			continue
		}
		p.now.matched, p.was.matched = true, true
		s.subjects[p.now.Ref], s.other.subjects[p.was.Ref] = p.was.Ref, p.now.Ref
		s.subjectReasons[p.now.Ref] = rbac.Reason{Rule: rule.name, Evidence: accountEvidence(p.was, p.shared)}
		if p.now.Namespace != p.was.Namespace {
			s.namespaces[p.now.Namespace], s.other.namespaces[p.was.Namespace] = p.was.Namespace, p.now.Namespace
		}
	}
}

// matchCopies gives an account that comes or goes with a channel the match of the account that it copies.
func (s *side) matchCopies(accounts []*account) {
	for _, a := range accounts {
		if a.matched {
			continue
		}
		isOriginal := func(other *account) bool { return other.matched && isChannelCopy(a, other) }
		if i := slices.IndexFunc(accounts, isOriginal); i >= 0 {
			s.subjects[a.Ref] = s.subjects[accounts[i].Ref]
			s.subjectReasons[a.Ref] = rbac.Reason{Rule: channelCopyRule, Evidence: accounts[i].Name}
		}
	}
}

func (s *side) sharedRoles(now, was *account) (shared int) {
	for _, b := range now.roles {
		sameRole := func(other *access.Binding) bool { return s.sameRole(b.Owner, b.Role, other.Owner, other.Role) }
		if slices.ContainsFunc(was.roles, sameRole) {
			shared++
		}
	}
	return shared
}

// staysInstalled reports whether an account is installed as before, so that it is only shown under another name or
// namespace.
func (s *side) staysInstalled(subject, other rbac.Ref) bool {
	renames := func(install *access.Install) bool {
		same := s.other.matchingInstall(install)
		if same == nil || install.Source == nil {
			return false
		}
		here, there := install.Names(subject), same.Names(other)
		stays := slices.ContainsFunc(here, func(ref rbac.Ref) bool { return slices.Contains(there, ref) })
		return len(here) > 0 && len(there) > 0 && !stays
	}
	return installedAlike(s.Access.Account(subject), s.other.Access.Account(other)) &&
		!slices.ContainsFunc(s.Access.Installs, renames)
}
