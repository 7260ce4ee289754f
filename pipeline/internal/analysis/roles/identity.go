package roles

import (
	"maps"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// nearlyEqual is the likeness from which two declarations of different channels can be one role.
const nearlyEqual = 0.75

// identifier gathers declarations into roles.
type identifier struct {
	roles []*Role
	// byName finds roles under every name that a source writes or installs them as.
	byName map[string][]*Role
	// affixes are what the release's overlays and charts add to names.
	affixes []affix
}

type affix struct{ prefix, suffix string }

// test proposes the roles that a declaration may belong to.
type test func(*Declaration) []*Role

// identify takes sources from the most authored to the most derived, so that each copy finds its original.
func identify(inv *rbac.Inventory) []*Role {
	id := &identifier{byName: map[string][]*Role{}}
	var sources []*rbac.Source
	bound := map[rbac.Ref][]string{}
	for i := range inv.Sources {
		source := &inv.Sources[i]
		if !inv.Counts(source.Class) {
			continue
		}
		sources = append(sources, source)
		if a := (affix{source.Prefix, source.Suffix}); a != (affix{}) && !slices.Contains(id.affixes, a) {
			id.affixes = append(id.affixes, a)
		}
		if !source.Channel.SelfContained {
			addSubjects(bound, source)
		}
	}
	slices.SortStableFunc(sources, func(a, b *rbac.Source) int { return joinOrder(a) - joinOrder(b) })
	for _, source := range sources {
		id.join(declarationsOf(source, bound))
	}
	return id.roles
}

func joinOrder(s *rbac.Source) int {
	if s.Channel.Verbatim && !s.Generated {
		return -1
	}
	return s.Channel.MatchOrder
}

func addSubjects(bound map[rbac.Ref][]string, source *rbac.Source) {
	for _, binding := range source.Bindings {
		for _, subject := range binding.Subjects {
			bound[binding.Role] = append(bound[binding.Role], subject.Name)
		}
	}
}

// declarationsOf takes subjects from the source itself, or for a file or a generator run from the release's plain files.
func declarationsOf(source *rbac.Source, bound map[rbac.Ref][]string) []*Declaration {
	if source.Channel.SelfContained {
		bound = map[rbac.Ref][]string{}
		addSubjects(bound, source)
	}
	var declarations []*Declaration
	for i := range source.Roles {
		if role := &source.Roles[i]; role.Class == "" {
			declarations = append(declarations, &Declaration{Role: role, Source: source, Position: i, Set: rbac.Expand(role.Rules),
				subjects: bound[rbac.Ref{Kind: role.Kind, Name: role.Name}]})
		}
	}
	return declarations
}

// join places one source's declarations, all by the surest test before any by the next.
func (id *identifier) join(declarations []*Declaration) {
	for _, propose := range []test{id.byOrigin, id.bySameName, id.byPrefixedName, id.byLikeness} {
		for _, d := range declarations {
			if d.Owner != nil {
				continue
			}
			if role := closest(d, propose(d)); role != nil {
				id.add(role, d)
			}
		}
	}
	for _, d := range declarations {
		if d.Owner != nil {
			continue
		}
		role := closest(d, id.bySameName(d)) // the same object twice in one file
		if role == nil {
			role = &Role{Ref: d.AsWritten()}
			id.roles = append(id.roles, role)
		}
		id.add(role, d)
	}
	for _, d := range declarations {
		if d.Source.Channel.MergesRoles {
			id.shareOut(d)
		}
	}
}

func (id *identifier) add(role *Role, d *Declaration) {
	d.Owner, role.Declarations = role, append(role.Declarations, d)
	for _, name := range []string{d.Name, d.AsWritten().Name} {
		if !d.Share && !slices.Contains(id.byName[name], role) {
			id.byName[name] = append(id.byName[name], role)
		}
	}
}

// closest picks the candidate whose permissions are most like the declaration's.
func closest(d *Declaration, candidates []*Role) *Role {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(role *Role) bool {
		return role.Kind != d.AsWritten().Kind || slices.ContainsFunc(role.Declarations, func(other *Declaration) bool {
			return other.Source == d.Source && other.Ref != d.Ref
		})
	})
	if len(candidates) == 1 {
		return candidates[0]
	}
	var best *Role
	bestScore := -1.0
	for _, role := range candidates {
		score := likeness(role, d)
		if role.sharesSubjectWith(d) {
			score += 0.1
		}
		if role.Namespace == d.Namespace {
			score += 0.05
		}
		if d.Source.Operator != "" && role.Operator() == d.Source.Operator {
			score++
		}
		if score > bestScore {
			best, bestScore = role, score
		}
	}
	return best
}

func likeness(role *Role, d *Declaration) float64 { return role.Counted().Set.Likeness(d.Set) }

