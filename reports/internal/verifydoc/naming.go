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
	// fillers tell no role from another.
	fillers = strings.Fields(`a an the for of and to by in on with required needed granted following rbac
		kubernetes k8s permission permissions privileges access role roles clusterrole clusterroles cluster wide scoped
		namespace namespaced service account serviceaccount sa rules verbs resource resources non nonresourceurls
		url urls`)
)

// naming is the role or subject that a heading or a cell names. The zero value names none.
type naming struct {
	kind, namespace, name string
	prose                 bool // in words, as "Leader election" names leader-election-role
}

// namer finds the roles and subjects that a page means.
type namer struct {
	holders   []*holder
	component string
	under     map[*heading][]*claim
	named     map[*heading]naming
}

func newNamer(holders []*holder, component string, claims []*claim) *namer {
	n := &namer{holders, component, map[*heading][]*claim{}, map[*heading]naming{}}
	for _, c := range claims {
		for _, h := range c.headings {
			n.under[h] = append(n.under[h], c)
		}
	}
	for h, under := range n.under {
		n.named[h] = n.literal(h.phrase)
		if n.named[h].name == "" && h.level < levelListItem {
			n.named[h] = n.inWords(h.plain, under)
		}
	}
	return n
}

// of goes by the claim's own cell, then the nearest heading that states a kind, then the nearest with a name.
func (n *namer) of(c *claim) naming {
	if o := c.owner; o.plain != "" {
		found := naming{kind: o.kind, name: nameKey(o.plain)}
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
		if len(n.find(naming{name: found.name})) > 0 {
			return found
		}
		if literal := n.literal(o.phrase); literal.name != "" {
			return literal
		}
		if o.field != fieldName {
			return found
		}
	}
	var nearest naming
	for _, h := range c.headings {
		if found := n.named[h]; found.kind != "" || found.name != "" && nearest.kind == "" {
			nearest = found
		}
	}
	return nearest
}

// literal finds a name that is spelled out. With a kind it need not exist, so that a vanished role shows.
func (n *namer) literal(p phrase) naming {
	text := strings.TrimSuffix(p.plain, ":")
	match := kindPrefix.FindStringSubmatch(p.plain)
	if match != nil && len(p.codes) > 0 && strings.HasPrefix(nameKey(match[2]), nameKey(p.codes[0])) {
		found := naming{kind: kindOf(match[1]), name: nameKey(p.codes[0])}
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
		for _, found := range []naming{{kind: kind, name: nameKey(candidate)}, {name: nameKey(candidate)}} {
			if len(n.find(found)) > 0 {
				return found
			}
		}
	}
	if kind != "" && !strings.Contains(text, " ") && strings.ContainsAny(text, "-:") {
		return naming{kind: kind, name: nameKey(text)}
	}
	return naming{}
}

// inWords needs a shared permission too, since "Metrics" may be a topic and not the role of that name.
func (n *namer) inWords(text string, under []*claim) naming {
	for _, drop := range [][]string{nil, keywords(n.component)} {
		without := func(text string) []string {
			return slices.DeleteFunc(keywords(text), func(word string) bool { return slices.Contains(drop, word) })
		}
		words := without(text)
		for _, h := range n.holders {
			if len(words) > 0 && slices.Equal(words, without(h.Name)) && shared(under, h) > 0 {
				return naming{name: h.keys[0], prose: true}
			}
		}
	}
	return naming{}
}

// find prefers authored names to installed ones, and those to names that differ in a placeholder.
func (n *namer) find(wanted naming) []*holder {
	for _, matches := range []func(*holder) bool{
		func(h *holder) bool { return h.keys[0] == wanted.name },
		func(h *holder) bool { return slices.Contains(h.keys, wanted.name) },
		func(h *holder) bool { return skeleton(h.keys[0]) == skeleton(wanted.name) },
	} {
		found := list.Filter(n.holders, func(h *holder) bool {
			return (wanted.kind == "" || h.Kind == wanted.kind) && matches(h)
		})
		// Namesakes are told apart by namespace only where the page states the kind, as a generated one does.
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

// relatives are the holders whose names have all the words of name.
func (n *namer) relatives(name string) []*holder {
	words := keywords(name)
	return list.Filter(n.holders, func(h *holder) bool {
		own := keywords(h.Name)
		isMissing := func(word string) bool { return !slices.Contains(own, word) }
		return len(words) > 0 && !slices.ContainsFunc(words, isMissing)
	})
}

func keywords(text string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(skeleton(text)), isSeparator)
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(fillers, word) })
}

func kindOf(text string) string {
	for _, kind := range kinds {
		if strings.EqualFold(kind, strings.ReplaceAll(text, " ", "")) {
			return kind
		}
	}
	return ""
}
