package access

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

const defaultAccount = "default"

// Account is one service account, whatever each install calls it and wherever it puts it.
type Account struct {
	// Ref has the authored name, and the namespace of the first install that knows one.
	rbac.Ref
	// Declared is nil for an account that the release only refers to.
	Declared *rbac.Account
	// Installed has each name and namespace that an install gives it.
	Installed []rbac.Ref

	// pinned is the namespace that its author chose, if any.
	pinned   string
	operator string
}

// mentionKey is an account as one install spells it. The operator tells loose files' namesakes apart.
type mentionKey struct{ namespace, name, operator string }

type mention struct {
	mentionKey
	install  *Install
	declared *rbac.Account
	authored string
	pinned   string
	project  string
}

// unifyAccounts finds the accounts that all installs declare or bind, and tells each install which is which.
func unifyAccounts(installs []*Install) []*Account {
	var mentions []mention
	for _, install := range installs {
		install.accounts, install.namespaces = map[mentionKey]*Account{}, map[string]string{}
		mentions = append(mentions, install.mentions()...)
	}
	// Pinned accounts come first, so that the others have something to join.
	ordered := slices.Clone(mentions)
	slices.SortStableFunc(ordered, func(a, b mention) int { return min(len(b.pinned), 1) - min(len(a.pinned), 1) })
	var accounts []*Account
	for _, m := range ordered {
		account := m.find(accounts)
		if account == nil {
			account = &Account{Ref: rbac.Ref{Kind: rbac.KindServiceAccount, Name: m.authored}, pinned: m.pinned}
			accounts = append(accounts, account)
		}
		account.operator, account.Declared = cmp.Or(account.operator, m.project), cmp.Or(account.Declared, m.declared)
		if ref := (rbac.Ref{Kind: rbac.KindServiceAccount, Namespace: m.namespace, Name: m.name}); !slices.Contains(account.Installed, ref) {
			account.Installed = append(account.Installed, ref)
		}
		m.install.accounts[m.mentionKey] = account
	}
	for _, m := range mentions {
		if account := m.install.accounts[m.mentionKey]; account.Namespace == "" && m.namespace != rbac.UnknownNamespace {
			account.Namespace = m.namespace
		}
	}
	for _, m := range mentions {
		account := m.install.accounts[m.mentionKey]
		account.Namespace = knownOr(account.Namespace)
		if _, mapped := m.install.namespaces[m.namespace]; !mapped && m.install.Source != nil {
			m.install.namespaces[m.namespace] = account.Namespace
		}
	}
	tellApart(accounts)
	return merged(accounts)
}

func (a *Account) answers(name string) bool {
	return slices.ContainsFunc(a.Installed, func(ref rbac.Ref) bool { return ref.Name == name })
}

func (m mention) find(accounts []*Account) *Account {
	names := []string{m.authored}
	if source := m.install.Source; source != nil && source.Channel.Templated {
		names = append(names, strings.TrimPrefix(m.name, source.Prefix))
	}
	var candidates []*Account
	for _, a := range accounts {
		sameName := a.Name == m.authored || a.answers(m.name) || slices.Contains(names, a.Name) && a.Name != defaultAccount
		otherOperator := a.operator != "" && m.project != "" && a.operator != m.project
		switch {
		case !sameName, otherOperator && !a.answers(m.name):
		case m.pinned != "" && a.pinned == m.pinned, m.pinned == "" && a.pinned == m.namespace:
			return a
		case m.pinned == "" && !otherOperator && (a.pinned == "" || a.Name != defaultAccount):
			candidates = append(candidates, a)
		}
	}
	// One install's two accounts are never one.
	candidates = slices.DeleteFunc(candidates, func(a *Account) bool {
		for key, taken := range m.install.accounts {
			if taken == a && m.install.Source != nil && (key.name != m.name || !rbac.MayBeSameNamespace(key.namespace, m.namespace)) {
				return true
			}
		}
		return false
	})
	if i := slices.IndexFunc(candidates, func(a *Account) bool { return a.answers(m.name) }); i >= 0 {
		return candidates[i]
	}
	if len(candidates) > 0 {
		return candidates[0]
	}
	return nil
}

