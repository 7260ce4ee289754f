package kustomize

import (
	"encoding/json"
	"slices"
	"strings"
)

// needNamedObjects keeps the objects whose names stand in a rule, since kustomize renames them there too.
func (p *projector) needNamedObjects() {
	names := p.resourceNames()
	if len(names) == 0 {
		return
	}
	isNamed := func(name string) bool {
		return name != "" && slices.ContainsFunc(names, func(written string) bool {
			return strings.Contains(written, name)
		})
	}
	for _, o := range p.objects {
		if slices.Contains(namedKinds, o.kind) && o.body() != nil && isNamed(o.body().name) {
			p.need(o.kind, outlines)
			p.rules = true
		}
	}
	for _, in := range p.instances {
		for _, g := range in.generators {
			var args fields
			if json.Unmarshal(g.args, &args) == nil && isNamed(args.text("name")) {
				p.need(g.kind, everything) // its name ends in a hash of its content
				p.rules = true
			}
		}
	}
}

// resourceNames returns the names in all rules, and the text of patches that may add some.
func (p *projector) resourceNames() []string {
	var names []string
	for _, o := range p.objects {
		if slices.Contains(roleKinds, o.kind) && o.role() != nil {
			for _, rule := range o.role().Rules {
				names = append(names, rule.Names...)
			}
		}
	}
	for _, in := range p.instances {
		for _, written := range in.allPatches() {
			for _, m := range written.merges {
				for _, rule := range m.rules {
					names = append(names, rule.Names...)
				}
			}
			for _, o := range written.operations {
				if strings.Contains(string(o.whole), "resourceNames") {
					names = append(names, string(o.value))
				}
			}
		}
	}
	return names
}

func (l *layer) allPatches() []*patch {
	all := slices.Clip(l.patches)
	for _, t := range l.transformers {
		if t.patch != nil {
			all = append(all, t.patch)
		}
	}
	return all
}
