// Package gitops reads Flux's HelmReleases and Argo CD's Applications as installs of what they name.
package gitops

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/kustomize"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// Channel makes one source of each HelmRelease and Application, as each overlay builds it.
var Channel = channel.Definition[scanned]{
	Channel: rbac.Channel{Name: "gitops", Precedence: 7, MatchOrder: 7, SelfContained: true, Templated: true,
		Deployed: true},
	Version: kustomize.Channel.Version + memo.CodeVersion(5),
	Wants:   func(name string) bool { return manifest.IsManifestName(name) || kustomize.IsFileName(name) },
	Scan:    scan,
	Read:    read,
}

var (
	fixtureFolder = regexp.MustCompile(`/(?:testdata|fixtures|e2e|tests)/`)
	// layoutFolder finds a folder near the top that has one folder for each cluster, namespace or application.
	layoutFolder = regexp.MustCompile(
		`^(?:[^/]+/)??(?:clusters|environments|envs|apps|applications|infrastructure|namespaces|tenants)/`)
)

// scanned says why a file is of interest. Its objects are parsed only in a release that has an install.
type scanned struct {
	Installs bool `json:",omitempty"`
}

func scan(name string, content []byte) *scanned {
	if kustomize.IsFileName(name) {
		return &scanned{}
	}
	content = yamltext.WithoutNUL(tree.Text(content))
	isFlux := search.Has(content, "fluxcd.")
	isLegacy := isFlux && search.Has(content, fluxLegacyGroup+"/")
	isFlux = isFlux && search.Has(content, fluxGroup+"/", fluxExtensionGroup+"/", fluxOperatorGroup+"/")
	switch {
	case (isFlux || isLegacy || search.Has(content, argoGroup+"/")) && yamltext.HasKind(content, installKinds...),
		isFlux && search.Has(content, "kustomize"+fluxGroup+"/") && search.Has(content, "sourceRef"):
		return &scanned{Installs: true}
	case len(content) < maxSupportSize && (isFlux || search.Has(content, kindConfigMap, kindSecret)) &&
		yamltext.HasKind(content, supportKinds...):
		return &scanned{}
	}
	return nil
}

func read(ctx context.Context, release *channel.Release, files []channel.File[scanned]) (channel.Result, error) {
	files = slices.DeleteFunc(files, func(f channel.File[scanned]) bool { return !counts(release, f) })
	if !slices.ContainsFunc(files, func(f channel.File[scanned]) bool { return f.Found.Installs }) {
		return channel.Result{}, nil
	}
	r := &reader{release: release, files: files, builder: kustomize.NewBuilder(ctx, release),
		templates: map[string][]string{}}
	if err := r.load(ctx); err != nil {
		return channel.Result{}, err
	}
	if err := r.deploy(ctx); err != nil {
		return channel.Result{}, err
	}
	r.reportTemplates()
	objects := slices.DeleteFunc(slices.Clone(r.objects), func(o *object) bool { return installers[o.kind()] == nil })
	for i, name := range names(objects) {
		if err := r.install(ctx, objects[i], name); err != nil {
			return channel.Result{}, err
		}
	}
	nameApart(r.sources)
	return channel.Result{Sources: r.sources}, nil
}

// counts takes "clusters/test" and "apps/tools" for the names of a cluster and a namespace.
func counts(release *channel.Release, f channel.File[scanned]) bool {
	if release.Counts(f.Class) {
		return true
	}
	layout := layoutFolder.FindString(f.Path)
	byName := slices.Contains([]rbac.Class{rbac.Test, rbac.Example, rbac.Tooling}, f.Class)
	return byName && layout != "" && release.Counts(release.Classify(path.Clean(layout))) &&
		!fixtureFolder.MatchString(f.Path)
}

// install adds the source of an object. One that follows a branch of this repository has a second, for what the
// branch holds.
func (r *reader) install(ctx context.Context, o *object, name string) error {
	in := &install{reader: r, object: o}
	if err := in.read(ctx); err != nil {
		return err
	}
	if in.branch == "" || !in.lacksPath {
		r.add(in.finish(name))
	}
	if in.branch == "" {
		return nil
	}
	tip := &install{reader: r, object: o, atTip: true}
	err := tip.read(ctx)
	r.add(tip.finish(name + "@" + in.branch))
	return err
}

func (r *reader) add(source rbac.Source) {
	if !source.Empty() || len(source.Notes) > 0 {
		r.sources = append(r.sources, source)
	}
}

// names have an object's folder, so that they survive the renaming of a file. Where several clusters deploy that
// folder, they have the cluster's.
func names(objects []*object) []string {
	in := func(dir string, o *object) string {
		return dir + "#" + path.Join(o.Metadata.Namespace, o.Metadata.Name)
	}
	uses := map[string]int{}
	for _, o := range objects {
		uses[o.Kind+in(o.folder(), o)]++
	}
	all := make([]string, len(objects))
	for i, o := range objects {
		all[i] = in(o.folder(), o)
		if uses[o.Kind+all[i]] > 1 {
			all[i] = in(o.cluster(), o)
		}
	}
	return all
}

// nameApart numbers the later ones of a name, as when a folder has one file for each cluster.
func nameApart(sources []rbac.Source) {
	seen := map[string]int{}
	for i, source := range sources {
		seen[source.Name]++
		if n := seen[source.Name]; n > 1 {
			sources[i].Name = fmt.Sprintf("%s#%d", source.Name, n)
		}
	}
}
