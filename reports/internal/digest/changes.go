package digest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
)

// changes lists what an event's diff holds, with the losses last.
func (e *Event) changes() []line {
	var gains, losses []line
	add := func(change string, place diff.Place, uncertain, format string, args ...any) {
		l := line{text: fmt.Sprintf(format, args...), location: e.at(place, change == diff.Removed)}
		if uncertain != "" {
			l.text += ", uncertain: " + uncertain
		}
		if change == diff.Removed {
			losses = append(losses, l)
		} else {
			gains = append(gains, l)
		}
	}
	for _, role := range e.Diff.Roles {
		switch role.Change {
		case diff.Renamed:
			add(role.Change, role.Place, role.Uncertain, "%s %s was %s %s", role.Kind, role.Name, role.OldKind, role.OldName)
		case diff.Added, diff.Removed:
			add(role.Change, role.Place, role.Uncertain, "%s %s was %s", role.Kind, role.Name, role.Change)
		}
		for _, a := range role.Aggregations {
			add(a.Change, a.Place, a.Uncertain, "%s %s the aggregated rules of %s", a.Into, gainsOrLoses(a.Change), role.Name)
		}
		for _, g := range role.Grants {
			add(g.Change, g.Place, g.Uncertain, "%s %s", role.Name, grantText(g))
		}
	}
	for _, b := range e.Diff.Bindings {
		add(b.Change, b.Place, b.Uncertain, "%s %s %s %s %s %s", b.Account.Kind, b.Account.Name, gainsOrLoses(b.Change), b.RoleKind, b.Role, scope(b.InNamespace))
	}
	// Access otherwise only repeats the lines above.
	if len(gains)+len(losses) == 0 {
		for _, subject := range e.Diff.Subjects {
			for _, a := range subject.Access {
				add(a.Change, a.Place, a.Uncertain, "%s %s %s %s", subject.Kind, subject.Name, grantText(a.Grant), scope(a.InNamespace))
			}
		}
	}
	return append(gains, losses...)
}

func grantText(g diff.Grant) string {
	text := gainsOrLoses(g.Change) + " " + strings.Join(g.Verbs, ", ") + " on " + cmp.Or(g.URL, ledger.Resource(g.APIGroup, g.Resource))
	if g.ResourceName != "" {
		text += " named " + g.ResourceName
	}
	if g.Source != "" {
		text += " in " + g.Source
	}
	return text
}

func gainsOrLoses(change string) string {
	if change == diff.Removed {
		return "loses"
	}
	return "gains"
}

func scope(namespace string) string {
	if namespace == "" {
		return "cluster-wide"
	}
	return "in " + namespace
}