// byOrigin ties what an overlay builds to the file that it was built from.
func (id *identifier) byOrigin(d *Declaration) []*Role {
	if !d.Source.Channel.Overlay {
		return nil
	}
	return matching(id.byName[d.AsWritten().Name], func(role *Role) bool {
		return slices.ContainsFunc(role.Declarations, func(other *Declaration) bool {
			return other.At.Path == d.At.Path && other.AsWritten() == d.AsWritten()
		})
	})
}

func (id *identifier) bySameName(d *Declaration) []*Role {
	named := slices.Concat(id.byName[d.AsWritten().Name], id.byName[d.Name])
	return matching(named, func(role *Role) bool { return !keptApart(role, d) })
}

// byPrefixedName removes a prefix that the declaration's own chart, or for a bundle any overlay or chart, really applies.
func (id *identifier) byPrefixedName(d *Declaration) []*Role {
	affixes := []affix{{d.Source.Prefix, d.Source.Suffix}}
	if d.Source.Generated {
		affixes = id.affixes
	}
	var candidates []*Role
	for _, a := range affixes {
		if bare := strings.TrimSuffix(strings.TrimPrefix(d.Name, a.prefix), a.suffix); bare != d.Name {
			candidates = append(candidates, id.byName[bare]...)
		}
	}
	return matching(candidates, func(role *Role) bool {
		return !keptApart(role, d) && (likeness(role, d) > 0 || d.Set.Len() == 0)
	})
}

// byLikeness joins across channels where names cannot tell.
func (id *identifier) byLikeness(d *Declaration) []*Role {
	if joinOrder(d.Source) < 0 || d.Source.Channel.Overlay {
		return nil
	}
	return matching(id.roles, func(role *Role) bool {
		authoredAlike := slices.ContainsFunc(role.Declarations, func(other *Declaration) bool {
			return other.Source.Channel == d.Source.Channel && other.Source.Generated == d.Source.Generated &&
				(d.Source.Profile == "" || other.At != d.At)
		})
		if role.Kind != d.Kind || authoredAlike || keptApart(role, d) {
			return false
		}
		switch alike := likeness(role, d); {
		case d.Source.Channel.Generator:
			// A Makefile may rename what it generates, and markers have no subject.
			return alike >= nearlyEqual
		case d.Source.Channel.MergesRoles:
			// All roles of an account are poured into one, under no name.
			return alike >= nearlyEqual || role.sharesSubjectWith(d) && 2*role.Counted().Set.Shared(d.Set) > role.Counted().Set.Len()
		default:
			bothUnbound := alike == 1 && len(d.subjects)+len(role.Counted().subjects) == 0 && maps.Equal(d.Labels, role.Counted().Labels)
			return bothUnbound || alike >= nearlyEqual && (role.sharesSubjectWith(d) || rbac.SameUpToPrefix(role.Name, d.Name))
		}
	})
}

// keptApart reports whether authors put two namesakes in different namespaces or different operators.
func keptApart(role *Role, d *Declaration) bool {
	if operator := role.Operator(); operator != "" && d.Source.Operator != "" && operator != d.Source.Operator {
		return true
	}
	namespace := d.Source.AuthoredNamespace(d.Object)
	return namespace != "" && slices.ContainsFunc(role.Declarations, func(other *Declaration) bool {
		theirs := other.Source.AuthoredNamespace(other.Object)
		return theirs != "" && theirs != namespace
	})
}

// shareOut gives the account's other roles their rules back from a ClusterServiceVersion, where they would look like drift.
func (id *identifier) shareOut(d *Declaration) {
	main := d.Owner.Counted()
	if main == d {
		return
	}
	for _, role := range id.roles {
		other := role.Counted()
		if role == d.Owner || role.Kind != d.Kind || !role.sharesSubjectWith(d) || 2*other.Set.Shared(d.Set) <= other.Set.Len() {
			continue
		}
		kept, share := *d.Role, *d.Role
		kept.Rules, share.Rules = nil, nil
		for _, rule := range d.Rules {
			set := rbac.Expand([]rbac.Rule{rule})
			belongsThere := set.Beyond(other.Set).Len() == 0
			if belongsThere {
				share.Rules = append(share.Rules, rule)
			}
			if !belongsThere || set.Beyond(main.Set).Len() == 0 {
				kept.Rules = append(kept.Rules, rule)
			}
		}
		d.Role, d.Set = &kept, rbac.Expand(kept.Rules)
		id.add(role, &Declaration{Role: &share, Source: d.Source, Position: d.Position, Set: rbac.Expand(share.Rules), Share: true})
	}
}

func matching(roles []*Role, keep func(*Role) bool) []*Role {
	var kept []*Role
	for _, role := range roles {
		if !slices.Contains(kept, role) && keep(role) {
			kept = append(kept, role)
		}
	}
	return kept
}
