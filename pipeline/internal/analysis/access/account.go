package access

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Account is one service account, whatever each install calls it and wherever it puts it.
type Account struct {
	// Ref has the authored name, and the namespace of the first install that knows one.
	rbac.Ref
	// Declared is nil for an account that the release only refers to.
	Declared *rbac.Account
	// Installed has each name and namespace that an install gives it.
	Installed []rbac.Ref

	// Reasons has, for each of Installed, why it is this account.
	Reasons []rbac.Reason
	// number is the order in which accounts were found.
	number int
	// authoredNamespace is the namespace that its author chose, if any.
	authoredNamespace string
	operator          string
}

// unifyAccounts finds the accounts that all installs declare or bind, and tells each install which is which.
func unifyAccounts(installs []*Install) []*Account {
	var mentions []mention
	for _, install := range installs {
		install.accounts, install.namespaces = map[mentionKey]*Account{}, map[string]string{}
		mentions = append(mentions, install.mentions()...)
	}
	accounts := gather(mentions)
	for _, m := range mentions {
		account := m.install.accounts[m.mentionKey]
		if account.Namespace == "" && m.namespace != rbac.UnknownNamespace {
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
	return accounts
}

// gather gives each mention its account, by identityRules.
func gather(mentions []mention) []*Account {
	// Accounts whose author chose their namespace come first, so that the others have something to join.
	ordered := slices.Clone(mentions)
	slices.SortStableFunc(ordered, func(a, b mention) int {
		return rbac.FalseFirst(a.authoredNamespace == "", b.authoredNamespace == "")
	})
	var accounts []*Account
	byName := map[string][]*Account{}
	for _, m := range ordered {
		account, why := m.find(byName)
		if account == nil {
			ref := rbac.Ref{Kind: rbac.KindServiceAccount, Name: m.authored}
			account = &Account{Ref: ref, number: len(accounts), authoredNamespace: m.authoredNamespace}
			accounts = append(accounts, account)
			byName[m.authored] = append(byName[m.authored], account)
		}
		account.operator = cmp.Or(account.operator, m.operator)
		account.Declared = cmp.Or(account.Declared, m.declared)
		installed := rbac.Ref{Kind: rbac.KindServiceAccount, Namespace: m.namespace, Name: m.name}
		if !slices.Contains(account.Installed, installed) {
			account.Installed = append(account.Installed, installed)
			account.Reasons = append(account.Reasons, why)
			byName[m.name] = append(byName[m.name], account)
		}
		m.install.accounts[m.mentionKey] = account
	}
	return accounts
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
			sharesName := func(other *Account) bool {
				return other != account && slices.ContainsFunc(other.Installed, func(ref rbac.Ref) bool {
					return account.hasName(ref.Name)
				})
			}
			if len(group) > 1 && !slices.ContainsFunc(group, sharesName) {
				account.Name = account.Installed[0].Name
			}
		}
	}
}

// withoutRepeats folds each account that turns out to have the name and namespace of an earlier one into that one.
func withoutRepeats(accounts []*Account) (kept []*Account, byRef map[rbac.Ref]*Account) {
	byRef = map[rbac.Ref]*Account{}
	for _, account := range accounts {
		first := byRef[account.Ref]
		if first == nil {
			byRef[account.Ref] = account
			kept = append(kept, account)
			continue
		}
		first.Declared = cmp.Or(first.Declared, account.Declared)
		first.Installed = append(first.Installed, account.Installed...)
		first.Reasons = append(first.Reasons, account.Reasons...)
	}
	return kept, byRef
}
