package access

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// identityRules say when an install's account is one that an earlier install has. They see only accounts of the same
// name. The first rule that matches any decides, and takes the first.
var identityRules = []struct {
	name    string
	matches func(mention, *Account) bool
}{
	{"same-namespace", mention.hasNamespaceOf},
	{"installed-name", func(m mention, a *Account) bool { return m.mayMoveTo(a) && a.hasName(m.name) }},
	{"authored-name", mention.mayMoveTo},
}

// ownAccountRule makes a new account of one that no rule matches.
const ownAccountRule = "own-account"

// find returns the account that a mention is of, or nil, and why. byName has accounts under every name that they go by.
func (m mention) find(byName map[string][]*Account) (*Account, rbac.Reason) {
	namesakes := slices.Concat(byName[m.name], byName[m.authored], byName[m.withoutPrefix()])
	namesakes = slices.DeleteFunc(namesakes, func(a *Account) bool { return !m.isNamed(a) })
	slices.SortFunc(namesakes, func(a, b *Account) int { return a.number - b.number })
	for _, rule := range identityRules {
		for _, a := range namesakes {
			if rule.matches(m, a) {
				return a, rbac.Reason{Rule: rule.name, Evidence: a.Name}
			}
		}
	}
	return nil, rbac.Reason{Rule: ownAccountRule}
}

// isNamed goes by the installed name. Within one operator it also takes the authored name, or a chart's without its
// prefix.
func (m mention) isNamed(a *Account) bool {
	if a.hasName(m.name) {
		return true
	}
	writtenAlike := a.Name == m.authored || a.Name == m.withoutPrefix() && a.Name != rbac.DefaultAccount
	return writtenAlike && !m.isOfOtherOperator(a)
}

// withoutPrefix returns the name without what a chart's installer adds, and in any other install the authored one.
func (m mention) withoutPrefix() string {
	if source := m.install.Source; source != nil && source.Channel.Templated {
		return strings.TrimPrefix(m.name, source.Prefix)
	}
	return m.authored
}

func (m mention) isOfOtherOperator(a *Account) bool {
	return a.operator != "" && m.operator != "" && a.operator != m.operator
}

// hasNamespaceOf reports whether the account's author chose the namespace that the mention is written or installed in.
func (m mention) hasNamespaceOf(a *Account) bool {
	return a.authoredNamespace == cmp.Or(m.authoredNamespace, m.namespace)
}

// mayMoveTo reports whether a mention whose author chose no namespace can be an account that stands in another.
func (m mention) mayMoveTo(a *Account) bool {
	isSomeonesDefault := a.Name == rbac.DefaultAccount && a.authoredNamespace != ""
	return m.authoredNamespace == "" && !m.isOfOtherOperator(a) && !isSomeonesDefault && !m.isTaken(a)
}

// isTaken reports whether the account is another one of the mention's install. One install's two accounts are never
// one.
func (m mention) isTaken(a *Account) bool {
	if m.install.Source == nil {
		return false
	}
	for key, taken := range m.install.accounts {
		if taken == a && (key.name != m.name || !rbac.MayBeSameNamespace(key.namespace, m.namespace)) {
			return true
		}
	}
	return false
}

func (a *Account) hasName(name string) bool {
	return slices.ContainsFunc(a.Installed, func(ref rbac.Ref) bool { return ref.Name == name })
}
