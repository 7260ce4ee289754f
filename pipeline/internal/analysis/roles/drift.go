package roles

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Drift is what one declaration of a role has and another lacks.
type Drift struct {
	Present, Absent *Declaration
	Set             *rbac.Set
}

// Drift compares the role's declarations both ways. Overlays and Helm profiles differ from one another on purpose,
// so within a channel only plain files are held against the counted one.
func (r *Role) Drift() []Drift {
	var distinct []*Declaration
	for _, d := range r.Declarations {
		isCopy := slices.ContainsFunc(distinct, func(other *Declaration) bool {
			builtFromIt := d.Source.Channel.Overlay && other.Source.Channel.Verbatim
			return (other.Source.Channel == d.Source.Channel || builtFromIt) && other.Set.Equal(d.Set)
		})
		if !isCopy && d.Source.Profile == "" {
			distinct = append(distinct, d)
		}
	}
	var drift []Drift
	for _, present := range distinct {
		for _, absent := range distinct {
			worthComparing := present.Source.Channel != absent.Source.Channel ||
				present.Source.Channel.Verbatim && (present == r.Counted() || absent == r.Counted())
			if !worthComparing || absent.Partial {
				continue
			}
			if set := present.beyond(absent); set.Len() > 0 {
				drift = append(drift, Drift{present, absent, set})
			}
		}
	}
	return drift
}

// beyond overlooks the prefix that an overlay or a chart also puts on the names of the objects that a rule refers to.
func (d *Declaration) beyond(other *Declaration) *rbac.Set {
	set := d.Set.Beyond(other.Set)
	if d.Name == other.Name && d.Source.Prefix+other.Source.Prefix == "" {
		return set
	}
	return set.Filter(func(p rbac.Permission) bool {
		return !p.Named || !other.Set.CoversByName(p, rbac.SameUpToPrefix)
	})
}
