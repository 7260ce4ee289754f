// Package helm renders charts from a tree with Helm's own engine, offline and in the sandbox.
package helm

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

var version = manifest.Version +
	memo.CodeVersion(3, "helm.sh/helm/v4", "github.com/Masterminds/sprig/v3", "github.com/Masterminds/semver/v3", "k8s.io/client-go")

// Channel reads chart folders and packaged charts. Job must have been passed to sandbox.ServeIfChild.
var Channel = channel.Definition[found]{
	Channel: rbac.Channel{Name: "helm", Precedence: 2, MatchOrder: 4, SelfContained: true, Templated: true},
	Version: version,
	Wants:   wants,
	Scan:    scan,
	Read:    read,
}

// found is a chart, or a large definition.
type found struct {
	identity
	// definition is the file without its schemas. It is not stored: it only spares this sync a second reading.
	definition string
}

// Rendered is what a chart installs.
type Rendered struct {
	// Objects has those of all documents, and the gaps of the whole chart.
	rbac.Objects
	Documents []Document
}

// Document is one YAML document of a render.
type Document struct {
	Text string
	// Objects is what the text states, located in the chart's files and in the release's namespace unless it names one.
	Objects rbac.Objects `json:",omitzero"`
}

// Render returns what the chart in dir installs, with the YAML layers of values laid over its own in order.
// An empty releaseName is the chart's name, and an empty namespace is unknown. A chart that cannot be read gives gaps.
func Render(
	ctx context.Context, release *channel.Release, dir, releaseName, namespace string, values []string,
) (Rendered, error) {
	s := settings{Folder: folderName(dir), Release: releaseName, Namespace: namespace, Values: values, KeepText: true}
	out, err := listFolder(release, path.Clean(dir)).render(ctx, release, s)
	return Rendered{out.Shipped, out.Documents}, err
}

func wants(name string) bool { return isChart(name) || manifest.IsManifestName(name) }

func scan(name string, content []byte) *found {
	switch {
	case isArchive(name):
		if id, err := identifyArchive(content); !errors.Is(err, errNoChart) {
			return &found{identity: id}
		}
	case isChart(name):
		id, _ := identify(content)
		return &found{identity: id}
	case isLargeDefinition(content):
		if text := chartText(content); len(text) <= maxKept {
			return &found{definition: string(text)}
		}
	}
	return nil
}

func read(ctx context.Context, release *channel.Release, files []channel.File[found]) (channel.Result, error) {
	var result channel.Result
	var charts []channel.File[found]
	for _, f := range files {
		if f.Found.definition != "" {
			offerText(release, f.Hash, f.Found.definition)
		} else if isChart(path.Base(f.Path)) {
			if charts = append(charts, f); !isArchive(f.Path) {
				result.Owned = append(result.Owned, path.Dir(f.Path))
			}
		}
	}
	result.Owned = slices.Compact(result.Owned)
	for pending := topCharts(release, charts); len(pending) > 0; {
		// A chart comes before those that it links to, which it may turn out to install.
		next := max(0, slices.IndexFunc(pending, func(c topChart) bool { return !slices.ContainsFunc(pending, c.isLinkedFrom) }))
		chart := pending[next]
		sources, installed, err := chart.sources(ctx, release)
		if err != nil {
			return channel.Result{}, err
		}
		result.Sources = append(result.Sources, sources...)
		pending = slices.DeleteFunc(pending, func(c topChart) bool {
			return c.path == chart.path || slices.Contains(installed, rbac.Location{Path: c.path})
		})
	}
	return result, nil
}

// sources renders a chart with its defaults and with each profile that is meant for it. It also returns the subcharts that the defaults install.
func (c topChart) sources(ctx context.Context, release *channel.Release) (sources []rbac.Source, installed []rbac.Location, err error) {
	var hidden [][]rbac.Note
	for _, profile := range slices.Concat([]channel.Profile{{}}, release.Profiles) {
		if profile.Chart != "" && profile.Chart != c.name && path.Clean(profile.Chart) != c.source {
			continue
		}
		s := settings{Namespace: profile.Namespace, Values: []string{profile.Values}, APIVersions: profile.APIVersions, KubeVersion: profile.KubeVersion}
		if c.Name == "" {
			s.Folder = c.name
		}
		out, err := c.render(ctx, release, s)
		if err != nil {
			return nil, nil, err
		}
		if profile.Name == "" {
			installed = out.Subcharts
		}
		if failed := len(out.Shipped.Gaps) > 0 && len(out.Shipped.Roles)+len(out.Hidden) == 0; !failed {
			hidden = append(hidden, out.Hidden)
		}
		source := rbac.Source{Name: c.source, Path: c.path, Class: c.class, Profile: profile.Name, Prefix: c.name + "-"}
		tests := source
		tests.Name, tests.Class, tests.Objects = c.source+"#tests", rbac.Test, out.Tests
		if profile.Name != "" {
			source.Name += "@" + profile.Name
			tests.Name += "@" + profile.Name
		}
		source.Objects, source.Notes = withoutExcluded(release, out.Shipped), out.Assumed
		sources = append(sources, source)
		if !tests.Empty() {
			sources = append(sources, tests)
		}
	}
	sources[0].Notes = append(sources[0].Notes, hiddenInAll(hidden)...)
	return slices.DeleteFunc(sources, func(s rbac.Source) bool { return s.Empty() && len(s.Notes) == 0 }), installed, nil
}

// withoutExcluded lets the config exclude single templates. It edits o.
func withoutExcluded(release *channel.Release, o rbac.Objects) rbac.Objects {
	excluded := func(at rbac.Location) bool { return release.Classify(at.Path) == rbac.Excluded }
	o.Roles = slices.DeleteFunc(o.Roles, func(r rbac.Role) bool { return excluded(r.At) })
	o.Bindings = slices.DeleteFunc(o.Bindings, func(b rbac.Binding) bool { return excluded(b.At) })
	o.Problems = slices.DeleteFunc(o.Problems, func(p rbac.Problem) bool { return excluded(p.At) })
	o.Gaps = slices.DeleteFunc(o.Gaps, func(g rbac.Gap) bool { return excluded(g.At) })
	return o
}

// hiddenInAll keeps what every render left off, by itself or with the subchart around it.
func hiddenInAll(renders [][]rbac.Note) []rbac.Note {
	var kept []rbac.Note
	for _, note := range slices.Concat(renders...) {
		hides := func(n rbac.Note) bool {
			return n.At == note.At || n.At.Line == 0 && tree.Within(note.At.Path, n.At.Path)
		}
		shown := slices.ContainsFunc(renders, func(notes []rbac.Note) bool { return !slices.ContainsFunc(notes, hides) })
		if !shown && !slices.Contains(kept, note) {
			kept = append(kept, note)
		}
	}
	return kept
}
