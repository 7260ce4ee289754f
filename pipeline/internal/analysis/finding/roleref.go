package finding

import (
	"fmt"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// RoleRefChange is an install's binding that named another role in the earlier release.
type RoleRefChange struct {
	*access.Binding
	Was rbac.Ref
}

// ChangedRoleRefs returns one finding for each binding, however many subjects and installs it has.
func ChangedRoleRefs(book *risk.Book, changes []RoleRefChange) []Finding {
	f := &finder{book: book, index: map[identity]int{}, bySubject: map[rbac.Ref][]int{}}
	for _, c := range changes {
		found := aboutBinding("roleref-changed", c.Binding)
		found.Subject, found.InstalledSubject, found.Detail = rbac.Ref{}, rbac.Ref{}, c.Merged.Name
		found.Message = fmt.Sprintf("%s %s names %s %s in place of %s %s, which an upgrade cannot change", c.Kind,
			c.Name, c.Role.Kind, c.Role.Name, c.Was.Kind, c.Was.Name)
		f.fire(found)
	}
	for i := range f.findings {
		f.findings[i].Instance = fold(f.findings[i].Instances)
	}
	return f.findings
}
