package read

import (
	"encoding/hex"
	"maps"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// content identifies the roles and bindings of a source that is one file. It is "" for a file with neither.
func (r reading) content(source *rbac.Source) string {
	if len(source.Roles)+len(source.Bindings) == 0 {
		return ""
	}
	entry, _, err := r.tree.Lookup(source.Path)
	if err != nil {
		return contentOf(source.Objects)
	}
	key := memo.NewKey("content", source.Channel.Name, entry.Name, string(entry.Hash[:]))
	content, _ := memo.Transient(r.cache, key, func() (string, error) { return contentOf(source.Objects), nil })
	return content
}

// contentOf leaves out what grants nothing: places, comments, and labels such as a version's.
func contentOf(all rbac.Objects) string {
	stated := rbac.Objects{Roles: all.Roles, Bindings: all.Bindings}
	stated = stated.Relocated(func(rbac.Location) rbac.Location { return rbac.Location{} })
	for i := range stated.Roles {
		role := &stated.Roles[i]
		role.Labels = maps.Clone(role.Labels)
		maps.DeleteFunc(role.Labels, func(key, _ string) bool { return !strings.Contains(key, "aggregate") })
		for j := range role.Rules {
			role.Rules[j].Comment = ""
		}
	}
	key := memo.KeyOf(stated)
	return hex.EncodeToString(key[:])
}
