// Package compare tells what changed between two releases, by meaning and not by text.
package compare

import (
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Side is one of the two releases.
type Side struct {
	*analysis.Release
	// RoleIDs has each role's id by its number. For the later release it is nil, unless the ids are settled already.
	RoleIDs []string
}

// Result is what a release changed. Every Doubt is "" or the reason why the change is uncertain.
type Result struct {
	// RoleIDs and RoleReasons go by the later release's role numbers. A baseline has no reasons.
	RoleIDs     []string
	RoleReasons []rbac.Reason
	// SubjectReasons has those subjects of the later release that a rule matched with one of the earlier.
	SubjectReasons map[rbac.Ref]rbac.Reason

	Changes  []Change
	Roles    []RoleChange
	Bindings []BindingChange
	Access   []AccessChange
	// NewFindings holds indexes into the later release's findings.
	NewFindings []int
	NewGaps     []GapIndex
	NewDrift    []NewDrift
}

// Change is permissions that one declaration gained or lost.
type Change struct {
	Added  bool
	Role   rbac.Ref
	RoleID string
	// In states them: in the later release if they were added, else in the earlier.
	In    *roles.Declaration
	Set   *rbac.Set
	Doubt string
}

// RoleChange is a role that came, went, was renamed, or joined or left an aggregated role.
type RoleChange struct {
	Change      string
	Role, Other rbac.Ref
	RoleID      string
	At          rbac.Location
	Doubt       string
}

// BindingChange is a subject that was bound or unbound.
type BindingChange struct {
	Added bool
	*access.Binding
	RoleID string
	Doubt  string
}

// AccessChange is the part of a holding that a subject gained or lost.
type AccessChange struct {
	Added bool
	access.Holding
	RoleID string
	Doubt  string
	// elsewhere says that another install had, or still has, all of it.
	elsewhere bool
}

// GapIndex is a gap by the places of its source in the release and of itself in the source.
type GapIndex struct{ Source, Gap int }

// NewDrift is what two channels of a role did not disagree on before.
type NewDrift struct {
	RoleID          string
	Present, Absent rbac.Channel
	Set             *rbac.Set
}

// side is a release with what it shares with the other. Every comparison runs once from each side:
// what the later has beyond the earlier was added, and the reverse was removed.
type side struct {
	Side
	other *side
	later bool
	// matchedDeclarations and matchedRoles give the other side's form of this side's declarations and roles.
	matchedDeclarations map[*roles.Declaration]*roles.Declaration
	matchedRoles        map[*roles.Role]*roles.Role
	// relatedRoles has a role's match, and the roles that it was split from or merged with.
	relatedRoles map[*roles.Role][]*roles.Role
	// subjects and namespaces give the other side's names for this side's.
	subjects       map[rbac.Ref]rbac.Ref
	namespaces     map[string]string
	subjectReasons map[rbac.Ref]rbac.Reason
	// unread holds this side's gaps that the other does not have.
	unread []unread
}

// Baseline returns the result for a release with no predecessor: role ids, and no changes.
func Baseline(release Side) *Result {
	s := newSide(release, true)
	s.other = newSide(Side{Release: &analysis.Release{Surface: &roles.Surface{}}}, false)
	s.assignIDs()
	return &Result{RoleIDs: s.RoleIDs, NewDrift: s.newDrift()}
}

// Releases compares two releases, of one component or of two.
func Releases(earlier, later Side) *Result {
	before, after := newSide(earlier, false), newSide(later, true)
	before.other, after.other = after, before
	result := &Result{RoleReasons: after.matchRoles()}
	after.assignIDs()
	result.SubjectReasons = after.matchSubjects()
	before.findUnread()
	after.findUnread()

	result.RoleIDs, result.NewDrift, result.NewGaps = after.RoleIDs, after.newDrift(), after.newGaps()
	if earlier.Snapshot == later.Snapshot {
		return result
	}
	for _, s := range []*side{after, before} {
		changes := s.changes()
		result.Changes = append(result.Changes, changes...)
		result.Roles = append(result.Roles, s.roleChanges()...)
		result.Bindings = append(result.Bindings, s.bindingChanges()...)
		result.Access = append(result.Access, s.accessChanges(changes)...)
	}
	result.NewFindings = after.newFindings(result)
	return result
}

func newSide(s Side, later bool) *side {
	return &side{
		Side:                s,
		later:               later,
		matchedDeclarations: map[*roles.Declaration]*roles.Declaration{},
		matchedRoles:        map[*roles.Role]*roles.Role{},
		relatedRoles:        map[*roles.Role][]*roles.Role{},
		subjects:            map[rbac.Ref]rbac.Ref{},
		namespaces:          map[string]string{},
		subjectReasons:      map[rbac.Ref]rbac.Reason{},
	}
}
