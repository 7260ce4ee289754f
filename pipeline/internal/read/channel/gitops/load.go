package gitops

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/kustomize"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

// reader is the reading of one release.
type reader struct {
	release *channel.Release
	objects []*object
	sources []rbac.Source
}

// parsedFile is shared between releases, so its locations have no path.
type parsedFile struct {
	objects []object
	// invalid are the documents that may be installs and cannot be read.
	invalid []manifest.SyntaxError
}

// load takes each object as the overlays build it, and as it is written if none does.
func (r *reader) load(ctx context.Context, files []channel.File[scanned]) error {
	var kustomizations []string
	for _, f := range files {
		if kustomize.IsFileName(path.Base(f.Path)) {
			kustomizations = append(kustomizations, f.Path)
		}
	}
	overlays, err := kustomize.BuildKinds(ctx, r.release, kustomizations, installKinds, supportKinds)
	if err != nil {
		return err
	}
	for _, root := range overlays.Roots {
		for _, built := range root.Objects {
			o := &object{at: built.At, root: root.Dir}
			if json.Unmarshal([]byte(built.JSON), o) == nil { // kustomize has checked its kind and name
				r.objects = append(r.objects, o)
			}
		}
		r.addGaps(root.Dir, root.Gaps...)
	}
	for _, f := range files {
		if !overlays.Used[f.Path] {
			r.loadFile(f)
		}
	}
	return nil
}

func (r *reader) loadFile(f channel.File[scanned]) {
	key := memo.NewKey("gitops", string(f.Hash[:]))
	parsed, err := memo.Transient(r.release.Cache, key, func() (parsedFile, error) {
		text, err := r.release.Tree.Text(f.Hash)
		return parse(text), err
	})
	if err != nil {
		r.addGaps(f.Path, channel.Unreadable(f.Path, f.Hash, err))
		return
	}
	if dir, inChart := r.chartAround(f.Path); inChart {
		r.reportTemplate(f, dir, parsed)
		return
	}
	for _, o := range parsed.objects {
		o.at.Path = f.Path
		r.objects = append(r.objects, &o)
	}
	for _, invalid := range parsed.invalid {
		r.addGaps(f.Path, rbac.Gap{At: rbac.Location{Path: f.Path, Line: invalid.Line},
			Reason: "this HelmRelease or Application cannot be read: " + invalid.Cause})
	}
}

func parse(text []byte) (parsed parsedFile) {
	for d := range yamltext.Split(text) {
		installs := installKind.Match(d.Text)
		isDefinition := strings.Contains(string(d.Text), "\nkind: CustomResourceDefinition")
		if isDefinition || !installs && !supportKind.Match(d.Text) {
			continue
		}
		o := object{at: rbac.Location{Line: d.LinesBefore + 1}}
		if invalid := decode(d.Text, &o); invalid == nil {
			parsed.objects = append(parsed.objects, o)
		} else if installs && ownInstallKind.Match(d.Text) {
			invalid.Line += d.LinesBefore
			parsed.invalid = append(parsed.invalid, *invalid)
		}
	}
	return parsed
}

// chartAround returns the chart that a file is a template of.
func (r *reader) chartAround(name string) (string, bool) {
	before, _, found := strings.Cut("/"+name, "/templates/")
	dir := cmp.Or(strings.TrimPrefix(before, "/"), ".")
	_, _, err := r.release.Tree.Lookup(path.Join(dir, "Chart.yaml"))
	return dir, found && err == nil
}

// reportTemplate makes a gap of a chart that installs further charts. It is fed by the chart's values.
func (r *reader) reportTemplate(f channel.File[scanned], dir string, parsed parsedFile) {
	installs := func(o object) bool { return slices.Contains(installKinds, o.Kind) && installers[o.kind()] != nil }
	if len(parsed.invalid) == 0 && !slices.ContainsFunc(parsed.objects, installs) {
		return
	}
	parts := []string{f.Hash.String()}
	entries, _ := r.release.Tree.ReadDir(dir) // its Chart.yaml was found
	for _, e := range entries {
		if strings.HasPrefix(e.Name, "values") {
			parts = append(parts, e.Hash.String())
		}
	}
	r.addGaps(f.Path, rbac.Gap{At: rbac.Location{Path: f.Path}, Content: hashOf(parts...),
		Reason: "a HelmRelease or Application that a chart renders is not followed; " +
			"audit what it installs as a component"})
}

func (r *reader) addGaps(name string, gaps ...rbac.Gap) {
	if len(gaps) > 0 {
		r.sources = append(r.sources,
			rbac.Source{Name: name, Path: name, Class: r.release.Classify(name), Objects: rbac.Objects{Gaps: gaps}})
	}
}

// find returns the object that another names: the one of its own build, or else the nearest in the repository.
func (r *reader) find(from *object, ref objectReference) (*object, error) {
	namespace := cmp.Or(ref.Namespace, from.Metadata.Namespace)
	var nearest []*object
	best := -1
	for _, o := range r.objects {
		mayBeThere := namespace == "" || o.Metadata.Namespace == "" || o.Metadata.Namespace == namespace
		if o.Kind != ref.Kind || o.Metadata.Name != ref.Name || !mayBeThere {
			continue
		}
		switch n := nearness(from, o); {
		case n > best:
			best, nearest = n, []*object{o}
		case n == best:
			nearest = append(nearest, o)
		}
	}
	if len(nearest) == 0 {
		return nil, fmt.Errorf("the %s %s is %w", ref.Kind, ref.Name, errNotHeld)
	}
	for _, o := range nearest {
		if o.content() != nearest[0].content() {
			return nil, fmt.Errorf("%s and %s state the %s %s differently",
				nearest[0].at.Path, o.at.Path, ref.Kind, ref.Name)
		}
	}
	return nearest[0], nil
}

// nearness counts the folder names that two objects share, as "apps/prod" and "sources/prod" do. One build outweighs
// them all.
func nearness(a, b *object) int {
	const sameBuild = 1 << 20
	if a.root != "" && a.root == b.root {
		return sameBuild
	}
	folders := func(o *object) []string { return strings.Split(cmp.Or(o.root, path.Dir(o.at.Path)), "/") }
	theirs := folders(b)
	return len(slices.DeleteFunc(folders(a), func(name string) bool { return !slices.Contains(theirs, name) }))
}
