package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// changesShown is how many of an event's changes the text lists.
const changesShown = 10

// titleParts are the kinds of event and notice that the title counts, in its order.
var titleParts = []struct{ kind, noun string }{
	{Failing, "failing component"}, {Added, "new release"}, {Moved, "move"}, {Republished, "republished chart"},
	{Deleted, "deleted release"}, {Dropped, "dropped release"}, {Revisited, "revisited release"}, {"gap", "new gap"},
	{Baseline, "baseline"}, {Recovered, "recovered component"},
	{Expired, "expired acceptance"}, {Unused, "unused acceptance"},
}

// section is a heading with its lines. The text is not escaped yet.
type section struct {
	heading string
	lines   []line
}

type line struct {
	component, tag, severity string
	text                     string
	location
	// A nested line belongs to the last line above it that is not nested.
	nested bool
	// gain marks a change that adds something.
	gain bool
}

type location struct {
	diff.Place
	revision, link string
}

func (d *Digest) title(components int) string {
	counts := map[string]int{"gap": d.Gaps()}
	for _, e := range d.Events {
		counts[e.Event]++
	}
	for _, n := range d.Notices {
		counts[n.Kind]++
	}
	var parts []string
	if open := d.Unaccepted(0); open > 0 {
		parts = append(parts, fmt.Sprintf("%s (worst: %s)", plural.Count(open, "new finding"), d.Findings[0].Severity))
	}
	paths := list.Map(d.Events, func(e Event) []diff.Path { return e.paths })
	if count := diff.CountPaths(paths...); count != "" {
		parts = append(parts, count)
	}
	for _, part := range titleParts {
		if n := counts[part.kind]; n > 0 {
			parts = append(parts, plural.Count(n, part.noun))
		}
	}
	title := "rbacledger: " + cmp.Or(strings.Join(parts, ", "), "nothing new in "+plural.Count(components, "component"))
	if len(d.StillFailing) > 0 {
		title += "; still failing: " + strings.Join(d.StillFailing, ", ")
	}
	return title
}

func (d *Digest) sections() []section {
	var paths, findings, components, moves, releases, revisits, gaps, baselines, acceptances []line
	for _, f := range list.MoveLast(d.Findings, func(f Finding) bool { return f.Unreferenced }) {
		findings = append(findings, f.line(f.Component+" "+f.Tag+": "))
	}
	for _, e := range d.Events {
		paths = append(paths, e.pathLines()...)
		switch e.Event {
		case Baseline:
			baselines = append(baselines, e.lines()...)
		case Added:
			releases = append(releases, e.lines()...)
		case Revisited:
			revisits = append(revisits, e.lines()...)
		default:
			moves = append(moves, e.lines()...)
		}
		if e.Diff != nil {
			for _, gap := range e.Diff.Gaps {
				gaps = append(gaps, line{component: e.Component, tag: e.Tag,
					text: e.Component + " " + e.Tag + ": " + gap.Reason, location: e.locationOf(gap.Place, false)})
			}
		}
	}
	for _, n := range d.Notices {
		l := line{component: n.Component, text: n.text()}
		if n.Detail == "" {
			components = append(components, l)
		} else {
			acceptances = append(acceptances, l)
		}
	}
	return slices.DeleteFunc([]section{
		{"New paths", paths}, {"New findings", findings}, {"Components", components}, {"Moved and deleted", moves},
		{"New releases", releases}, {"Revisited", revisits}, {"New gaps", gaps}, {"Baselines", baselines},
		{"Acceptances", acceptances},
	}, func(s section) bool { return len(s.lines) == 0 })
}

func (f Finding) line(prefix string) line {
	text := fmt.Sprintf("%s: %s%s [%s]", f.Severity, prefix, f.Message, f.Rule)
	if len(f.Implied) > 0 {
		text += fmt.Sprintf(", which implies %d more", len(f.Implied))
	}
	if f.InWords != "" {
		text += ", in " + f.InWords
	}
	text += uncertainNote(f.Uncertain)
	if f.Accepted {
		text = "accepted, " + text
	}
	at := location{f.Place, f.Revision, f.Link}
	return line{component: f.Component, tag: f.Tag, severity: f.Severity, text: text, location: at}
}

func uncertainNote(because string) string {
	if because == "" {
		return ""
	}
	return ", uncertain: " + because
}

