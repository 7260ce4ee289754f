package manifest

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

// maxSpeculativeSize is the size up to which a document is parsed although its kind cannot be seen.
const maxSpeculativeSize = 128 << 10

var (
	// grantingKeys tell a role or a binding from a mere reference to one.
	grantingKeys = []string{"verbs", "roleRef", "aggregationRule"}

	rbacVersion = regexp.MustCompile(`(?im)^\W*apiVersion\W+(rbac\.)?authorization\.`)
)

// mentions is what a document's text says of kinds, found without parsing it.
type mentions struct {
	// top is the document's own kind, unless it is indented or in flow style.
	top string
	// rbac and other say that a kind of interest appears at any depth.
	rbac, other bool
	// context says that a Namespace may have a Pod Security level, or a Secret be a token.
	context bool
	small   bool
}

// mayHoldObjects quickly rules out a whole file.
// Large JSON is mostly API schemas, in which "apiVersion" is never a string.
func mayHoldObjects(content []byte) bool {
	start := bytes.TrimLeft(content, "{ \t\r\n")
	if len(content) < maxSpeculativeSize || !bytes.HasPrefix(start, []byte(`"`)) {
		return search.Has(content, "kind", "authorization.")
	}
	for _, end := range search.All(content, `"apiVersion"`) {
		if bytes.HasPrefix(bytes.TrimLeft(content[end:], ": \t\r\n"), []byte(`"`)) {
			return true
		}
	}
	return false
}

// triage tells which kinds a document mentions. It spares the parser most documents of a bundle.
func triage(d yamltext.Document) mentions {
	// JSON without a kind is an API description or test data, which may mention every kind there is.
	if d.JSON && d.Kind == "" {
		return mentions{}
	}
	if yamltext.HasNUL(d.Text) && statesRBAC(yamltext.WithoutNUL(d.Text)) {
		return mentions{rbac: true}
	}
	text := d.Text
	m := mentions{top: d.Kind, small: len(d.Text) < maxSpeculativeSize}
	var namespace, secret, isAppended bool
	for start, word := range yamltext.Kinds(text) {
		kind := string(word)
		if start == 0 || text[start-1] == '\n' {
			m.top = kind
			if kind == kindDefinition && !isAppended {
				// Of objects that were appended without a separator, the last is installed.
				if isAppended = yamltext.CountTopKinds(text) > 1; !isAppended {
					return mentions{top: kind, other: true}
				}
			}
		}
		m.rbac = m.rbac || slices.Contains(RBACKinds, itemKind(kind))
		m.other = m.other || isOtherKindOfInterest(itemKind(kind))
		namespace = namespace || itemKind(kind) == rbac.KindNamespace
		secret = secret || itemKind(kind) == rbac.KindSecret
	}
	m.context = namespace && MayBeContext(rbac.KindNamespace, text) || secret && MayBeContext(rbac.KindSecret, text)
	// A role whose kind is an alias, a placeholder or mistyped still has an RBAC apiVersion.
	if !m.rbac && m.small {
		m.rbac = search.Has(text, "authorization.") && rbacVersion.Match(text)
	}
	if m.rbac && !slices.Contains(RBACKinds, itemKind(m.top)) {
		m.rbac = search.Has(text, "apiVersion") && search.Has(text, grantingKeys...)
	}
	return m
}

func statesRBAC(text []byte) bool {
	for document := range yamltext.Split(text) {
		if triage(document).rbac {
			return true
		}
	}
	return false
}

func (m mentions) worthParsing() bool {
	mayBeAny := isList(m.top) || m.top == "" && m.small
	return m.rbac || m.other && (mayBeAny || isOtherKindOfInterest(m.top)) ||
		m.context && (mayBeAny || ContextWords[m.top] != "")
}

func isOtherKindOfInterest(kind string) bool {
	return kind == rbac.KindServiceAccount || kind == kindDefinition || slices.Contains(WorkloadKinds, kind)
}

// partToParse leaves out what is never read of the kinds that are large, or change with every release.
func partToParse(d yamltext.Document, m mentions) []byte {
	switch {
	case d.JSON:
	case !m.rbac && m.top == kindDefinition:
		return definitionSpec(d.Text)
	case !m.rbac && m.small && slices.Contains(WorkloadKinds, m.top):
		// The kind keeps its line.
		return yamltext.Prune(d.Text, bytes.LastIndex(d.Text, []byte("\nkind"))+1, workloadKeys)
	}
	return d.Text
}

// definitionSpec picks the fields of a block-style definition that give its name and scope.
// The rest is never parsed, since a placeholder or an alias there would lose the definition.
func definitionSpec(text []byte) []byte {
	spec := yamltext.Pick(text, "spec", "group", "names", "scope")
	return slices.Concat([]byte("kind: "+kindDefinition+"\n"), spec)
}
