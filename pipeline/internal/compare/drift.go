package compare

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/drift"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// addNewDrift makes a drift finding new, and has it name the new part, when two sources that already disagreed come to
// disagree on something else.
func (s *side) addNewDrift(result *Result) {
	known := groupBy(result.NewFindings, func(n NewFinding) int { return n.Number })
	for number, f := range s.Findings {
		if f.Rule != "drift" || known[number] != nil {
			continue
		}
		d, found := s.newPartOf(f, result.NewDrift)
		if !found {
			continue
		}
		told := NewFinding{Number: number, Installs: access.Names(s.installsApart(f, d)), Instance: *f.Instance}
		told.Message, told.At, told.Doubt = finding.DriftMessage(f.InstalledRole, d), d.Set.Grants()[0].At, d.Set.Doubt()
		result.NewFindings = append(result.NewFindings, told)
	}
}

// installsApart returns the installs of the two sources, without the overlays that merely build one of them.
func (s *side) installsApart(f finding.Finding, d drift.Drift) []*access.Install {
	var installs []*access.Install
	for _, source := range []*rbac.Source{d.Present.Source, d.Absent.Source} {
		if !source.Built {
			installs = append(installs, s.Access.InstallsOf(source)...)
		}
	}
	if len(installs) == 0 {
		return f.Installs
	}
	return access.InOrder(installs)
}

func (s *side) newPartOf(f finding.Finding, all []NewDrift) (drift.Drift, bool) {
	for _, d := range s.Drift {
		counted := d.Present.Owner.Counted()
		if d.Present.Owner != f.Owner || finding.DriftDetail(d) != f.Detail ||
			d.Present != counted && d.Absent != counted {
			continue
		}
		i := s.indexOfDrift(all, d)
		if i < 0 {
			continue
		}
		d.Set = d.Set.Common(all[i].Set)
		if d.Set.Len() > 0 {
			return d, true
		}
	}
	return drift.Drift{}, false
}

func (s *side) newDrift() []NewDrift {
	var all []NewDrift
	for _, d := range s.Drift {
		n := NewDrift{s.idOf(d.Present.Owner), d.Present.Source.Channel, d.Absent.Source.Channel, d.Set}
		for _, was := range s.other.Drift {
			if was.Present.Owner == s.matchedRoles[d.Present.Owner] && n.hasChannelsOf(was) {
				n.Set = n.Set.Without(was.Set)
			}
		}
		switch i := s.indexOfDrift(all, d); {
		case i >= 0:
			all[i].Set = rbac.Union(all[i].Set, n.Set)
		case n.Set.Len() > 0:
			all = append(all, n)
		}
	}
	return all
}

// indexOfDrift finds the new drift of the same role between the same channels, or returns -1.
func (s *side) indexOfDrift(all []NewDrift, d drift.Drift) int {
	id := s.idOf(d.Present.Owner)
	return slices.IndexFunc(all, func(n NewDrift) bool { return n.RoleID == id && n.hasChannelsOf(d) })
}

func (n NewDrift) hasChannelsOf(d drift.Drift) bool {
	return n.Present == d.Present.Source.Channel && n.Absent == d.Absent.Source.Channel
}
