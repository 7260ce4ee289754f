package verifydoc

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// ErrAmbiguous says that the page does not tell which of its parts is about the role that was asked for.
var ErrAmbiguous = errors.New("no heading names that role")

// section is claims with what they are held against. It has no holders when it names one that the release lacks.
type section struct {
	naming
	claims  []*claim
	holders []*holder
}

// assign divides a page by the roles and subjects that it names. What names none is held against all other roles.
func (n *namer) assign(claims []*claim) []*section {
	var sections []*section
	var rest *section
	for _, s := range n.group(claims) {
		if s.name == "" {
			rest = s
			continue
		}
		s.holders = n.choose(s)
		same := slices.IndexFunc(sections, func(o *section) bool {
			return len(s.holders) > 0 && slices.Equal(o.holders, s.holders)
		})
		if same >= 0 {
			sections[same].claims = append(sections[same].claims, s.claims...)
		} else {
			sections = append(sections, s)
		}
	}
	for _, s := range slices.Clone(sections) {
		if s.prose && len(s.holders) > 0 && s.holders[0].isRole() {
			// "Scheduler permissions" may take in the scheduler's controller too.
			s.holders = append(s.holders, list.Filter(n.relatives(s.name), func(h *holder) bool {
				return slices.Contains(n.unmentioned(sections), h) && 2*shared(s.claims, h) > len(h.grants)
			})...)
		} else if twin := n.lookalike(s); twin != nil {
			sections = append(sections, &section{s.naming, s.claims, []*holder{twin}})
		}
	}
	if rest != nil {
		rest.holders = n.unmentioned(sections)
		if len(rest.holders) == 0 {
			rest.holders = list.Filter(n.holders, (*holder).isRole)
		}
		sections = append(sections, rest)
	}
	return sections
}

// assignTo holds against the given names the parts that name them or nothing. With all set, headings do not count.
func (n *namer) assignTo(claims []*claim, names []string, all bool) ([]*section, error) {
	var wanted []*holder
	for _, name := range names {
		found := n.find(naming{name: nameKey(name)})
		if len(found) == 0 {
			return nil, suggest.Unknown("role or subject", name, namesOfHolders(n.holders))
		}
		if roles := list.Filter(found, (*holder).isRole); len(roles) > 0 {
			found = roles
		}
		wanted = append(wanted, found...)
	}
	isWanted := func(h *holder) bool { return slices.Contains(wanted, h) }
	groups := n.group(claims)
	var named, unnamed []*claim
	for _, s := range groups {
		switch {
		case slices.ContainsFunc(n.find(s.naming), isWanted),
			s.claims[0].owner.plain == "" && (all || len(groups) == 1):
			named = append(named, s.claims...)
		case s.name == "":
			unnamed = s.claims
		}
	}
	if len(named) == 0 {
		named = unnamed
	}
	for _, s := range groups {
		if len(named) == 0 && isWanted(n.lookalike(&section{s.naming, s.claims, n.find(s.naming)})) {
			named = s.claims
		}
	}
	if len(named) == 0 {
		return nil, ErrAmbiguous
	}
	return []*section{{claims: named, holders: wanted}}, nil
}

func (n *namer) group(claims []*claim) []*section {
	var sections []*section
	byNaming := map[naming]*section{}
	for _, c := range claims {
		found := n.of(c)
		if byNaming[found] == nil {
			byNaming[found] = &section{naming: found}
			sections = append(sections, byNaming[found])
		}
		byNaming[found].claims = append(byNaming[found].claims, c)
	}
	return sections
}

// choose takes whichever fits best of a role, a subject and the whole component of one name.
func (n *namer) choose(s *section) []*holder {
	found := n.find(s.naming)
	roles := list.Filter(found, (*holder).isRole)
	if s.claims[0].owner.field == fieldRole {
		return roles
	}
	choices := [][]*holder{roles, list.Filter(found, (*holder).isSubject)}
	if s.kind == "" && s.name == nameKey(n.component) {
		choices = append(choices, list.Filter(n.holders, (*holder).isRole))
	}
	choices = slices.DeleteFunc(choices, func(holders []*holder) bool { return len(holders) == 0 })
	if len(choices) == 0 {
		return nil
	}
	differences := func(holders []*holder) int { return len(compare(s.claims, holders)) }
	return slices.MinFunc(choices, func(a, b []*holder) int { return differences(a) - differences(b) })
}

// lookalike returns the holder of a similar name that a section seems to describe, when it shares nothing with its namesake.
func (n *namer) lookalike(s *section) *holder {
	sharesAny := func(h *holder) bool { return shared(s.claims, h) > 0 }
	if s.kind != "" || len(s.holders) == 0 || slices.ContainsFunc(s.holders, sharesAny) {
		return nil
	}
	var best *holder
	most := 0
	for _, c := range s.claims {
		most += len(c.permissions)
	}
	most /= 2
	for _, h := range n.relatives(s.name) {
		if count := shared(s.claims, h); count > most {
			best, most = h, count
		}
	}
	return best
}

// unmentioned returns the roles that grant something and are in no section, on their own or through a subject.
func (n *namer) unmentioned(sections []*section) []*holder {
	mentioned := map[*holder]bool{}
	held := map[string]bool{}
	for _, s := range sections {
		for _, h := range s.holders {
			mentioned[h] = true
			for _, g := range h.grants {
				held[g.row.Role] = held[g.row.Role] || !h.isRole()
			}
		}
	}
	return list.Filter(n.holders, func(h *holder) bool {
		return h.isRole() && len(h.grants) > 0 && !mentioned[h] && !held[h.Name]
	})
}

// title names what a section is held against.
func (s *section) title() string {
	names := namesOfHolders(s.holders)
	switch {
	case len(names) == 0:
		return s.name
	case len(names) > 3:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:2], ", "), len(names)-2)
	}
	return strings.Join(names, ", ")
}
