package kustomize

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// reportUnappliedPatches adds a gap for each patch with rules for a role that could not be read.
// No source shows those rules.
func (s *scope) reportUnappliedPatches(built []rbac.Role) {
	if s.fatal != nil || len(s.gaps) == 0 {
		return
	}
	isBuilt := func(target *types.Selector) bool {
		return slices.ContainsFunc(built, func(role rbac.Role) bool {
			return mayMatch(target, role.Authored, role.Name)
		})
	}
	for _, in := range s.instances {
		for _, p := range in.allPatches() {
			if slices.ContainsFunc(p.ruleTargets(), func(target *types.Selector) bool { return !isBuilt(target) }) {
				s.addGap(rbac.Gap{At: p.at(1), Content: p.hash.String(),
					Reason: "the patch sets rules of a role that is remote or not committed, so it was not applied"})
			}
		}
	}
}

// ruleTargets selects the roles whose rules the patch sets.
func (p *patch) ruleTargets() []*types.Selector {
	var targets []*types.Selector
	for _, m := range p.merges {
		if len(m.rules) > 0 {
			targets = append(targets, cmp.Or(p.target, selectorOf(m.kind, m.name)))
		}
	}
	setsRules := func(o operation) bool { return o.value != nil && reachesRules(o.path) }
	if p.target != nil && slices.ContainsFunc(p.operations, setsRules) {
		targets = append(targets, p.target)
	}
	return slices.DeleteFunc(targets, func(target *types.Selector) bool { return !matchesAny(target.Kind, roleKinds) })
}

// patchingLayers returns the layers whose patches apply to an object: those above it, and their components.
func (o *object) patchingLayers() []*instance {
	var all []*instance
	var add func(in, skip *instance)
	add = func(in, skip *instance) {
		// Components apply in order, so those before the one that brought the object never see it.
		for _, component := range in.components[slices.Index(in.components, skip)+1:] {
			add(component, nil)
		}
		all = append(all, in)
	}
	var below *instance
	for in := o.owner; in != nil; below, in = in, in.parent {
		add(in, below)
	}
	return all
}

// mayBeChangedByUnread reports whether something unread applies to the object, whose built name is installed.
func (o *object) mayBeChangedByUnread(installed string) bool {
	return slices.ContainsFunc(o.patchingLayers(), func(in *instance) bool {
		return slices.ContainsFunc(in.unreadRefs, func(h unreadRef) bool {
			return h.changes != nil && mayMatch(h.changes, o.ref(), installed)
		})
	})
}

// mayMatch reports whether a selector may match an object under any name that it has between its file
// and the end of the build.
func mayMatch(selector *types.Selector, authored rbac.Ref, installed string) bool {
	_, _, fromAuthored := cutName(selector.Name, authored.Name)
	_, _, toInstalled := cutName(installed, selector.Name)
	return matches(selector.Kind, authored.Kind) &&
		(matches(selector.Name, authored.Name) || matches(selector.Name, installed) || fromAuthored && toInstalled)
}

func selectorOf(kind, name string) *types.Selector {
	var selector types.Selector
	selector.Kind, selector.Name = kind, name
	return &selector
}
