package verifydoc

import (
	"cmp"
	"errors"
	"slices"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// ErrAmbiguous means that no part of the page can be matched with the role that was asked for.
var ErrAmbiguous = errors.New("no heading names that role")

// section is claims with the holders to compare them with. It has none if it names one that the release lacks.
type section struct {
	holderName
	claims  []*claim
	holders []*holder
}

// assign divides a page by the roles and subjects that it names. The rest is compared with all other roles.
func (r *resolver) assign(claims []*claim) []*section {
	var sections []*section
	var rest *section
	for _, s := range r.group(claims) {
		if s.name == "" {
			rest = s
			continue
		}
		s.holders = r.choose(s)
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
			// "Scheduler permissions" may include the scheduler's controller too.
			s.holders = append(s.holders, list.Filter(r.withKeywordsOf(s.name), func(h *holder) bool {
				return slices.Contains(r.unmentioned(sections), h) && 2*countShared(s.claims, h) > len(h.grants)
			})...)
		} else if similar := r.similarHolder(s); similar != nil {
			sections = append(sections, &section{s.holderName, s.claims, []*holder{similar}})
		}
	}
	if rest != nil {
		rest.holders = r.unmentioned(sections)
		if len(rest.holders) == 0 {
			rest.holders = list.Filter(r.holders, (*holder).isRole)
		}
		sections = append(sections, rest)
	}
	return sections
}

// assignTo compares the given roles or subjects with the parts of the page that name them, or else with those that name
// nobody. With ignoreHeadings, every part counts unless a column names its owner.
func (r *resolver) assignTo(claims []*claim, names []string, ignoreHeadings bool) ([]*section, error) {
	var wanted []*holder
	for _, name := range names {
		found := r.find(holderName{name: nameKey(name)})
		if len(found) == 0 {
			return nil, suggest.Unknown("role or subject", name, namesOfHolders(r.holders))
		}
		if roles := list.Filter(found, (*holder).isRole); len(roles) > 0 {
			found = roles
		}
		wanted = append(wanted, found...)
	}
	isWanted := func(h *holder) bool { return slices.Contains(wanted, h) }
	groups := r.group(claims)
	var named, unnamed []*claim
	for _, s := range groups {
		switch {
		case slices.ContainsFunc(r.find(s.holderName), isWanted),
			s.claims[0].owner.plain == "" && (ignoreHeadings || len(groups) == 1):
			named = append(named, s.claims...)
		case s.name == "":
			unnamed = s.claims
		}
	}
	if len(named) == 0 {
		named = unnamed
	}
	for _, s := range groups {
		if len(named) == 0 && isWanted(r.similarHolder(&section{s.holderName, s.claims, r.find(s.holderName)})) {
			named = s.claims
		}
	}
	if len(named) == 0 {
		return nil, ErrAmbiguous
	}
	return []*section{{claims: named, holders: wanted}}, nil
}

func (r *resolver) group(claims []*claim) []*section {
	var sections []*section
	byName := map[holderName]*section{}
	for _, c := range claims {
		found := r.nameOf(c)
		if byName[found] == nil {
			byName[found] = &section{holderName: found}
			sections = append(sections, byName[found])
		}
		byName[found].claims = append(byName[found].claims, c)
	}
	return sections
}

// choose picks the best fit when a name could mean a role, a subject or the whole component.
func (r *resolver) choose(s *section) []*holder {
	found := r.find(s.holderName)
	roles := list.Filter(found, (*holder).isRole)
	if s.claims[0].owner.field == fieldRole {
		return roles
	}
	choices := [][]*holder{roles, list.Filter(found, (*holder).isSubject)}
	if s.kind == "" && s.name == nameKey(r.component) {
		choices = append(choices, list.Filter(r.holders, (*holder).isRole))
	}
	choices = slices.DeleteFunc(choices, func(holders []*holder) bool { return len(holders) == 0 })
	if len(choices) == 0 {
		return nil
	}
	differences := func(holders []*holder) int { return len(compare(s.claims, holders)) }
	return slices.MinFunc(choices, func(a, b []*holder) int { return differences(a) - differences(b) })
}

// similarHolder is for a section that shares no permission with the holder that it names. It returns a holder with a
// similar name that has over half of the section's permissions, or nil.
func (r *resolver) similarHolder(s *section) *holder {
	sharesAny := func(h *holder) bool { return countShared(s.claims, h) > 0 }
	if s.kind != "" || len(s.holders) == 0 || slices.ContainsFunc(s.holders, sharesAny) {
		return nil
	}
	var best *holder
	most := 0
	for _, c := range s.claims {
		most += len(c.permissions)
	}
	most /= 2
	for _, h := range r.withKeywordsOf(s.name) {
		if count := countShared(s.claims, h); count > most {
			best, most = h, count
		}
	}
	return best
}

// unmentioned returns the roles that grant something and are in no section, on their own or through a subject.
func (r *resolver) unmentioned(sections []*section) []*holder {
	mentioned := map[*holder]bool{}
	held := map[string]bool{}
	for _, s := range sections {
		for _, h := range s.holders {
			mentioned[h] = true
			for _, g := range h.grants {
				held[g.row.Role] = held[g.row.Role] || h.isSubject()
			}
		}
	}
	return list.Filter(r.holders, func(h *holder) bool {
		return h.isRole() && len(h.grants) > 0 && !mentioned[h] && !held[h.Name]
	})
}

// title names the holders of a section.
func (s *section) title(nameOf func(*holder) string) string {
	return cmp.Or(ledger.SomeOf(list.Distinct(s.holders, nameOf), 2), s.name)
}
