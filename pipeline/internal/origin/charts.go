package origin

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/fetch"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/gitrepo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

const (
	// maxArchiveDepth is how many folders deep packaged charts are looked for.
	maxArchiveDepth = 4
	// maxFailedDownloads tells a few broken archives from a server that is not worth asking for the rest.
	maxFailedDownloads = 10
)

// packaged is one version of one chart.
type packaged struct {
	Release
	name, version string
	// file is where a chart in git lies.
	file archive
}

type archive struct {
	path string
	hash tree.Hash
}

func fromIndex(ctx context.Context, endpoint fetch.Endpoint, request Request) (*Listing, error) {
	versions, err := fetch.ChartIndex(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	var charts []packaged
	for _, v := range versions {
		chart := packaged{name: v.Name, version: v.Version}
		chart.Object = v.Digest
		chart.SetTime(v.Created)
		chart.Open = func(ctx context.Context) (tree.Tree, error) {
			content, err := fetch.ChartArchive(ctx, request.Cache, endpoint, v)
			var b tree.Builder
			b.Add(strings.ReplaceAll(v.Name+"-"+v.Version, "/", "-")+".tgz", tree.File, content)
			return b.Tree(), err
		}
		charts = append(charts, chart)
	}
	l := &Listing{Ignored: map[string]string{}}
	charts, err = l.chooseCharts(charts, regexp.MustCompile(request.Tags), request)
	for _, chart := range charts {
		stored, known := request.Known[chart.Tag]
		if !known || stored.Object != chart.Object {
			if _, err := chart.Open(ctx); err != nil {
				if l.Failures = append(l.Failures, fmt.Errorf("%s: %w", chart.Tag, err)); len(l.Failures) == maxFailedDownloads {
					return nil, errors.Join(l.Failures...)
				}
				if chart.Release.Release = stored; !known {
					continue
				}
			}
		}
		l.Releases = append(l.Releases, chart.Release)
	}
	return l, err
}

// addPackagedCharts takes the archives at HEAD as releases, each dated by the commit that brought it.
func (l *Listing) addPackagedCharts(wanted *regexp.Regexp, request Request) error {
	ref, err := l.Repo.Resolve("HEAD")
	if err != nil {
		return nil // no commits yet
	}
	head, err := l.Repo.Commit(ref.Object)
	if err != nil {
		return err
	}
	files, err := archivesIn(head.Tree, ".", 0)
	if err != nil {
		return err
	}
	var charts []packaged
	for _, file := range files {
		chart := packaged{file: file}
		content, err := l.Repo.Blob(file.hash)
		if err == nil {
			chart.name, chart.version, err = helm.Identify(content)
		}
		if err != nil {
			l.Ignored[file.path] = "it cannot be read as a packaged chart: " + err.Error()
			continue
		}
		chart.Object = file.hash.String()
		chart.Open = func(context.Context) (tree.Tree, error) {
			var b tree.Builder
			b.AddLazy(file.path, tree.File, file.hash, func() ([]byte, error) { return l.Repo.Blob(file.hash) })
			return b.Tree(), nil
		}
		charts = append(charts, chart)
	}
	if charts, err = l.chooseCharts(charts, wanted, request); err != nil {
		return err
	}
	for _, chart := range charts {
		if stored := request.Known[chart.Tag]; stored.Object == chart.Object {
			chart.Commit, chart.ReleasedAt = stored.Commit, stored.ReleasedAt
		} else {
			commit := l.firstCommitWith(head, chart.file)
			chart.Commit = commit.Hash
			chart.SetTime(commit.Time)
		}
		l.Releases = append(l.Releases, chart.Release)
	}
	return nil
}

// chooseCharts gives each wanted version its tag: the bare version for a single chart, else NAME-VERSION.
func (l *Listing) chooseCharts(charts []packaged, wanted *regexp.Regexp, request Request) ([]packaged, error) {
	var names []string
	for _, chart := range charts {
		names = append(names, chart.name)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if request.Chart != "" && !slices.Contains(names, request.Chart) {
		return nil, fmt.Errorf("chart: in the config: %s", suggest.Unknown("chart", request.Chart, names).Error())
	}
	var chosen []packaged
	taken := map[string]bool{}
	for _, chart := range charts {
		if request.Chart != "" && chart.name != request.Chart {
			continue
		}
		if chart.Tag = chart.version; len(names) > 1 && request.Chart == "" {
			chart.Tag = chart.name + "-" + chart.version
		}
		var isWanted bool
		if chart.Version, isWanted = l.versionOf(chart.Tag, wanted); !isWanted || taken[chart.Tag] {
			continue
		}
		chart.Kind, taken[chart.Tag] = store.KindChart, true
		// An index's dates are those of its last regeneration, so the first one seen stays.
		if stored, known := request.Known[chart.Tag]; known && stored.Object == chart.Object {
			chart.ReleasedAt = stored.ReleasedAt
		}
		chosen = append(chosen, chart)
	}
	return chosen, nil
}

func archivesIn(t tree.Tree, dir string, depth int) ([]archive, error) {
	entries, err := t.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	// Archives inside a chart's folder are its dependencies.
	if depth > 0 && slices.ContainsFunc(entries, func(e tree.Entry) bool { return e.Name == "Chart.yaml" }) {
		return nil, nil
	}
	var found []archive
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		switch {
		case entry.Kind == tree.File && strings.EqualFold(path.Ext(name), ".tgz"):
			found = append(found, archive{name, entry.Hash})
		case entry.Kind == tree.Dir && depth < maxArchiveDepth:
			below, err := archivesIn(t, name, depth+1)
			if err != nil {
				return nil, err
			}
			found = append(found, below...)
		}
	}
	return found, nil
}

// firstCommitWith follows first parents for as long as the file is there unchanged.
func (l *Listing) firstCommitWith(commit gitrepo.Commit, file archive) gitrepo.Commit {
	for len(commit.Parents) > 0 {
		parent, err := l.Repo.Commit(commit.Parents[0])
		if err != nil {
			break
		}
		if entry, _, err := parent.Tree.Lookup(file.path); err != nil || entry.Hash != file.hash {
			break
		}
		commit = parent
	}
	return commit
}
