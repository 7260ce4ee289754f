package route

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// unknownNamespace stands for one that only the installer knows.
const unknownNamespace = "{{namespace}}"

// Sentence is text with the places that it rests on. Nothing in it is escaped.
type Sentence []Clause

// Clause is followed by its place, if it has one. Each but the first starts with the space or comma that joins it.
type Clause struct {
	Text string
	At   Place
}

// Sentence says who can do what and where, and what follows. It has no full stop.
func (h Hop) Sentence() Sentence {
	if len(h.Grants) == 0 {
		return Sentence{{"Whoever has a " + h.From + " " + h.Act, h.Place}}
	}
	type source struct {
		Place
		namespace string
	}
	var s Sentence
	lead := h.From + " can "
	for _, same := range list.GroupBy(h.Grants, func(g Grant) source { return source{g.Place, g.InNamespace} }) {
		text := lead + actions(same) + " " + same[0].where()
		if same[0].Path == "" {
			text += " (built in)"
		}
		s, lead = append(s, Clause{text, same[0].Place}), " and "
	}
	outcome := Clause{Text: ", and so " + h.Act}
	if !slices.Contains(s.Places(), h.Place) {
		outcome.At = h.Place
	}
	return append(s, outcome)
}

// actions names a resource once for all its verbs, as in "patch and escalate roles".
func actions(grants []Grant) string {
	target := func(action string) string { return action[strings.Index(action, " ")+1:] }
	return strings.Join(list.Map(list.GroupBy(list.Distinct(grants, Grant.action), target), func(same []string) string {
		verbs := list.Map(same, func(action string) string { return strings.TrimSuffix(action, " "+target(action)) })
		return strings.Join(verbs, " and ") + " " + target(same[0])
	}), " and ")
}

// action completes "can ...".
func (g Grant) action() string {
	switch verb, target, _ := strings.Cut(g.Permission, " "); {
	case verb != "*":
		return g.Permission
	case target == "*.*":
		return "do anything"
	default:
		return "do anything with " + target
	}
}

func (g Grant) where() string {
	switch g.InNamespace {
	case "*":
		return "in every namespace"
	case unknownNamespace:
		return "in the namespace of the install"
	}
	return ledger.Scope(g.InNamespace)
}

// Words returns the sentence without its places.
func (s Sentence) Words() string {
	return strings.Join(list.Map(s, func(c Clause) string { return c.Text }), "")
}

// Places returns those that the sentence names.
func (s Sentence) Places() []Place {
	return list.Filter(list.Map(s, func(c Clause) Place { return c.At }), func(at Place) bool { return at.Path != "" })
}

// String returns the sentence with its places.
func (s Sentence) String() string {
	return s.Format(func(text string) string { return text }, Place.String)
}

// Format passes the text through escape, and puts what place makes of each place in parentheses.
func (s Sentence) Format(escape func(string) string, place func(Place) string) string {
	var out strings.Builder
	for _, c := range s {
		text, isSpaced := strings.CutPrefix(c.Text, " ")
		if isSpaced {
			out.WriteString(" ")
		}
		out.WriteString(escape(text))
		if c.At.Path != "" {
			out.WriteString(" (" + place(c.At) + ")")
		}
	}
	return out.String()
}

func (p Place) String() string { return ledger.Place(p.Path, p.Line) }

// Shown returns the installed name, after its namespace if that is known.
func (s Subject) Shown() string {
	if s.InstalledNamespace == unknownNamespace {
		return s.InstalledSubject
	}
	return ledger.Qualified(s.InstalledNamespace, s.InstalledSubject)
}

// Title is Shown after the kind.
func (s Subject) Title() string { return s.Kind + " " + s.Shown() }

// Outcome names the end and its distance, as in "cluster-admin in 2 hops".
func (p Path) Outcome() string { return outcome(p.Reaches, p.Hops) }

// News is Outcome with what a new path replaces.
func (p Path) News() string {
	if p.PreviousHops == nil {
		return p.Outcome()
	}
	return p.Outcome() + ", down from " + plural.Count(*p.PreviousHops, "hop")
}

func outcome(end string, hops int) string {
	if hops == 0 {
		return end + " outright"
	}
	return end + " in " + plural.Count(hops, "hop")
}
