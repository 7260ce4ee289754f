package read

import (
	"bytes"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// onlyInTemplates returns the custom resources that no role names, and that a chart's template with rules does. Other
// values may grant them.
func (r reading) onlyInTemplates(inv *rbac.Inventory) []rbac.GroupResource {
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
		for _, text := range r.textsWithRules(path.Join(chart, "templates")) {
			for _, defined := range unnamed {
				if bytes.Contains(text, []byte(defined.Resource)) {
					named = append(named, defined)
				}
			}
		}
	}
	return sortedOnce(named)
}

// textsWithRules skips what cannot be read, which is a gap of the chart already.
func (r reading) textsWithRules(folder string) [][]byte {
	var texts [][]byte
	entries, _ := r.tree.ReadDir(folder)
	for _, entry := range entries {
		name := path.Join(folder, entry.Name)
		if entry.Kind == tree.Dir {
			texts = append(texts, r.textsWithRules(name)...)
			continue
		}
		if file, _, err := r.tree.Lookup(name); err == nil && r.hasRules(file.Hash) {
			text, _ := r.tree.Store.Blob(file.Hash)
			texts = append(texts, text)
		}
	}
	return texts
}

func (r reading) hasRules(file tree.Hash) bool {
	has, _ := memo.Transient(r.cache, memo.NewKey("has rules", string(file[:])), func() (bool, error) {
		return tree.Inspect(r.tree.Store, file, func(text []byte) bool {
			return search.Has(text, "verbs:") && !search.Has(text, "kind: CustomResourceDefinition")
		})
	})
	return has
}
