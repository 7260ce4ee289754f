package access

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// mentionKey is an account as one install spells it. The operator tells loose files' namesakes apart.
type mentionKey struct{ namespace, name, operator string }

// mention is an account that an install declares or binds.
type mention struct {
	mentionKey
	install           *Install
	declared          *rbac.Account
	authored          string
	authoredNamespace string
}

// mentions lists the install's accounts: those that it declares, then those that it only binds.
func (i *Install) mentions() []mention {
	var all []mention
	seen := map[mentionKey]bool{}
	for _, source := range i.sources {
		for n := range source.Accounts {
			declared := &source.Accounts[n]
			m := i.mention(source, declared.Namespace, declared.Name)
			m.declared = declared
			m.authored = declared.AsWritten().Name
			m.authoredNamespace = source.AuthoredNamespace(declared.Object)
			all = append(all, m)
			seen[m.mentionKey] = true
		}
	}
	for _, source := range i.sources {
		for _, binding := range source.Bindings {
			for _, subject := range binding.Subjects {
				subject = normalized(subject, binding)
				if subject.Kind != rbac.KindServiceAccount {
					continue
				}
				m := i.mention(source, subject.Namespace, subject.Name)
				if !seen[m.mentionKey] {
					seen[m.mentionKey] = true
					all = append(all, m)
				}
			}
		}
	}
	return all
}

func (i *Install) mention(source *rbac.Source, namespace, name string) mention {
	m := mention{mentionKey: i.key(source, namespace, name), install: i, authored: name}
	// An overlay or a bundle moves the default account along with its workloads, and does not move other undeclared
	// accounts.
	runsHere := func(w rbac.Workload) bool { return w.Namespace == namespace }
	moved := i.Source != nil && name == rbac.DefaultAccount && slices.ContainsFunc(source.Workloads, runsHere)
	if rbac.IsKnownNamespace(namespace) && !moved {
		m.authoredNamespace = namespace
	}
	return m
}

func (i *Install) key(source *rbac.Source, namespace, name string) mentionKey {
	return mentionKey{knownOr(namespace), name, source.Operator}
}

// subject returns a binding's subject as it is reported.
func (i *Install) subject(source *rbac.Source, binding rbac.Binding, subject rbac.Ref) rbac.Ref {
	subject = normalized(subject, binding)
	if subject.Kind != rbac.KindServiceAccount {
		return subject
	}
	return i.accounts[i.key(source, subject.Namespace, subject.Name)].Ref
}

// runsAs returns the account of a workload.
func (i *Install) runsAs(source *rbac.Source, workload rbac.Workload, all []*Account) rbac.Ref {
	if account := i.accounts[i.key(source, workload.Namespace, workload.Account)]; account != nil {
		return account.Ref
	}
	for _, account := range all {
		if account.hasName(workload.Account) &&
			rbac.MayBeSameNamespace(account.Namespace, i.shown(workload.Namespace)) &&
			(workload.Account != rbac.DefaultAccount || account.authoredNamespace == "") {
			return account.Ref
		}
	}
	return rbac.Ref{Kind: rbac.KindServiceAccount, Namespace: i.shown(workload.Namespace), Name: workload.Account}
}

// normalized gives an account its binding's namespace if it has none, and turns the user system:serviceaccount:NS:NAME
// into that account.
func normalized(subject rbac.Ref, binding rbac.Binding) rbac.Ref {
	rest, isAccount := strings.CutPrefix(subject.Name, "system:serviceaccount:")
	if isAccount && subject.Kind == rbac.KindUser {
		if namespace, name, complete := strings.Cut(rest, ":"); complete {
			return rbac.Ref{Kind: rbac.KindServiceAccount, Namespace: namespace, Name: name}
		}
	}
	if subject.Kind == rbac.KindServiceAccount && subject.Namespace == "" {
		subject.Namespace = binding.Namespace
	}
	return subject
}
