package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/permission"
)

// maxListed is how many implied findings, duplicates or gaps of one kind are named. Permissions are always listed in
// full.
const maxListed = 5

// Outline is a diff in words. The terminal, Markdown, the pages, the site and the digest only lay it out.
// Nothing in it is escaped.
type Outline struct {
	Findings, Subjects, Roles, Bindings, Doubts, Gaps []Entry
}

// Entry is one finding, subject, role, binding, doubt or kind of gap.
type Entry struct {
	Head  Line
	Lines []Line
	// RoleID is set for a role that the later release has.
	RoleID string
}

// Line is shown as Label, Code, Text. Without a label it is shown as Text, Code. Any part may be empty.
type Line struct {
	// Change is Added, Removed, Renamed or empty.
	Change string
	// Label is emphasized.
	Label, Code, Text string
	At                Place
	Notes             []string
	// Uncertain is why something unread could explain the change.
	Uncertain string
	// Caption is shown once, above consecutive lines that share it.
	Caption string
	// Remark marks a change that neither adds nor removes a permission.
	Remark bool
	// Sentence states the change in full, for output without headings.
	Sentence Sentence
}

// Sentence is a change that can be read alone.
type Sentence struct {
	Text string
	At   Place
}

// Outline puts the diff into words.
func (d *Diff) Outline() Outline {
	return Outline{
		Findings: d.findingEntries(),
		Subjects: list.Map(d.Subjects, subjectEntry),
		Roles:    list.Map(d.Roles, roleEntry),
		Bindings: list.Map(d.Bindings, bindingEntry),
		Doubts:   list.Map(d.Doubts, d.doubtEntry),
		Gaps:     list.Map(list.GroupBy(d.Gaps, func(g Gap) string { return g.Reason }), gapEntry),
	}
}

// findingEntries explains each rule once.
func (d *Diff) findingEntries() []Entry {
	explained := map[string]bool{}
	workloads := map[Account][]string{}
	for _, s := range d.Subjects {
		workloads[s.Account] = s.Workloads
	}
	return list.Map(d.Findings, func(f Finding) Entry {
		e := Entry{Head: Line{Label: f.Severity, Code: f.Rule, Text: f.Message}}
		addLine := func(label, text string) {
			if text != "" {
				e.Lines = append(e.Lines, Line{Label: label, Text: text})
			}
		}
		if f.Role != "" {
			e.Lines = append(e.Lines, Line{Label: "Role:", Code: f.Role, At: f.Place})
		} else if f.Path != "" {
			e.Lines = append(e.Lines, Line{Label: "At:", At: f.Place})
		}
		addLine("Used by:", strings.Join(workloads[f.Account], ", "))
		addLine("Implies:", ledger.SomeOf(ImpliedRules(f), maxListed))
		if f.Accepted {
			e.Head.Label += " (accepted)"
			addLine("Accepted:", f.Reason)
		} else if !explained[f.Rule] {
			explained[f.Rule] = true
			if f.CIS != "" {
				f.Why += " (CIS " + f.CIS + ")"
			}
			addLine("Why:", f.Why)
			addLine("To do:", f.Advice)
		}
		return e
	})
}

// subjectEntry puts resources with the same verbs on one line, since the roles' entries have the detail.
func subjectEntry(s Subject) Entry {
	e := Entry{Head: Line{Label: s.Kind, Code: s.qualifiedName()}}
	if len(s.Workloads) > 0 {
		e.Head.Text = "used by " + strings.Join(s.Workloads, ", ")
	}
	type route struct{ namespace, role string }
	type verbs struct{ change, verbs, source, uncertain string }
	verbsOf := func(a Access) verbs { return verbs{a.Change, strings.Join(a.Verbs, ","), a.Source, a.Uncertain} }
	for _, through := range list.GroupBy(s.Access, func(a Access) route { return route{a.InNamespace, a.Role} }) {
		for _, same := range list.GroupBy(through, verbsOf) {
			first := same[0]
			scope := ledger.Scope(first.InNamespace)
			l := grantLine(s.Kind+" "+s.Name, " "+scope, list.Map(same, func(a Access) Grant { return a.Grant })...)
			l.At = Place{}
			l.Caption = scope + ", through " + first.Role
			e.Lines = append(e.Lines, l)
		}
	}
	return e
}

