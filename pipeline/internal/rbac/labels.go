package rbac

import (
	"regexp"
	"strings"
)

// changingValue matches a version or a hash. Such labels would make every release's sources differ.
var changingValue = regexp.MustCompile(`\d\.\d|[0-9a-f]{7}`)

// SortLabels leaves in each role's Labels those that aggregation may select, and the rest in SpareLabels unless they
// change with each release.
func (inv *Inventory) SortLabels() {
	var selectors string
	for _, source := range inv.Sources {
		for _, role := range source.Roles {
			selectors += strings.Join(role.Selectors, "")
		}
	}
	for i := range inv.Sources {
		inv.Sources[i].Roles = edited(inv.Sources[i].Roles, func(role *Role) {
			var selected, spare map[string]string
			for _, labels := range []map[string]string{role.Labels, role.SpareLabels} {
				for key, value := range labels {
					if MayBeSelected(key, selectors) {
						selected = withLabel(selected, key, value)
					} else if !changingValue.MatchString(value) {
						spare = withLabel(spare, key, value)
					}
				}
			}
			role.Labels, role.SpareLabels = selected, spare
		})
	}
}

// MayBeSelected reports whether aggregation may go by a label, given the text of all selectors that are known.
func MayBeSelected(key, selectors string) bool {
	return strings.Contains(key, "aggregate-to-") || strings.Contains(selectors, `"`+key+`"`)
}

func withLabel(labels map[string]string, key, value string) map[string]string {
	if labels == nil {
		labels = map[string]string{}
	}
	labels[key] = value
	return labels
}
