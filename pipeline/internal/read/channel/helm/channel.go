// Package helm renders charts from a tree with Helm's own engine, offline and in the sandbox.
package helm

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

var version = manifest.Version + builtin.Version() + memo.CodeVersion(12,
	"helm.sh/helm/v4", "github.com/Masterminds/sprig/v3", "github.com/Masterminds/semver/v3", "k8s.io/client-go",
	"github.com/santhosh-tekuri/jsonschema/v6")

// Channel reads chart folders and packaged charts. Job must have been passed to sandbox.ServeIfChild.
var Channel = channel.Definition[scanned]{
	Channel: rbac.Channel{Name: "helm", Precedence: 2, MatchOrder: 4, SelfContained: true, Templated: true},
	Version: version,
	Wants:   wants,
	Scan:    scan,
	Read:    read,
}

// scanned is what the walk learns from a file: the identity of a chart,
// or the text of a large CustomResourceDefinition.
type scanned struct {
	identity
	// definition is the file without its schemas.
	// It is not stored, and only spares this sync from unpacking the file again.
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

// TemplateFlags say how a program runs "helm template". The zero value stands for "helm install".
type TemplateFlags struct {
	// Offline gives the API versions that Helm assumes when it has no cluster to ask.
	Offline             bool
	SkipHooks, SkipCRDs bool
}

// Install is how a chart is installed.
type Install struct {
	// An empty Release is the chart's name, and an empty Namespace is unknown.
	Release, Namespace string
	// Values are layers of YAML, laid over the chart's own in order.
	Values []string
	// Defaults, if there are any, are layers that replace the chart's own.
	Defaults    []string
	APIVersions []string
	KubeVersion string
	Template    TemplateFlags
	// Wanted are words that make a chart without RBAC worth rendering.
	Wanted []string
}

// Render returns what the chart in dir installs. A chart that cannot be read gives gaps.
func Render(ctx context.Context, release *channel.Release, dir string, in Install) (Rendered, error) {
	s := settings{Folder: folderName(dir), Release: in.Release, Namespace: in.Namespace, Values: in.Values,
		APIVersions: in.APIVersions, KubeVersion: in.KubeVersion, Template: in.Template, KeepText: true,
		Defaults: in.Defaults, Wanted: in.Wanted}
	out, err := list(release, path.Clean(dir)).withDependencies(ctx, release).render(ctx, release, s)
	return Rendered{out.Shipped, out.Documents}, err
}

func wants(name string) bool { return isChart(name) || manifest.IsManifestName(name) }

func scan(name string, content []byte) *scanned {
	switch {
	case isArchive(name):
		if id, err := identifyArchive(content); !errors.Is(err, errNoChart) {
			return &scanned{identity: id}
		}
	case isChart(name):
		id, _ := identify(content)
		return &scanned{identity: id}
	case isLargeDefinition(content):
		if text := chartText(content); len(text) <= maxCachedText {
			return &scanned{definition: string(text)}
		}
	}
	return nil
}

func read(ctx context.Context, release *channel.Release, files []channel.File[scanned]) (channel.Result, error) {
	var result channel.Result
	var charts []channel.File[scanned]
	for _, f := range files {
		if f.Found.definition != "" {
			cacheText(release, f.Hash, f.Found.definition)
		} else if isChart(path.Base(f.Path)) {
			charts = append(charts, f)
			if !isArchive(f.Path) {
				result.Owned = append(result.Owned, ownedBy(release.Tree, path.Dir(f.Path))...)
			}
		}
	}
	result.Owned = slices.Compact(result.Owned)
	for pending := topCharts(release, charts); len(pending) > 0; {
		// A chart is rendered before those that it links to,
		// because they are no sources of their own if it installs them.
		isUnlinked := func(c topChart) bool { return !slices.ContainsFunc(pending, c.isLinkedFrom) }
		chart := pending[max(0, slices.IndexFunc(pending, isUnlinked))]
		chart.listing = chart.withDependencies(ctx, release)
		sources, installed, err := chart.sources(ctx, release)
		if err != nil {
			return channel.Result{}, err
		}
		result.Sources = append(result.Sources, sources...)
		if chart.path == "." {
			result.Owned = append(result.Owned, templatedFiles(release.Tree, sources)...)
		}
		pending = slices.DeleteFunc(pending, func(c topChart) bool {
			return c.path == chart.path || slices.Contains(installed, rbac.Location{Path: c.path})
		})
	}
	return result, nil
}
