package helm

import (
	"cmp"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// maxSurveyed bounds the names that a survey looks at. A tree that names one subtree many times over has billions.
const maxSurveyed = 500_000

// survey is the outline of a tree: its outermost charts. It opens no chart.
type survey struct {
	release *channel.Release
	charts  []chartFolder
	visited int
}

type chartFolder struct {
	identity
	dir string
}

func (s *survey) walk(dir string, hash tree.Hash, depth int) {
	children, _ := s.release.Tree.Store.Dir(hash) // reading the release reports the error
	s.visited += len(children)
	if s.visited > maxSurveyed || depth > tree.MaxDepth {
		return
	}
	if i := slices.IndexFunc(children, isMetadata); i >= 0 {
		s.charts = append(s.charts, chartFolder{metadataOf(s.release, children[i].Hash).identity, dir})
		if dir != "." {
			return
		}
		children = slices.DeleteFunc(slices.Clone(children), isPartOfRoot)
	}
	for _, child := range children {
		if s.leadsToChart(child, depth+1) {
			s.walk(path.Join(dir, child.Name), child.Hash, depth+1)
		}
	}
}

// leadsToChart spares the survey most of a program's folders, which are those of the release before.
func (s *survey) leadsToChart(e tree.Entry, depth int) bool {
	if e.Kind != tree.Dir || e.Name == "vendor" || e.Name == "node_modules" || depth > tree.MaxDepth {
		return false
	}
	key := memo.NewKey("helm folder", string(e.Hash[:]), string(rune(depth)))
	leads, _ := memo.Transient(s.release.Cache, key, func() (bool, error) {
		children, err := s.release.Tree.Store.Dir(e.Hash)
		leadsOn := func(child tree.Entry) bool { return s.leadsToChart(child, depth+1) }
		return slices.ContainsFunc(children, isMetadata) || slices.ContainsFunc(children, leadsOn), err
	})
	return leads
}

func isMetadata(e tree.Entry) bool { return e.Name == chartFile || e.Name == chartTemplate }

// named returns the charts that a name fits. The name in Chart.yaml goes before the folder's, and a shipped chart
// before a test's or an example's.
func (s *survey) named(fits func(name string) bool) []chartFolder {
	for _, shippedOnly := range []bool{true, false} {
		for _, nameOf := range []func(chartFolder) string{chartFolder.ownName, chartFolder.folderName} {
			var found []chartFolder
			for _, c := range s.charts {
				if fits(nameOf(c)) && (!shippedOnly || s.ships(c)) {
					found = append(found, c)
				}
			}
			if len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

func (s *survey) ships(c chartFolder) bool {
	return s.release.Classify(path.Join(c.dir, chartFile)) == rbac.Shipped
}

func (c chartFolder) name() string       { return cmp.Or(c.Name, path.Base(c.dir)) }
func (c chartFolder) ownName() string    { return c.Name }
func (c chartFolder) folderName() string { return folderName(c.dir) }
