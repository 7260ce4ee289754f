// Package compare tells what changed between two releases, by meaning and not by text.
package compare

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Side is one of the two releases.
type Side struct {
	*analysis.Release
	// IDs are zero for the later release, unless they are settled already.
	IDs
}

// IDs are what a release's roles and installs are called through all their releases, by their numbers.
type IDs struct {
	RoleIDs, InstallIDs []string
}

// side is a release with what it shares with the other. Every comparison runs once from each side:
// what the later has beyond the earlier was added, and the reverse was removed.
type side struct {
	Side
	other *side
	later bool
	// matchedInstalls, matchedDeclarations and matchedRoles give the other side's form of this side's.
	matchedInstalls     map[*access.Install]*access.Install
	matchedDeclarations map[*roles.Declaration]*roles.Declaration
	matchedRoles        map[*roles.Role]*roles.Role
	// relatedRoles has a role's match, and the roles that it was split from or merged with.
	relatedRoles map[*roles.Role][]*roles.Role
	// renamedOriginals has, on the later side, the earlier roles that left a copy behind under their old name.
	renamedOriginals map[*roles.Role]bool
	// merged is the wiring of all installs together, and wirings has that of each.
	merged  *wiring
	wirings map[*access.Install]*wiring
	// unread holds this side's gaps that the other does not have.
	unread []unread
	// unexplored holds, in its place, those that hide only options.
	unexplored []unread
	// reclassified has the sources that count here, and that the other side has in a class that does not.
	reclassified map[*rbac.Source]uncounted
}

// Baseline returns the result for a release with no predecessor: ids, and no changes.
func Baseline(release Side) *Result {
	s := newSide(release, true)
	s.other = newSide(Side{Release: &analysis.Release{Surface: &roles.Surface{}, Access: &access.Access{}}}, false)
	s.assignRoleIDs()
	s.assignInstallIDs()
	return &Result{IDs: s.IDs, PreviousInstalls: s.previousInstalls(), NewDrift: s.newDrift()}
}

// Releases compares two releases, of one component or of two.
func Releases(earlier, later Side) *Result {
	before, after := newSide(earlier, false), newSide(later, true)
	before.other, after.other = after, before
	result := &Result{InstallReasons: after.matchInstalls()}
	result.RoleReasons = after.matchRoles()
	after.assignRoleIDs()
	after.assignInstallIDs()
	result.SubjectReasons = after.matchSubjects()
	for _, s := range []*side{after, before} {
		s.findUnread()
		result.Reclassifications = append(result.Reclassifications, s.findReclassified()...)
	}
	result.IDs, result.PreviousInstalls = after.IDs, after.previousInstalls()
	result.NewDrift, result.NewGaps = after.newDrift(), after.newGaps()
	result.Decisions = after.decisions(result)
	if earlier.Snapshot == later.Snapshot {
		return result
	}
	for _, s := range []*side{after, before} {
		s.merged.index()
		for _, w := range s.wirings {
			w.index()
		}
	}
	held := map[*side][]access.Holding{after: after.heldBeyond(), before: before.heldBeyond()}
	bound := map[*side][]*access.Binding{after: after.boundBeyond(), before: before.boundBeyond()}
	for _, s := range []*side{after, before} {
		changes := s.changes()
		result.Changes = append(result.Changes, changes...)
		result.Installs = append(result.Installs, s.installChanges()...)
		result.Roles = slices.Concat(result.Roles, s.roleChanges(), s.aggregationChanges())
		result.Bindings = append(result.Bindings, s.bindingChanges(bound[s], bound[s.other])...)
		result.InstallAccess = append(result.InstallAccess, s.accessChanges(held[s], held[s.other], changes)...)
	}
	result.Access = together(result.InstallAccess)
	result.NewFindings = after.newFindings(result)
	after.addNewDrift(result)
	after.addUpgradeFindings(result)
	after.addPaths(result)
	result.NewOptions = after.newOptions()
	after.addOptionFindings(result)
	return result
}

// Narrow reduces the side to the installs whose numbers keep accepts. What is left keeps its ids.
func (s *Side) Narrow(rater *analysis.Rater, keep func(number int) bool) {
	roleIDs, installIDs := map[*roles.Role]string{}, map[*access.Install]string{}
	for number, id := range s.RoleIDs {
		roleIDs[s.Roles[number]] = id
	}
	for number, id := range s.InstallIDs {
		installIDs[s.Access.Installs[number]] = id
	}
	rater.Narrow(s.Release, func(install *access.Install) bool { return keep(install.Number) })
	s.IDs = IDs{RoleIDs: []string{}, InstallIDs: []string{}}
	for _, role := range s.Roles {
		s.RoleIDs = append(s.RoleIDs, roleIDs[role])
	}
	for _, install := range s.Access.Installs {
		s.InstallIDs = append(s.InstallIDs, installIDs[install])
	}
}

func newSide(release Side, later bool) *side {
	s := &side{
		Side:                release,
		later:               later,
		matchedInstalls:     map[*access.Install]*access.Install{},
		matchedDeclarations: map[*roles.Declaration]*roles.Declaration{},
		matchedRoles:        map[*roles.Role]*roles.Role{},
		relatedRoles:        map[*roles.Role][]*roles.Role{},
		wirings:             map[*access.Install]*wiring{},
		reclassified:        map[*rbac.Source]uncounted{},
	}
	s.merged = s.newWiring(&s.Access.Wiring)
	for _, install := range s.Access.Installs {
		s.wirings[install] = s.newWiring(&install.Wiring)
	}
	return s
}
