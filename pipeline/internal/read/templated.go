package read

import (
	"bytes"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// onlyInTemplates returns the custom resources that no role names, and that a chart's template with rules does. Other
// values may grant them.
func onlyInTemplates(inv *rbac.Inventory, t tree.Tree) []rbac.GroupResource {
	unnamed := slices.Concat(inv.ClusterScoped, inv.Namespaced)
	var charts []string
	for _, source := range inv.Sources {
		if source.Channel.Templated && source.Profile == "" && inv.Counts(source.Class) {
			charts = append(charts, source.Path)
		}
		for _, role := range source.Roles {
			for _, rule := range role.Rules {
				unnamed = slices.DeleteFunc(unnamed, func(r rbac.GroupResource) bool {
					return slices.Contains(rule.Groups, r.Group) && slices.Contains(rule.Resources, r.Resource)
				})
			}
		}
	}
	if len(unnamed) == 0 {
		return nil
	}
	var named []rbac.GroupResource
	for _, chart := range charts {
		for _, text := range textsWithRules(t, path.Join(chart, "templates")) {
			for _, r := range unnamed {
				if bytes.Contains(text, []byte(r.Resource)) {
					named = append(named, r)
				}
			}
		}
	}
	return sortedOnce(named)
}

// textsWithRules skips what cannot be read, which is a gap of the chart already.
func textsWithRules(t tree.Tree, folder string) [][]byte {
	var texts [][]byte
	entries, _ := t.ReadDir(folder)
	for _, entry := range entries {
		name := path.Join(folder, entry.Name)
		if entry.Kind == tree.Dir {
			texts = append(texts, textsWithRules(t, name)...)
			continue
		}
		text, _ := t.ReadFile(name)
		if bytes.Contains(text, []byte("verbs:")) && !bytes.Contains(text, []byte("kind: CustomResourceDefinition")) {
			texts = append(texts, text)
		}
	}
	return texts
}
