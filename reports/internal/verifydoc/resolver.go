package verifydoc

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rbacledger/rbacledger/reports/internal/list"
)

var (
	kindPrefix = regexp.MustCompile(`(?i)^(cluster ?role|role|service ?account|user|group)(?::\s*|\s+|/)(.+)$`)
	kindSuffix = regexp.MustCompile(`(?i)^(.+?)\s+\(?(cluster ?role|role|service ?account)\)?$`)
	kinds      = []string{"ClusterRole", "Role", "ServiceAccount", "User", "Group"}
	// stopWords do not help to tell one role from another.
	stopWords = strings.Fields(`a an the for of and to by in on with required needed granted following rbac
		kubernetes k8s permission permissions privileges access role roles clusterrole clusterroles cluster wide scoped
		namespace namespaced service account serviceaccount sa rules verbs resource resources non nonresourceurls
		url urls`)
)

// holderName is the role or subject that a heading or a cell names. The zero value names none.
type holderName struct {
	kind, namespace, name string
	prose                 bool // in words, as "Leader election" names leader-election-role
}

// resolver finds the roles and subjects that a page means.
type resolver struct {
	holders   []*holder
	component string
	under     map[*heading][]*claim
	named     map[*heading]holderName
}

func newResolver(holders []*holder, component string, claims []*claim) *resolver {
	r := &resolver{holders, component, map[*heading][]*claim{}, map[*heading]holderName{}}
	for _, c := range claims {
		for _, h := range c.headings {
			r.under[h] = append(r.under[h], c)
		}
	}
	for h, under := range r.under {
		r.named[h] = r.literal(h.phrase)
		if r.named[h].name == "" && h.level < levelListItem {
			r.named[h] = r.byKeywords(h.plain, under)
		}
	}
	return r
}

// nameOf returns whom a claim is about. It tries the claim's own cell, then the nearest heading that states a kind,
// then the nearest heading with a name.
func (r *resolver) nameOf(c *claim) holderName {
	if o := c.owner; o.plain != "" {
		found := holderName{kind: o.kind, name: nameKey(o.plain)}
		if o.field == fieldSubject {
			found.kind = ""
		}
		if found.kind == "" && o.field != fieldSubject && len(c.headings) > 0 {
			// A heading "ClusterRoles" gives the kind. "Roles" does not, since people say that for both.
			title := strings.ToLower(c.headings[len(c.headings)-1].plain)
			if kindOf(strings.TrimSuffix(title, "s")) == "ClusterRole" {
				found.kind = "ClusterRole"
			}
		}
		if len(r.find(holderName{name: found.name})) > 0 {
			return found
		}
		if literal := r.literal(o.phrase); literal.name != "" {
			return literal
		}
		if o.field != fieldName {
			return found
		}
	}
	var nearest holderName
	for _, h := range c.headings {
		if found := r.named[h]; found.kind != "" || found.name != "" && nearest.kind == "" {
			nearest = found
		}
	}
	return nearest
}

// literal finds a name that is written out. One with a kind need not exist, so that a removed role shows as a
// difference.
func (r *resolver) literal(p phrase) holderName {
	text := strings.TrimSuffix(p.plain, ":")
	match := kindPrefix.FindStringSubmatch(p.plain)
	if match != nil && len(p.codes) > 0 && strings.HasPrefix(nameKey(match[2]), nameKey(p.codes[0])) {
		found := holderName{kind: kindOf(match[1]), name: nameKey(p.codes[0])}
		if len(p.codes) > 1 {
			found.namespace = nameKey(p.codes[1])
		}
		return found
	}
	var kind string
	if match := kindPrefix.FindStringSubmatch(text); match != nil {
		kind, text = kindOf(match[1]), match[2]
	} else if match := kindSuffix.FindStringSubmatch(text); match != nil {
		kind, text = kindOf(match[2]), match[1]
	}
	candidates := append([]string{p.plain, text}, p.codes...)
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, `"'“”(),.:`)
		if strings.ContainsAny(word, "-:") {
			candidates = append(candidates, word)
		}
	}
	for _, candidate := range candidates {
		// People say "role" for both kinds.
		for _, found := range []holderName{{kind: kind, name: nameKey(candidate)}, {name: nameKey(candidate)}} {
			if len(r.find(found)) > 0 {
				return found
			}
		}
	}
	if kind != "" && !strings.Contains(text, " ") && strings.ContainsAny(text, "-:") {
		return holderName{kind: kind, name: nameKey(text)}
	}
	return holderName{}
}

// byKeywords finds a holder whose name has the same keywords as text. It must also share a permission, since "Metrics"
// may be a topic and not the role of that name.
func (r *resolver) byKeywords(text string, under []*claim) holderName {
	for _, drop := range [][]string{nil, keywords(r.component)} {
		without := func(text string) []string {
			return slices.DeleteFunc(keywords(text), func(word string) bool { return slices.Contains(drop, word) })
		}
		words := without(text)
		for _, h := range r.holders {
			if len(words) > 0 && slices.Equal(words, without(h.Name)) && countShared(under, h) > 0 {
				return holderName{name: h.keys[0], prose: true}
			}
		}
	}
	return holderName{}
}

// find prefers authored names to installed ones, and those to names that differ in a placeholder. A page that states
// the kind is taken to have installed names, as a generated one does.
func (r *resolver) find(wanted holderName) []*holder {
	for _, matches := range []func(*holder) bool{
		func(h *holder) bool { return wanted.kind != "" && nameKey(h.shownName()) == wanted.name },
		func(h *holder) bool { return h.keys[0] == wanted.name },
		func(h *holder) bool { return slices.Contains(h.keys, wanted.name) },
		func(h *holder) bool { return maskPlaceholders(h.keys[0]) == maskPlaceholders(wanted.name) },
	} {
		found := list.Filter(r.holders, func(h *holder) bool {
			return (wanted.kind == "" || h.Kind == wanted.kind) && matches(h)
		})
		// Holders of the same name are told apart by namespace only if the page states the kind, as a generated one
		// does.
		narrowed := list.Filter(found, func(h *holder) bool { return nameKey(h.Namespace) == wanted.namespace })
		if len(narrowed) > 0 && (wanted.namespace != "" || wanted.kind != "" && narrowed[0].isSubject()) {
			return narrowed
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// withKeywordsOf returns the holders whose names have all the keywords of name.
func (r *resolver) withKeywordsOf(name string) []*holder {
	words := keywords(name)
	return list.Filter(r.holders, func(h *holder) bool {
		own := keywords(h.Name)
		isMissing := func(word string) bool { return !slices.Contains(own, word) }
		return len(words) > 0 && !slices.ContainsFunc(words, isMissing)
	})
}

func keywords(text string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(maskPlaceholders(text)), isSeparator)
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(stopWords, word) })
}

func kindOf(text string) string {
	for _, kind := range kinds {
		if strings.EqualFold(kind, strings.ReplaceAll(text, " ", "")) {
			return kind
		}
	}
	return ""
}
