package helm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// topChart is a chart that is installed by itself.
type topChart struct {
	identity
	listing
	// name is that of the chart, or of its folder; source is that of its rbac.Source.
	name, source string
	class        rbac.Class
}

// topCharts returns the charts whose class counts, without their subcharts and without older packaged versions.
func topCharts(release *channel.Release, files []channel.File[scanned]) []topChart {
	var all []topChart
	for _, f := range files {
		dir := path.Dir(f.Path)
		c := topChart{identity: f.Found.identity, class: f.Class}
		switch {
		case !release.Counts(f.Class) || c.Library:
			continue
		case isArchive(f.Path):
			c.name = cmp.Or(c.Name, strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path)))
			c.source = path.Join(dir, c.name)
			c.listing = listArchive(f.Path, f.Hash)
		default:
			// Chart.yaml sorts after its template, and replaces it.
			all = slices.DeleteFunc(all, func(other topChart) bool { return other.path == dir })
			c.name = cmp.Or(c.Name, folderName(dir))
			c.source = dir
			c.listing = listFolder(release, dir)
		}
		all = append(all, c)
	}
	var top []topChart
	for _, c := range all {
		if slices.ContainsFunc(all, c.isSupersededBy) {
			continue
		}
		if c.packaged && slices.ContainsFunc(all, func(other topChart) bool { return other.path == c.source }) {
			c.source += ".tgz"
		}
		top = append(top, c)
	}
	return top
}

// isSupersededBy reports whether other is a later package of the same chart, or holds c as a subchart.
func (c topChart) isSupersededBy(other topChart) bool {
	switch {
	case c.path == other.path:
		return false
	case c.packaged && other.packaged:
		order := cmp.Or(compareVersions(c.Version, other.Version), cmp.Compare(c.path, other.path))
		return c.source == other.source && order < 0
	case other.packaged || !tree.Within(c.path, other.path):
		return false
	}
	return tree.Within(c.path, path.Join(other.path, "charts")) || c.isLinkedFrom(other)
}

func (c topChart) isLinkedFrom(other topChart) bool {
	return c.path != other.path && slices.ContainsFunc(other.mounts, func(m mount) bool {
		return tree.Within(m.name, "charts") && tree.Within(c.path, m.path)
	})
}

func compareVersions(a, b string) int {
	x, errA := semver.NewVersion(a)
	y, errB := semver.NewVersion(b)
	if errA != nil || errB != nil {
		return cmp.Compare(a, b)
	}
	return x.Compare(y)
}
