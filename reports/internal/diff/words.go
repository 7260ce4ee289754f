package diff

import (
	"fmt"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/permission"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// Title names the two sides, as in "app v1.0.0 → v1.1.0".
func (d *Diff) Title() string {
	switch {
	case d.From == nil || d.Review:
		return d.To.Component + " " + d.To.Tag
	case d.From.Component == d.To.Component:
		return fmt.Sprintf("%s %s → %s", d.To.Component, d.From.Tag, d.To.Tag)
	}
	return fmt.Sprintf("%s %s → %s %s", d.From.Component, d.From.Tag, d.To.Component, d.To.Tag)
}

// Summary says in a line how much changed.
func (d *Diff) Summary() string {
	if d.Review {
		return d.reviewSummary()
	}
	var parts []string
	count := func(n int, noun, rest string) {
		if n > 0 {
			parts = append(parts, plural.Count(n, noun)+rest)
		}
	}
	added, removed := d.Permissions()
	count(len(d.Members), "member", " moved")
	switch {
	case d.From == nil:
		parts = append(parts, fmt.Sprintf("a baseline with %s and %s; there is no earlier release to compare it with",
			plural.Count(d.To.Roles, "role"), plural.Count(d.To.Permissions, "permission")))
	case d.Empty():
		parts = append(parts, "no change")
		if len(d.Members)+len(d.Installs)+len(d.Reclassified) > 0 {
			parts[len(parts)-1] += " in permissions"
		}
	case d.onlyNarrows():
		parts = append(parts, "access narrowed for "+plural.Count(len(d.Subjects), "subject")+", and nobody gains any")
		count(len(d.changedRoles()), "role", " changed")
		count(len(d.Bindings), "binding change", "")
		count(len(d.Gaps), "new gap", "")
	default:
		if paths := CountPaths(d.Paths); paths != "" {
			parts = append(parts, paths)
		}
		count(len(d.Findings), "new finding", d.acceptedNote())
		count(added, "permission", " added")
		count(removed, "permission", " removed")
		count(len(d.changedRoles()), "role", " changed")
		count(len(d.Subjects), "subject", " affected")
		count(len(d.Bindings), "binding change", "")
		count(len(d.Options), "option", " with new permissions")
		count(len(d.Gaps), "new gap", "")
	}
	for _, same := range list.GroupBy(d.Installs, func(c InstallChange) string { return c.Change }) {
		count(len(same), "install", " "+same[0].Change)
	}
	count(len(d.Reclassified), "file", " reclassified")
	if len(d.Gaps) == 0 {
		return strings.Join(parts, ", ") + ledger.GapNote(d.To.Gaps)
	}
	return strings.Join(parts, ", ")
}

// String spells an account as "ServiceAccount namespace/name". It is empty where nothing is bound.
func (a Account) String() string {
	return strings.TrimSpace(a.Kind + " " + ledger.Qualified(a.Namespace, a.Name))
}

// Target spells what a grant is about, as in "deployments.apps", "secrets[tls]" or "/metrics".
func (g Grant) Target() string {
	switch {
	case g.URL == permission.All:
		return "all URLs"
	case g.URL != "":
		return g.URL
	case g.ResourceName != "":
		return permission.Spell(g.APIGroup, g.Resource) + "[" + g.ResourceName + "]"
	}
	return permission.Spell(g.APIGroup, g.Resource)
}

// targetInWords is Target for a sentence, which has no legend for the brackets.
func (g Grant) targetInWords() string {
	if g.ResourceName == "" {
		return g.Target()
	}
	return permission.Resource{Group: g.APIGroup, Resource: g.Resource}.Named(g.ResourceName)
}

// details gives a role's earlier name, and its size if that is new or changed.
func (r Role) details() string {
	var parts []string
	if r.Change == Renamed {
		parts = append(parts, "was "+r.OldKind+" "+r.OldName)
	}
	switch before, after := r.Before, r.After; {
	case before != nil && after != nil:
		if before.Resources != after.Resources {
			parts = append(parts, fmt.Sprintf("%d → %s", before.Resources, plural.Count(after.Resources, "resource")))
		}
		if before.Width != after.Width {
			parts = append(parts, before.Width+" → "+after.Width)
		}
	case after != nil:
		parts = append(parts, plural.Count(after.Resources, "resource"), after.Width)
	}
	return strings.Join(parts, ", ")
}

func (d *Diff) acceptedNote() string {
	if accepted := len(d.Findings) - len(d.Unaccepted(0)); accepted > 0 {
		return fmt.Sprintf(" (%d accepted)", accepted)
	}
	return ""
}

// summary describes the change to the role as a whole.
func (r Role) summary() string {
	if r.Change == Changed || r.Change == Renamed {
		return r.details()
	}
	return strings.TrimSuffix(r.Change+", "+r.details(), ", ")
}
