package verifydoc

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/schema/permission"
)

// field is what a column of a table, or a "Name: value" item of a list, holds.
type field int

const (
	fieldOther field = iota
	fieldGroups
	fieldResources
	fieldNames
	fieldURLs
	fieldVerbs
	fieldScope
	fieldNamespace
	fieldRole
	fieldSubject
	fieldName // of a role, a subject, or neither
	fieldKind
	fieldRemark
	fieldLine
	fieldChange
	fieldProfile
	fieldOnlyRole
	fieldCovers
)

// fieldTitles are spelled in lower-case letters alone, without a final s.
var fieldTitles = map[field][]string{
	fieldGroups: {"apigroup", "group", "api", "apigroupname"},
	fieldResources: {"resource", "resourcetype", "apiresource", "kubernetesresource", "object",
		"resourcesorurl", "resourceorurl", "resourceurl"},
	fieldNames:     {"resourcename", "restrictedto"},
	fieldURLs:      {"nonresourceurl", "url", "nonresource", "nonresourcepath"},
	fieldVerbs:     {"verb", "permission", "action", "operation", "acces", "allowedverb", "allowedaction", "privilege"},
	fieldScope:     {"scope"},
	fieldNamespace: {"namespace"},
	fieldRole:      {"role", "rolename", "clusterrole"},
	fieldSubject:   {"subject", "serviceaccount"},
	fieldName:      {"name", "component"},
	fieldKind:      {"kind", "type", "rolekind"},
	fieldRemark: {"description", "purpose", "reason", "note", "comment", "why", "justification",
		"usage", "grantedby", "source"},
	fieldLine:     {"line"},
	fieldChange:   {"change"},
	fieldProfile:  {"helmprofile"},
	fieldOnlyRole: {"onlytherole"},
	fieldCovers:   {"cover"},
}

var knownVerbs = append([]string{permission.All, "use", "bind", "escalate", "impersonate", "approve", "sign"},
	ledger.StandardVerbs...)

func fieldOf(title string) field {
	key := strings.TrimSuffix(strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, title), "s")
	for f, titles := range fieldTitles {
		if slices.Contains(titles, key) {
			return f
		}
	}
	return fieldOther
}

func isKnownVerb(word string) bool { return slices.Contains(knownVerbs, strings.ToLower(word)) }
