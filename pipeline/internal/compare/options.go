package compare

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/option"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// NewOption is the part of an option's grant, by its index in the later release, that could not be had before.
type NewOption struct {
	Number int
	Set    *rbac.Set
	Doubt  string
}

// offer is what an install grants by default, or under a setting.
type offer struct {
	option.Held
	setting string
}

// newOptions runs on the later side. It holds each option against all that the same install offered before, and one of
// a new install against all that the earlier release offered.
func (s *side) newOptions() []NewOption {
	var all []NewOption
	offered := map[*access.Install][]offer{}
	for number, g := range s.Options {
		earlier := slices.DeleteFunc(slices.Clone(s.other.Access.Installs), func(was *access.Install) bool {
			return was.Member != g.Install.Member
		})
		if match := s.matchedInstalls[g.Install]; match != nil {
			earlier = []*access.Install{match}
		}
		if g.Narrows || slices.ContainsFunc(earlier, isUnexplored) {
			continue
		}
		if _, known := offered[g.Install]; !known {
			offered[g.Install] = s.other.offers(earlier)
		}
		if set := s.beyondOffers(g, offered[g.Install]); set.Len() > 0 {
			doubt := cmp.Or(s.doubtAbsence(g.Install.Source, g.At), s.doubtOption(earlier))
			all = append(all, NewOption{number, set, doubt})
		}
	}
	return all
}

func isUnexplored(install *access.Install) bool {
	return install.Source != nil && install.Source.Unexplored
}

func (s *side) offers(installs []*access.Install) []offer {
	var all []offer
	for _, install := range installs {
		for _, h := range option.HeldIn(install) {
			all = append(all, offer{Held: h})
		}
	}
	for _, g := range s.Options {
		if slices.Contains(installs, g.Install) {
			all = append(all, offer{g.Held, g.Option.String()})
		}
	}
	return all
}

func (s *side) beyondOffers(g option.Grant, offers []offer) *rbac.Set {
	w := s.wirings[g.Install]
	subject := w.counterpart(g.Subject)
	if w.other == nil {
		w = s.merged
		subject = w.counterpart(g.Install.Merged(g.Subject))
	}
	isSame := func(o offer) bool { return o.Subject == subject || o.Subject == g.Subject }
	if g.Subject == (rbac.Ref{}) {
		isSame = func(o offer) bool { return o.Role.Name == g.Role.Name }
	}
	// No rule follows an account or a role that only an option states, so after a rename it goes by its setting.
	if !slices.ContainsFunc(offers, isSame) {
		isSame = func(o offer) bool {
			return o.setting == g.Option.String() && o.Subject.Kind == g.Subject.Kind && !s.stillOffers(g.Install, o)
		}
	}
	set := g.Set
	for _, o := range offers {
		if isSame(o) && (o.Namespace == "" || w.sameScope(g.Subject, g.Namespace, o.Namespace)) {
			set = set.Beyond(o.Set)
		}
	}
	return set
}

// stillOffers reports whether an option of the install has the holder of an earlier offer.
func (s *side) stillOffers(install *access.Install, o offer) bool {
	return slices.ContainsFunc(s.Options, func(g option.Grant) bool {
		return g.Install == install && g.Subject == o.Subject && (o.Subject != rbac.Ref{} || g.Role == o.Role)
	})
}

// addOptionFindings makes those findings new that follow from what is new of an option. They are numbered last.
func (s *side) addOptionFindings(result *Result) {
	first := len(s.Findings) + len(result.Findings)
	for i, f := range s.OptionFindings {
		for _, o := range result.NewOptions {
			g := s.Options[o.Number]
			if g.Install == f.Install && g.Option.String() == f.Setting && g.Supports(f.Instance, o.Set) {
				told := NewFinding{Number: first + i, Installs: []string{f.Install.Name}, Instance: *f.Instance}
				told.Doubt = cmp.Or(f.Doubt, o.Doubt)
				result.NewFindings = append(result.NewFindings, told)
				break
			}
		}
	}
}
