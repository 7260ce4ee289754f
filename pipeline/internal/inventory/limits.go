package inventory

import (
	"fmt"

	"github.com/rbacledger/rbacledger/pipeline/internal/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// The limits on a whole release, which keep many objects that are each allowed from adding up to too much.
const (
	maxPermissions = 500_000
	maxObjects     = 10_000
)

// enforceLimits turns each source that would take the release over a limit into a gap.
func enforceLimits(inv *rbac.Inventory) {
	permissions, objects := 0.0, 0
	for i := range inv.Sources {
		source := &inv.Sources[i]
		if !inv.Counts(source.Class) {
			continue
		}
		ownPermissions, ownObjects := 0.0, len(source.Roles)+len(source.Accounts)+len(source.Workloads)
		for _, role := range source.Roles {
			for _, rule := range role.Rules {
				ownPermissions += rule.Size()
			}
		}
		for _, binding := range source.Bindings {
			ownObjects += max(1, len(binding.Subjects))
		}
		if permissions+ownPermissions <= maxPermissions && objects+ownObjects <= maxObjects {
			permissions, objects = permissions+ownPermissions, objects+ownObjects
			continue
		}
		source.Objects = rbac.Objects{Gaps: []rbac.Gap{{At: rbac.Location{Path: source.Path}, Content: fmt.Sprintf("%x", memo.KeyOf(source.Objects).String()),
			Reason: fmt.Sprintf("with it the release would state over %d permissions or %d objects; list what is not shipped under exclude: in the config", maxPermissions, maxObjects)}}}
	}
}
