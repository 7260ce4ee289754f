// Package gitops reads Flux's HelmReleases and Argo CD's Applications as installs of what they name.
package gitops

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/kustomize"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// Channel makes one source of each HelmRelease and Application, as each overlay builds it.
var Channel = channel.Definition[scanned]{
	Channel: rbac.Channel{Name: "gitops", Precedence: 7, MatchOrder: 7, SelfContained: true, Templated: true,
		Deployed: true},
	Version: kustomize.Channel.Version + memo.CodeVersion(1),
	Wants:   func(name string) bool { return manifest.IsManifestName(name) || kustomize.IsFileName(name) },
	Scan:    scan,
	Read:    read,
}

var (
	installKind = kindPattern(installKinds)
	supportKind = kindPattern(supportKinds)
)

// scanned says why a file is of interest. Its objects are parsed only in a release that has an install.
type scanned struct {
	Installs bool `json:",omitempty"`
}

func kindPattern(kinds []string) *regexp.Regexp {
	return regexp.MustCompile(`kind["']?\s*:\s*["']?(?:` + strings.Join(kinds, "|") + `)\b`)
}

func scan(name string, content []byte) *scanned {
	if kustomize.IsFileName(name) {
		return &scanned{}
	}
	content = tree.Text(content)
	has := func(text string) bool { return bytes.Contains(content, []byte(text)) }
	isFlux := has(fluxGroup + "/")
	switch {
	case (isFlux || has(argoGroup+"/") || has(fluxLegacyGroup+"/")) && installKind.Match(content),
		has("kustomize"+fluxGroup+"/") && has("sourceRef"):
		return &scanned{Installs: true}
	case (isFlux || has(kindConfigMap) || has(kindSecret)) && len(content) < maxSupportSize &&
		supportKind.Match(content):
		return &scanned{}
	}
	return nil
}

func read(ctx context.Context, release *channel.Release, files []channel.File[scanned]) (channel.Result, error) {
	files = slices.DeleteFunc(files, func(f channel.File[scanned]) bool { return !release.Counts(f.Class) })
	if !slices.ContainsFunc(files, func(f channel.File[scanned]) bool { return f.Found.Installs }) {
		return channel.Result{}, nil
	}
	r := &reader{release: release}
	if err := r.load(ctx, files); err != nil {
		return channel.Result{}, err
	}
	for _, o := range r.objects {
		how := installers[o.kind()]
		if how == nil {
			continue
		}
		in := &install{reader: r, object: o}
		if err := how(in, ctx); err != nil {
			return channel.Result{}, err
		}
		if source := in.finish(); !source.Empty() || len(source.Notes) > 0 {
			r.sources = append(r.sources, source)
		}
	}
	nameApart(r.sources)
	return channel.Result{Sources: r.sources}, nil
}

// sourceName has the root that builds the object, or else its folder, so that it survives the renaming of a file.
func sourceName(o *object) string {
	dir := o.root
	if dir == "" {
		dir = path.Dir(o.at.Path)
	}
	return dir + "#" + path.Join(o.Metadata.Namespace, o.Metadata.Name)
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