func roleEntry(r Role) Entry {
	e := Entry{Head: Line{Label: r.Kind, Code: r.Name, Text: r.summary(), Uncertain: r.Uncertain}}
	if r.After != nil {
		e.RoleID = r.ID
	}
	if r.Change != Changed {
		was := r.Change
		if r.Change == Renamed {
			was = r.OldKind + " " + r.OldName
		}
		e.Head.Change = r.Change
		e.Head.At = r.Place
		e.Head.Sentence = Sentence{r.Kind + " " + r.Name + " was " + was, r.Place}
	}
	for _, g := range r.Grants {
		l := grantLine(r.Name, "", g)
		if g.Change == Removed && r.After != nil && strings.Contains(l.Text+l.Code, permission.All) {
			l.Notes = append(l.Notes, "except what the role still names")
		}
		e.Lines = append(e.Lines, l)
	}
	for _, a := range r.Aggregations {
		e.Lines = append(e.Lines, Line{Change: a.Change, Text: "aggregated into", Code: a.Into, At: a.Place,
			Uncertain: a.Uncertain, Sentence: sentence(a.Into, a.Change, "the aggregated rules of "+r.Name, a.Place)})
	}
	for _, same := range list.GroupBy(r.Duplicates, func(d Duplicate) string { return d.Change + d.Reason }) {
		resources := list.Distinct(same, func(d Duplicate) string { return permission.Spell(d.APIGroup, d.Resource) })
		e.Lines = append(e.Lines, Line{Change: same[0].Change, Text: "duplicates (" + same[0].Reason + ")",
			Code: ledger.SomeOf(resources, maxListed), At: same[0].Place, Remark: true})
	}
	return e
}

// grantLine takes grants that differ only in their targets and places. where follows the targets in the sentence.
func grantLine(holder, where string, grants ...Grant) Line {
	g, verbs := grants[0], strings.Join(grants[0].Verbs, ", ")
	what := verbs + " on " + strings.Join(list.Distinct(grants, Grant.targetInWords), ", ") + where
	l := Line{Change: g.Change, Text: verbs, Code: strings.Join(list.Distinct(grants, Grant.Target), ", "),
		At: g.Place, Uncertain: g.Uncertain, Sentence: sentence(holder, g.Change, what, g.Place)}
	if g.Source != "" {
		l.Notes = []string{"in " + g.Source}
		l.Sentence.Text += " in " + g.Source
	}
	return l
}

func bindingEntry(b Binding) Entry {
	role := b.RoleKind + " " + b.Role
	scope := ledger.Scope(b.InNamespace)
	return Entry{Head: Line{Change: b.Change, Label: b.Kind, Code: b.Name, At: b.Place, Uncertain: b.Uncertain,
		Text:     cmp.Or(b.String(), "nobody") + " to " + role + ", " + scope,
		Sentence: sentence(b.Account.Kind+" "+b.Account.Name, b.Change, role+" "+scope, b.Place)}}
}

func sentence(holder, change, what string, at Place) Sentence {
	if change == Removed {
		return Sentence{holder + " loses " + what, at}
	}
	return Sentence{holder + " gains " + what, at}
}

func (d *Diff) doubtEntry(doubt Doubt) Entry {
	return Entry{
		Head:  Line{Label: d.doubtNumber(doubt.Because), Text: doubt.Because},
		Lines: []Line{{Label: "Affects:", Text: strings.Join(doubt.Roles, ", ")}},
	}
}

func (d *Diff) doubtNumber(because string) string {
	return fmt.Sprintf("[%d]", 1+slices.IndexFunc(d.Doubts, func(doubt Doubt) bool { return doubt.Because == because }))
}

// gapEntry takes gaps that have the same reason.
func gapEntry(gaps []Gap) Entry {
	e := Entry{Head: Line{Label: gaps[0].Channel + ":", Text: gaps[0].Reason}}
	for i, g := range gaps {
		if i == maxListed && len(gaps) > maxListed+1 {
			e.Lines = append(e.Lines, Line{Text: fmt.Sprintf("and %d more", len(gaps)-maxListed)})
			break
		}
		e.Lines = append(e.Lines, Line{At: g.Place})
	}
	return e
}
