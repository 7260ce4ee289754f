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
	paired    bool
}

// pairSubjects follows the release's own accounts through moves and renames. Users, groups and other people's
// accounts go by name alone: there a new name is somebody else.
func (s *side) pairSubjects() {
	later, earlier := s.accounts(), s.other.accounts()
	for _, mayBeOne := range []func(now, was *account) bool{
		func(now, was *account) bool { return now.Ref == was.Ref },
		func(now, was *account) bool { return installedAlike(now.Account, was.Account) },
		func(now, was *account) bool {
			return now.Name == was.Name && (now.own && was.own || (now.own || was.own) && (now.Name != "default" || rbac.MayBeSameNamespace(now.Namespace, was.Namespace)))
		},
		func(now, was *account) bool {
			return now.own && was.own && now.Name != "default" && s.isRenamed(now, was)
		},
	} {
		s.pairAccounts(later, earlier, mayBeOne)
	}
	s.adoptCopies(later)
	s.other.adoptCopies(earlier)
}

func (s *side) accounts() []*account {
	bindings, channels := s.bindingsBySubject(), map[rbac.Ref][]rbac.Channel{}
	for _, install := range s.Access.Installs {
		for _, h := range install.Holdings {
			if channel := cmp.Or(install.Source, h.Binding.Source).Channel; !slices.Contains(channels[h.Subject], channel) {
				channels[h.Subject] = append(channels[h.Subject], channel)
			}
		}
	}
	var all []*account
	for _, a := range s.Access.Accounts {
		runsAsDefault := a.Name == "default" && slices.ContainsFunc(s.Access.Workloads, func(w access.Workload) bool {
			return w.Account.Name == a.Name && rbac.MayBeSameNamespace(w.Account.Namespace, a.Namespace)
		})
		next := &account{Account: a, channels: channels[a.Ref],
			own: a.Declared != nil || runsAsDefault || a.Namespace == rbac.UnknownNamespace || placeholder.In(a.Name)}
		next.workloads = slices.DeleteFunc(slices.Clone(s.Access.Workloads), func(w access.Workload) bool { return w.Account != a.Ref })
		for _, b := range bindings[a.Ref] {
			if !slices.ContainsFunc(next.roles, func(seen *access.Binding) bool { return seen.Role == b.Role && seen.Owner == b.Owner }) {
				next.roles = append(next.roles, b)
			}
		}
		all = append(all, next)
	}
	return all
}

// pairAccounts pairs the accounts that are still single, those with the most roles in common first.
func (s *side) pairAccounts(later, earlier []*account, mayBeOne func(now, was *account) bool) {
	type pair struct {
		now, was *account
		shared   int
	}
	var pairs []pair
	for _, now := range later {
		for _, was := range earlier {
			if !now.paired && !was.paired && mayBeOne(now, was) {
				pairs = append(pairs, pair{now, was, s.sharedRoles(now, was)})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int {
		return cmp.Or(b.shared-a.shared, len(a.now.roles)+len(a.was.roles)-len(b.now.roles)-len(b.was.roles))
	})
	for _, p := range pairs {
		if p.now.paired || p.was.paired {
			continue
		}
		p.now.paired, p.was.paired = true, true
		s.subjects[p.now.Ref], s.other.subjects[p.was.Ref] = p.was.Ref, p.now.Ref
		if p.now.Namespace != p.was.Namespace {
			s.namespaces[p.now.Namespace], s.other.namespaces[p.was.Namespace] = p.was.Namespace, p.now.Namespace
		}
	}
}

// adoptCopies takes an account that comes or goes with another channel, and has the roles and, up to a prefix,
// the name of one that stays, for that one.
func (s *side) adoptCopies(accounts []*account) {
	for _, single := range accounts {
		if single.paired || !single.own {
			continue
		}
		i := slices.IndexFunc(accounts, func(a *account) bool {
			return a.paired && a.own && a.Name != single.Name && rbac.SameUpToPrefix(a.Name, single.Name) &&
				!slices.ContainsFunc(a.channels, func(c rbac.Channel) bool { return slices.Contains(single.channels, c) }) &&
				slices.ContainsFunc(a.roles, func(b *access.Binding) bool {
					return b.Owner != nil && slices.ContainsFunc(single.roles, func(other *access.Binding) bool { return other.Owner == b.Owner })
				})
		})
		if i >= 0 {
			s.subjects[single.Ref] = s.subjects[accounts[i].Ref]
		}
	}
}

// isRenamed takes one role of several only from accounts of one workload, since strangers share leader election and the like.
func (s *side) isRenamed(now, was *account) bool {
	shared := s.sharedRoles(now, was)
	return 2*shared > min(len(now.roles), len(was.roles)) || shared > 0 && slices.ContainsFunc(now.workloads, func(w access.Workload) bool {
		return slices.ContainsFunc(was.workloads, func(other access.Workload) bool {
			return w.Kind == other.Kind && (w.Name == other.Name || w.At.Path == other.At.Path)
		})
	})
}

func (s *side) sharedRoles(now, was *account) (shared int) {
	for _, b := range now.roles {
		if slices.ContainsFunc(was.roles, func(other *access.Binding) bool { return s.sameRole(b.Owner, b.Role, other.Owner, other.Role) }) {
			shared++
		}
	}
	return shared
}

// installedAlike reports whether some install of each release gives the accounts the same name and namespace.
func installedAlike(a, b *access.Account) bool {
	return a != nil && b != nil && slices.ContainsFunc(a.Installed, func(ref rbac.Ref) bool {
		return ref.Namespace != rbac.UnknownNamespace && slices.Contains(b.Installed, ref)
	})
}

// staysInstalled reports whether an account is installed as before, so that it is only shown under another name or namespace.
func (s *side) staysInstalled(subject, other rbac.Ref) bool {
	return installedAlike(s.Access.Account(subject), s.other.Access.Account(other)) && !slices.ContainsFunc(s.Access.Installs, func(install *access.Install) bool {
		same := s.other.copyOf(install)
		if same == nil || install.Source == nil {
			return false
		}
		here, there := install.Names(subject), same.Names(other)
		return len(here) > 0 && len(there) > 0 && !slices.ContainsFunc(here, func(ref rbac.Ref) bool { return slices.Contains(there, ref) })
	})
}
