package finding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

const rbacGroup = "rbac.authorization.k8s.io"

// creator is a merged account that may create roles of some kind.
type creator struct {
	subject rbac.Ref
	held    *rbac.Set
}

// cannotGrant reports a role that only code states, and that no account of the release could create.
func (f *finder) cannotGrant() {
	for _, kind := range []string{rbac.KindRole, rbac.KindClusterRole} {
		creators := f.creatorsOf(kind)
		for _, role := range f.surface.Roles {
			isInstalled := func(d *roles.Declaration) bool { return !d.Source.Channel.Code }
			if role.Kind == kind && len(creators) > 0 && !slices.ContainsFunc(role.Declarations, isInstalled) {
				f.holdAgainstCreators(role, creators)
			}
		}
	}
}

// creatorsOf returns nothing if one of them may escalate, or may hold more than was read.
func (f *finder) creatorsOf(kind string) []creator {
	may := func(held *rbac.Set, verb string) bool {
		p := rbac.Permission{Group: rbacGroup, Resource: strings.ToLower(kind) + "s", Verb: verb}
		return slices.ContainsFunc(held.Grants(), func(g rbac.Grant) bool {
			g.Named, g.Name = false, ""
			return g.Covers(p)
		})
	}
	var creators []creator
	for _, account := range f.access.Accounts {
		held := heldBy(f.access.Holdings, account.Ref)
		if !may(held, "create") {
			continue
		}
		if may(held, "escalate") || !f.isKnown(account.Ref) {
			return nil
		}
		creators = append(creators, creator{account.Ref, held})
	}
	return creators
}

// holdAgainstCreators blames the creator that lacks least. Code also installs with a person's rights, so that creator
// must hold at least half of the role, and must not be the one that the role is for.
func (f *finder) holdAgainstCreators(role *roles.Role, creators []creator) {
	wanted := role.All.Filter(func(p rbac.Permission) bool { return !placeholder.MayBeIn(p.String()) })
	nearest := slices.MinFunc(creators, func(a, b creator) int {
		return wanted.Beyond(a.held).Len() - wanted.Beyond(b.held).Len()
	})
	lacking := wanted.Beyond(nearest.held)
	isOwn := slices.ContainsFunc(f.access.Bindings, func(b *access.Binding) bool {
		return b.Owner == role && b.Subject == nearest.subject
	})
	if lacking.Len() == 0 || lacking.Len() > wanted.Len()-lacking.Len() || isOwn {
		return
	}
	for _, resource := range byTarget(lacking) {
		found := f.aboutRole("cannot-grant", role, firstPlace(resource))
		found.Message += fmt.Sprintf(" has %s, which %s does not hold and so cannot grant", spellSome(resource),
			nearest.subject.Name)
		target := resource.Grants()[0]
		found.Detail, found.Doubt = target.Target().String()+target.URL, resource.Doubt()
		f.fire(found)
	}
}

// byTarget splits a set by resource and URL.
func byTarget(set *rbac.Set) []*rbac.Set {
	var parts []*rbac.Set
	for set.Len() > 0 {
		first := set.Grants()[0]
		part := set.Filter(func(p rbac.Permission) bool { return p.Target() == first.Target() && p.URL == first.URL })
		parts, set = append(parts, part), set.Without(part)
	}
	return parts
}
