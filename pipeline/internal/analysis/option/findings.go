package option

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

const forcedDoubt = "no values were found that meet its condition"

// needWholeRelease are the rules that look at accounts, code or other installs, which a variant does not have.
var needWholeRelease = []string{"dangling-subject", "likely-missing", "cannot-grant"}

// rate returns the findings that follow from a variant's own grants, one level lower than if the setting were on.
func (v *variant) rate(book *risk.Book, own []Grant, known instancesByRule) []finding.Finding {
	if !slices.ContainsFunc(own, func(g Grant) bool { return !g.Narrows }) {
		return nil
	}
	install := own[0].Install
	var findings []finding.Finding
	for _, f := range finding.Find(book, v.surface, v.access, nil) {
		if slices.Contains(needWholeRelease, f.Rule) {
			continue
		}
		for _, found := range f.Instances {
			isOwn := slices.Contains(found.Installs, v.install) && followsFrom(found, own)
			if !isOwn || isKnown(found, known) {
				continue
			}
			found.Setting, found.Severity = v.option.String(), found.Severity.Lower()
			found.Message += ", with " + found.Setting
			found.Detail = strings.TrimSpace(found.Detail + " " + found.Setting)
			found.Install, found.Installs = install, []*access.Install{install}
			found.Subject = install.Merged(found.InstalledSubject)
			found.Role, found.Owner = roleIn(install, found)
			if v.option.Forced {
				found.Doubt = cmp.Or(found.Doubt, forcedDoubt)
			}
			findings = append(findings, finding.Finding{Instance: found, Instances: []*finding.Instance{found}})
		}
	}
	return findings
}

// Supports reports whether a finding follows from some of the grant's permissions, given as part.
func (g Grant) Supports(found *finding.Instance, part *rbac.Set) bool {
	if g.Narrows || g.Subject != found.InstalledSubject {
		return false
	}
	if len(found.Evidence) == 0 {
		// It is about a binding or a role, and so follows from the option only if that does.
		if found.Binding != nil {
			return g.Binding == found.Binding.Ref && slices.ContainsFunc(g.Option.Bindings, func(b rbac.Binding) bool {
				return b.Name == g.Binding.Name
			})
		}
		return g.Role == found.InstalledRole
	}
	return slices.ContainsFunc(found.Evidence, func(e finding.Evidence) bool {
		same := e.Binding == nil && g.Role == found.InstalledRole ||
			e.Binding != nil && e.Binding.Namespace == g.Namespace
		return same && e.Grants.Shared(part) > 0
	})
}

func followsFrom(found *finding.Instance, grants []Grant) bool {
	return slices.ContainsFunc(grants, func(g Grant) bool { return g.Supports(found, g.Set) })
}

// instancesByRule has the findings of one install's defaults.
type instancesByRule map[string][]*finding.Instance

func instancesIn(install *access.Install, findings []finding.Finding) instancesByRule {
	all := instancesByRule{}
	for i := range findings {
		for _, found := range findings[i].Instances {
			if slices.Contains(found.Installs, install) {
				all[found.Rule] = append(all[found.Rule], found)
			}
		}
	}
	return all
}

// isKnown reports whether the defaults have the finding already: as severe, as wide, and on the same resources.
func isKnown(found *finding.Instance, known instancesByRule) bool {
	held := len(found.Evidence) > 0 && found.Binding != nil
	return slices.ContainsFunc(known[found.Rule], func(other *finding.Instance) bool {
		return other.InstalledSubject == found.InstalledSubject && other.Severity.Rank() >= found.Severity.Rank() &&
			(held || other.InstalledRole == found.InstalledRole) && reachesAll(other, found)
	})
}

// reachesAll takes one more verb on a resource for the same finding.
func reachesAll(known, found *finding.Instance) bool {
	for _, e := range found.Evidence {
		for _, g := range e.Grants.Grants() {
			reaches := func(other finding.Evidence) bool {
				inScope := other.Binding == nil || e.Binding == nil || other.Binding.Namespace == "" ||
					other.Binding.Namespace == e.Binding.Namespace
				return inScope && slices.ContainsFunc(other.Grants.Grants(), func(held rbac.Grant) bool {
					return held.Reaches(g.Permission)
				})
			}
			if !slices.ContainsFunc(known.Evidence, reaches) {
				return false
			}
		}
	}
	return true
}

// roleIn returns a finding's role as the release's surface has it. One that only an option states is no part of that.
func roleIn(install *access.Install, found *finding.Instance) (rbac.Ref, *roles.Role) {
	for _, d := range install.Roles {
		if d.Kind == found.InstalledRole.Kind && d.Name == found.InstalledRole.Name {
			return rbac.Ref{Kind: d.Owner.Kind, Name: d.Owner.Name}, d.Owner
		}
	}
	return found.Role, nil
}
