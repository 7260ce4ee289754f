package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
)

// listed is how many implied findings, duplicates or gaps of one kind are named. Permissions are never cut short.
const listed = 5

// section, entry and line are the review in words, for the terminal and Markdown to lay out. Nothing in them is escaped.
type section struct {
	title   string
	entries []entry
}

type entry struct {
	head  line
	lines []line
}

// line has a change and code for something that came or went, and otherwise only text.
type line struct {
	change string
	label  string // stands out
	code   string
	text   string
	at     Place
	notes  []string
}

func (d *Diff) outline() []section {
	return slices.DeleteFunc([]section{
		{"New findings", d.findingEntries()},
		{"By subject", each(d.Subjects, d.subjectEntry)},
		{"By role", each(d.Roles, d.roleEntry)},
		{"Bindings", each(d.Bindings, d.bindingEntry)},
		{"Uncertain", each(d.Doubts, d.doubtEntry)},
		{"New gaps", each(groups(d.Gaps, func(g Gap) string { return g.Reason }), gapEntry)},
	}, func(s section) bool { return len(s.entries) == 0 })
}

// findingEntries explains each rule once.
func (d *Diff) findingEntries() []entry {
	explained := map[string]bool{}
	return each(d.Findings, func(f Finding) entry {
		e := entry{head: line{label: f.Severity, code: f.Rule, text: f.Message}}
		say := func(label, text string) {
			if text != "" {
				e.lines = append(e.lines, line{label: label, text: text})
			}
		}
		if f.Role != "" {
			e.lines = append(e.lines, line{label: "Role:", code: f.Role, at: f.Place})
		} else if f.Path != "" {
			e.lines = append(e.lines, line{label: "At:", at: f.Place})
		}
		if i := slices.IndexFunc(d.Subjects, func(s Subject) bool { return s.Account == f.Account }); i >= 0 {
			say("Used by:", strings.Join(d.Subjects[i].Workloads, ", "))
		}
		say("Implies:", someOf(each(f.Implied, func(f Finding) string { return f.Rule })))
		if f.Accepted {
			e.head.label += " (accepted)"
			say("Accepted:", f.Reason)
		} else if !explained[f.Rule] {
			explained[f.Rule] = true
			if f.CIS != "" {
				f.Why += " (CIS " + f.CIS + ")"
			}
			say("Why:", f.Why)
			say("To do:", f.Advice)
		}
		return e
	})
}

func someOf(names []string) string { return ledger.SomeOf(slices.Compact(names), listed) }

// subjectEntry puts resources with the same verbs on one line, since the roles' section has the detail.
func (d *Diff) subjectEntry(s Subject) entry {
	e := entry{head: line{label: s.Kind, code: s.qualifiedName()}}
	if len(s.Workloads) > 0 {
		e.head.text = "used by " + strings.Join(s.Workloads, ", ")
	}
	type route struct{ scope, role string }
	type bundle struct{ change, verbs, uncertain string }
	for _, through := range groups(s.Access, func(a Access) route { return route{a.InNamespace, a.Role} }) {
		e.lines = append(e.lines, line{text: ledger.Scope(through[0].InNamespace) + ", through " + through[0].Role + ":"})
		for _, same := range groups(through, func(a Access) bundle { return bundle{a.Change, strings.Join(a.Verbs, ","), a.Uncertain} }) {
			g := same[0].Grant
			l := d.grantLine(Grant{Change: g.Change, Verbs: g.Verbs, Uncertain: g.Uncertain})
			l.code = strings.Join(slices.Compact(each(same, func(a Access) string { return a.Target() })), ", ")
			e.lines = append(e.lines, l)
		}
	}
	return e
}

func (d *Diff) roleEntry(r Role) entry {
	e := entry{head: line{label: r.Kind, code: r.Name, text: r.summary(), notes: d.doubtNote(r.Uncertain)}}
	if r.Change != Changed {
		e.head.change, e.head.at = r.Change, r.Place
	}
	for _, g := range r.Grants {
		l := d.grantLine(g)
		if g.Change == Removed && r.After != nil && strings.Contains(l.text+l.code, "*") {
			l.notes = append(l.notes, "except what the role still names")
		}
		e.lines = append(e.lines, l)
	}
	for _, a := range r.Aggregations {
		e.lines = append(e.lines, line{change: a.Change, text: "aggregated into", code: a.Into, at: a.Place, notes: d.doubtNote(a.Uncertain)})
	}
	for _, same := range groups(r.Duplicates, func(dup Duplicate) string { return dup.Change + dup.Reason }) {
		e.lines = append(e.lines, line{change: same[0].Change, text: "duplicates (" + same[0].Reason + ")", at: same[0].Place,
			code: someOf(each(same, func(dup Duplicate) string { return ledger.Resource(dup.APIGroup, dup.Resource) }))})
	}
	return e
}

func (d *Diff) grantLine(g Grant) line {
	l := line{change: g.Change, text: strings.Join(g.Verbs, ", "), code: g.Target(), at: g.Place, notes: d.doubtNote(g.Uncertain)}
	if g.Source != "" {
		l.notes = append(l.notes, "in "+g.Source)
	}
	return l
}

func (d *Diff) bindingEntry(b Binding) entry {
	text := fmt.Sprintf("%s to %s %s, %s", cmp.Or(b.String(), "nobody"), b.RoleKind, b.Role, ledger.Scope(b.InNamespace))
	return entry{head: line{change: b.Change, label: b.Kind, code: b.Name, text: text, at: b.Place, notes: d.doubtNote(b.Uncertain)}}
}

func (d *Diff) doubtEntry(doubt Doubt) entry {
	return entry{line{label: d.doubtNumber(doubt.Because), text: doubt.Because}, []line{{label: "Affects:", text: strings.Join(doubt.Roles, ", ")}}}
}

// gapEntry takes gaps that have one reason.
func gapEntry(gaps []Gap) entry {
	e := entry{head: line{label: gaps[0].Channel + ":", text: gaps[0].Reason}}
	for i, g := range gaps {
		if i == listed && len(gaps) > listed+1 {
			e.lines = append(e.lines, line{text: fmt.Sprintf("and %d more", len(gaps)-listed)})
			break
		}
		e.lines = append(e.lines, line{at: g.Place})
	}
	return e
}

func (d *Diff) doubtNote(because string) []string {
	if because == "" {
		return nil
	}
	return []string{"uncertain " + d.doubtNumber(because)}
}

func (d *Diff) doubtNumber(because string) string {
	return fmt.Sprintf("[%d]", 1+slices.IndexFunc(d.Doubts, func(doubt Doubt) bool { return doubt.Because == because }))
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// groups keeps the order in which keys first appear.
func groups[T any, Key comparable](items []T, key func(T) Key) (grouped [][]T) {
	index := map[Key]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k], grouped = len(grouped), append(grouped, nil)
		}
		grouped[index[k]] = append(grouped[index[k]], item)
	}
	return grouped
}
