package helm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// minOtherSeries is how many other charts must have tags of their own before a repository is taken for one of charts,
// whatever else it holds.
const minOtherSeries = 2

// Tag is what a release's tag and the config say about the chart that it releases.
type Tag struct {
	// Chart is the one that the config names.
	Chart   string
	Version release.Version
	Series  release.Series
}

// Released is the part of a tree that a tag releases. It is empty for the whole tree.
type Released struct {
	// Charts are the folders of the charts that the tag names.
	Charts []string
	// Paths are those that belong to them and to their dependencies. Others are the folders of all other charts.
	Paths, Others []string
	// WithLoose says that the files outside all charts are released too.
	WithLoose bool
	Reason    rbac.Reason
}

// extent is how much of a tree a tag releases.
type extent int

const (
	wholeTree extent = iota
	chartAlone
	allButOtherCharts
)

// releaseRules say how much a tag releases. The first that matches decides, and if none does, the tag
// releases the whole tree. They go by the repository's tags before its files, so that a series keeps its answer.
var releaseRules = []struct {
	name   string
	extent extent
	match  func(tagged) (evidence string, matches bool)
}{
	{"configured", chartAlone, func(t tagged) (string, bool) {
		return "the config names it under chart:", t.Chart != ""
	}},
	{"chart-word", chartAlone, saysChart},
	{"no-chart", wholeTree, func(t tagged) (string, bool) { return "", len(t.charts) == 0 }},
	{"many-series", chartAlone, amongManySeries},
	{"has-chart-series", wholeTree, hasChartSeries},
	{"beside-plain", chartAlone, besidePlainTags},
	{"names-chart", allButOtherCharts, namesChart},
}

// tagged is a tag with the tree that it points at.
type tagged struct {
	Tag
	prefix release.Prefix
	survey *survey
	// charts are those that the config or the tag names.
	charts []chartFolder
}

// ReleasedBy returns what a tag releases. If the tree lacks the chart that the config names, it has only a Reason.
func ReleasedBy(tag Tag, files *channel.Release) Released {
	t := tagged{Tag: tag, prefix: release.ParsePrefix(tag.Version.Family), survey: &survey{release: files}}
	if t.Chart == "" && t.prefix.Whole == "" {
		return Released{}
	}
	t.survey.walk(".", files.Tree.Root, 0)
	if t.survey.visited > maxSurveyed {
		return Released{}
	}
	t.charts = t.namedCharts()
	for _, rule := range releaseRules {
		if evidence, matches := rule.match(t); matches && rule.extent != wholeTree {
			return t.released(rbac.Reason{Rule: rule.name, Evidence: evidence}, rule.extent)
		} else if matches {
			break
		}
	}
	return Released{}
}

func (t tagged) namedCharts() []chartFolder {
	if t.Chart != "" {
		return t.survey.named(func(name string) bool { return name == t.Chart })
	}
	charts := t.survey.named(t.prefix.Names)
	if len(charts) == 0 && t.prefix.SaysChart {
		return slices.DeleteFunc(slices.Clone(t.survey.charts), func(c chartFolder) bool { return !t.survey.ships(c) })
	}
	return charts
}

func (t tagged) released(reason rbac.Reason, extent extent) Released {
	r := Released{Reason: reason, WithLoose: extent == allButOtherCharts}
	files := t.survey.release
	charts := t.charts
	if r.WithLoose {
		charts = slices.Concat(charts, t.companions())
	}
	for _, c := range charts {
		r.Charts = append(r.Charts, c.dir)
		r.Paths = append(r.Paths, ownedBy(files.Tree, c.dir)...)
		for _, m := range listFolder(files, c.dir).mounts {
			r.Paths = append(r.Paths, m.path)
		}
	}
	for _, c := range t.survey.charts {
		overlaps := func(name string) bool { return tree.Within(name, c.dir) || tree.Within(c.dir, name) }
		if c.dir != "." && !slices.ContainsFunc(r.Paths, overlaps) {
			r.Others = append(r.Others, c.dir)
		}
	}
	return r
}

// saysChart needs another series, since a project's only tags are its main releases whatever they are called.
func saysChart(t tagged) (string, bool) {
	hasOthers := t.Series.HasPlain || len(t.Series.Others) > 0
	return fmt.Sprintf("its prefix %q says so", t.Version.Family), t.prefix.SaysChart && hasOthers && len(t.charts) > 0
}

func amongManySeries(t tagged) (string, bool) {
	return "other charts have tags of their own", t.otherSeries() >= minOtherSeries
}

// namesChart does not let an example that has the project's name push out the charts that ship.
func namesChart(t tagged) (string, bool) {
	return "its prefix is the chart's name", slices.ContainsFunc(t.charts, t.survey.ships) || t.otherSeries() > 0
}

// otherSeries counts the other charts that have tags of their own.
func (t tagged) otherSeries() (count int) {
	for _, c := range t.survey.charts {
		if !slices.Contains(t.charts, c) && t.hasSeries(c) {
			count++
		}
	}
	return count
}

func (t tagged) hasSeries(c chartFolder) bool {
	return slices.ContainsFunc(t.Series.Others, func(p release.Prefix) bool { return !p.SaysChart && p.Names(c.name()) })
}

// companions returns the charts such as mill-agent beside mill, which no other tag would release.
func (t tagged) companions() []chartFolder {
	return slices.DeleteFunc(slices.Clone(t.survey.charts), func(c chartFolder) bool {
		return !strings.HasPrefix(c.name(), t.charts[0].name()+"-") || t.hasSeries(c) || !t.survey.ships(c)
	})
}

func hasChartSeries(t tagged) (string, bool) {
	return "", slices.ContainsFunc(t.Series.Others, func(p release.Prefix) bool {
		return p.SaysChart && (p.Name == "" || p.Name == t.prefix.Name)
	})
}

func besidePlainTags(t tagged) (string, bool) {
	hasVersion := func(c chartFolder) bool {
		v, isVersion := release.ParseVersion(c.Version)
		return isVersion && release.Compare(v, t.Version) == 0
	}
	return "it has the chart's version, and the project has plain tags",
		t.Series.BesidePlain && slices.ContainsFunc(t.charts, hasVersion)
}
