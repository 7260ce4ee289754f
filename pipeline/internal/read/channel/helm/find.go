package helm

import (
	"path"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/class"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// Folder is a chart of a tree.
type Folder struct{ Path, Version string }

// Find returns the shipped charts of a name. One that depends on a chart of its own name only wraps that, often under
// the same version, and is left out.
func Find(t tree.Tree, cache *memo.Cache, name string) []Folder {
	s := survey{release: &channel.Release{Tree: t, Cache: cache, Classify: class.Rules{}.Of}}
	key := memo.NewKey("helm charts", string(t.Root[:]))
	charts, _ := memo.Transient(cache, key, func() ([]chartFolder, error) {
		s.walk(".", t.Root, 0)
		return s.charts, nil
	})
	cache.Expire(key, len(charts)*entrySize)
	var found []Folder
	for _, c := range charts {
		if c.Name == name && s.ships(c) && !s.wraps(c) {
			found = append(found, Folder{c.dir, c.Version})
		}
	}
	return found
}

func (s *survey) wraps(c chartFolder) bool {
	isNamesake := func(d *chart.Dependency) bool { return d.Name == c.Name }
	return slices.ContainsFunc([]string{chartFile, requirementsFile}, func(name string) bool {
		e, _, err := s.release.Tree.Lookup(path.Join(c.dir, name))
		return err == nil && slices.ContainsFunc(metadataOf(s.release, e.Hash).dependencies, isNamesake)
	})
}