func (n Notice) text() string {
	acceptance := "the acceptance of " + n.Detail
	if n.Component != "" {
		acceptance = n.Component + ": " + acceptance
	}
	switch n.Kind {
	case Failing:
		return n.Component + " is failing: " + strings.ReplaceAll(n.Message, "\n", "; ")
	case Recovered:
		return n.Component + " has recovered"
	case Expired:
		return acceptance + " has expired, so its findings count again (" + n.Message + ")"
	}
	return acceptance + " matches no finding of a latest release (" + n.Message + ")"
}

func (e *Event) lines() []line {
	text := e.Component + " " + e.Tag
	before, after := ledger.ShortSHA(e.OldRevision), ledger.ShortSHA(e.Revision)
	switch {
	case e.Event == Deleted:
		text += " was deleted; it was " + before
	case e.Event == Dropped:
		text += " no longer counts as a release"
	case e.Event == Moved:
		text += " moved from " + before + " to " + after
	case e.Event == Republished:
		text += " was republished, from " + before + " to " + after
	case e.Diff != nil && e.Diff.To.Commit != "" && e.Note == "":
		text += " at " + ledger.ShortSHA(e.Diff.To.Commit) // a packaged chart's revision is not its commit
	case after != "":
		text += " at " + after
	}
	var details []line
	switch {
	case e.Summary != nil:
		text += ": " + e.summaryText()
		for _, f := range e.Summary.Worst {
			details = append(details, f.line(""))
		}
	case e.Diff != nil && e.Event == Revisited:
		text += " holds more than was told"
		if e.Diff.From.Tag != e.Tag {
			text += " of " + e.Diff.From.Tag
		}
		details = slices.Clone(e.gains)
	case e.Diff != nil:
		text += ": " + e.changeText()
		details = e.changes()
	}
	if more := len(details) - changesShown; more > 1 {
		details = append(details[:changesShown], line{text: fmt.Sprintf("and %d more: %s", more, e.diffCommand())})
	}
	if e.Note != "" {
		text += " (" + e.Note + ")"
	}
	if e.Warning != "" {
		details = append(details, line{text: "warning: " + e.Warning})
	}
	for _, widened := range e.Widened {
		details = append(details, line{text: "warning: " + widened})
	}
	for i := range details {
		details[i].component, details[i].tag = e.Component, e.Tag
		details[i].nested = true
	}
	return append([]line{{component: e.Component, tag: e.Tag, text: text}}, details...)
}

func (e *Event) summaryText() string {
	var found []string
	for _, severity := range slices.Backward(diff.Severities) {
		if n := e.Summary.Severities[severity]; n > 0 {
			found = append(found, fmt.Sprintf("%d %s", n, severity))
		}
	}
	to := e.Diff.To
	history := plural.Count(e.Summary.Releases, "release") + " read"
	if e.older {
		history = "older than all that was told"
	} else if e.Event == Added {
		history = "no earlier release to compare it with"
	}
	return fmt.Sprintf("findings: %s; %s (%d wide), %s, %s; %s", cmp.Or(strings.Join(found, ", "), "none"),
		plural.Count(to.Roles, "role"), to.WideRoles, plural.Count(to.Permissions, "permission"),
		plural.Count(to.Gaps, "gap"), history)
}

func (e *Event) changeText() string {
	text := "no change in RBAC"
	if added, removed := e.Diff.Permissions(); added+removed > 0 {
		text = fmt.Sprintf("%s added and %d removed", plural.Count(added, "permission"), removed)
	} else if !e.Diff.Empty() {
		text = "no permission added to a role or removed"
	}
	if e.Event == Added {
		text += " since " + e.Diff.From.Tag
	}
	return text
}

func (e *Event) diffCommand() string {
	switch e.Event {
	case Added:
		return fmt.Sprintf("rbacledger diff %s %s %s", e.Component, cmp.Or(e.from, e.Diff.From.Tag), e.Tag)
	case Revisited:
		// What was told is not kept beyond this digest.
		return fmt.Sprintf("rbacledger report findings --component %s --tag %s", e.Component, e.Tag)
	}
	return fmt.Sprintf("rbacledger diff %s %s~%s %[2]s~%[4]s",
		e.Component, e.Tag, ledger.ShortSHA(e.OldRevision), ledger.ShortSHA(e.Revision))
}