// tellApart gives their installed names to accounts of one namespace that only their authors call the same,
// as two operators' "controller-manager" under two prefixes.
func tellApart(accounts []*Account) {
	namesakes := map[rbac.Ref][]*Account{}
	for _, account := range accounts {
		namesakes[account.Ref] = append(namesakes[account.Ref], account)
	}
	for _, group := range namesakes {
		for _, account := range group {
			isOne := func(other *Account) bool {
				return other != account && slices.ContainsFunc(other.Installed, func(ref rbac.Ref) bool { return account.answers(ref.Name) })
			}
			if len(group) > 1 && !slices.ContainsFunc(group, isOne) {
				account.Name = account.Installed[0].Name
			}
		}
	}
}

// merged drops accounts that turn out to have the name and namespace of an earlier one.
func merged(accounts []*Account) []*Account {
	var kept []*Account
	for _, account := range accounts {
		if i := slices.IndexFunc(kept, func(a *Account) bool { return a.Ref == account.Ref }); i >= 0 {
			kept[i].Declared, kept[i].Installed = cmp.Or(kept[i].Declared, account.Declared), append(kept[i].Installed, account.Installed...)
		} else {
			kept = append(kept, account)
		}
	}
	return kept
}

// mentions lists the install's accounts: those that it declares, then those that it only binds.
func (i *Install) mentions() []mention {
	var all []mention
	for _, source := range i.sources {
		for n := range source.Accounts {
			declared := &source.Accounts[n]
			m := i.mention(source, declared.Namespace, declared.Name)
			m.declared, m.authored, m.pinned = declared, declared.AsWritten().Name, source.AuthoredNamespace(declared.Object)
			all = append(all, m)
		}
	}
	for _, source := range i.sources {
		for _, binding := range source.Bindings {
			for _, subject := range binding.Subjects {
				if subject = normalized(subject, binding); subject.Kind != rbac.KindServiceAccount {
					continue
				}
				m := i.mention(source, subject.Namespace, subject.Name)
				if !slices.ContainsFunc(all, func(other mention) bool { return other.mentionKey == m.mentionKey }) {
					all = append(all, m)
				}
			}
		}
	}
	return all
}

func (i *Install) mention(source *rbac.Source, namespace, name string) mention {
	m := mention{mentionKey: i.key(source, namespace, name), install: i, authored: name, project: source.Operator}
	// An overlay or a bundle moves the default account along with its workloads, and leaves other undeclared ones be.
	moved := i.Source != nil && name == defaultAccount && slices.ContainsFunc(source.Workloads, func(w rbac.Workload) bool { return w.Namespace == namespace })
	if rbac.IsKnownNamespace(namespace) && !moved {
		m.pinned = namespace
	}
	return m
}

func (i *Install) key(source *rbac.Source, namespace, name string) mentionKey {
	return mentionKey{knownOr(namespace), name, source.Operator}
}

// subject returns a binding's subject as it is reported.
func (i *Install) subject(source *rbac.Source, binding rbac.Binding, subject rbac.Ref) rbac.Ref {
	if subject = normalized(subject, binding); subject.Kind != rbac.KindServiceAccount {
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
		if account.answers(workload.Account) && rbac.MayBeSameNamespace(account.Namespace, i.shown(workload.Namespace)) &&
			(workload.Account != defaultAccount || account.pinned == "") {
			return account.Ref
		}
	}
	return rbac.Ref{Kind: rbac.KindServiceAccount, Namespace: i.shown(workload.Namespace), Name: workload.Account}
}

// normalized gives an account its binding's namespace if it has none, and sees through its user name.
func normalized(subject rbac.Ref, binding rbac.Binding) rbac.Ref {
	if rest, isAccount := strings.CutPrefix(subject.Name, "system:serviceaccount:"); isAccount && subject.Kind == rbac.KindUser {
		if namespace, name, complete := strings.Cut(rest, ":"); complete {
			return rbac.Ref{Kind: rbac.KindServiceAccount, Namespace: namespace, Name: name}
		}
	}
	if subject.Kind == rbac.KindServiceAccount && subject.Namespace == "" {
		subject.Namespace = binding.Namespace
	}
	return subject
}
