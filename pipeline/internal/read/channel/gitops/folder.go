package gitops

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/kustomize"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// maxEntries bounds the files and folders of one Application.
const maxEntries = 20_000

// overlaySettings is what an install lays over a kustomization, under the names that one has for it.
type overlaySettings struct {
	Namespace  string          `json:"namespace,omitempty"`
	NamePrefix string          `json:"namePrefix,omitempty"`
	NameSuffix string          `json:"nameSuffix,omitempty"`
	Patches    json.RawMessage `json:"patches,omitempty"`
	Components []string        `json:"components,omitempty"`
}

type argoDirectory struct {
	Recurse bool   `json:"recurse"`
	Include string `json:"include"`
	Exclude string `json:"exclude"`
}

// folder is one that a Flux Kustomization or an Application deploys.
type folder struct {
	dir      string
	settings overlaySettings
	// directory picks the files of one without a kustomization.
	directory argoDirectory
	// namespace is that of the objects which name none.
	namespace string
	isFlux    bool
	postBuild *postBuild
}

// isOwn reports whether a path is in the release, and not in what a reference led to.
func isOwn(name string) bool {
	mount, _ := channel.Mounted(name)
	return mount == ""
}

func (s overlaySettings) isEmpty() bool {
	return s.Namespace+s.NamePrefix+s.NameSuffix == "" && len(s.Patches)+len(s.Components) == 0
}

// addFolder adds a folder's RBAC. The HelmReleases and Applications in it are installs of their own.
func (in *install) addFolder(ctx context.Context, f folder) error {
	if isOwn(f.dir) && in.release.Classify(f.dir) == rbac.Excluded {
		return nil
	}
	if in.planning {
		in.folders = append(in.folders, f)
		return nil
	}
	overlay, files := in.overlay(f)
	applied, err := in.apply(ctx, f, overlay)
	if err != nil {
		return err
	}
	if !f.isFlux && !in.isKustomized(f.dir) {
		for _, name := range files {
			in.addFile(name, f.namespace)
		}
		return nil
	}
	isCounted := func(name string) bool { return in.release.Counts(in.release.Classify(name)) }
	standsAsItIs := f.isFlux && isOwn(f.dir) && in.branch == "" && f.settings.isEmpty() && applied.access == nil &&
		!slices.ContainsFunc(files, func(name string) bool { return !isCounted(name) })
	if standsAsItIs {
		return nil
	}
	return in.addOverlay(ctx, f, overlay, applied.access)
}

// addOverlay adds what an overlay builds. substituted, if set, has its roles, bindings and accounts.
func (in *install) addOverlay(ctx context.Context, f folder, overlay string, substituted *rbac.Objects) error {
	built, installs, err := in.builder.RBAC(ctx, overlay, mainKinds)
	if installs {
		in.reportNested(f.dir)
	}
	if substituted != nil {
		built.Roles, built.Bindings, built.Accounts = nil, nil, nil
		built.Add(*substituted)
	}
	if f.isFlux && isOwn(f.dir) && len(built.Roles)+len(built.Bindings)+len(built.Gaps) == 0 {
		return err
	}
	in.source.Add(inNamespace(built.Objects, f.namespace))
	in.source.Notes = append(in.source.Notes, built.Notes...)
	in.source.Prefix, in.source.Suffix = cmp.Or(in.source.Prefix, built.Prefix), cmp.Or(in.source.Suffix, built.Suffix)
	return err
}

// overlay mounts a kustomization that is made up of a folder and its settings. It returns its place and resources.
func (in *install) overlay(f folder) (dir string, resources []string) {
	resources = in.resources(f)
	from := func(dir string, names []string) (paths []string) {
		for _, name := range names {
			paths = append(paths, path.Join("..", dir, name))
		}
		return paths
	}
	settings := f.settings
	settings.Components = from(f.dir, settings.Components)
	if !f.isFlux && !in.isKustomized(f.dir) {
		settings = overlaySettings{}
	}
	text, _ := json.Marshal(struct { // it came from JSON
		overlaySettings
		Resources []string `json:"resources"`
	}{settings, from(".", resources)})
	var b tree.Builder
	b.Add("kustomization.yaml", tree.File, text)
	return in.release.Mount(b.Tree()), resources
}

// resources returns the folder if it has a kustomization, and else what its controller takes from it.
func (in *install) resources(f folder) (paths []string) {
	if in.isKustomized(f.dir) {
		return []string{f.dir}
	}
	in.walk(f.dir, func(name string, e tree.Entry) bool {
		full := path.Join(f.dir, name)
		switch {
		case isOwn(f.dir) && in.release.Classify(full) == rbac.Excluded:
		case !f.isFlux && e.Kind == tree.Dir:
			return f.directory.Recurse
		case !f.isFlux:
			if f.directory.takes(name) {
				paths = append(paths, full)
			}
		case strings.HasPrefix(e.Name, ".git") || in.isChart(full):
		case e.Kind == tree.Dir && !in.isKustomized(full):
			return true
		case e.Kind == tree.Dir || path.Ext(name) == ".yaml" || path.Ext(name) == ".yml":
			paths = append(paths, full)
		}
		return false
	})
	return paths
}

// walk visits what lies below dir, and enters a folder if visit says so. Names are relative to dir.
func (in *install) walk(dir string, visit func(name string, e tree.Entry) bool) {
	pending, seen := []string{"."}, 0
	for ; len(pending) > 0; pending = pending[1:] {
		entries, err := in.release.Tree.ReadDir(path.Join(dir, pending[0]))
		if err != nil {
			in.gap("%s is not read: %v", path.Join(dir, pending[0]), err)
		}
		if seen += len(entries); seen > maxEntries {
			in.gap("its folder is over the limit of %d files", maxEntries)
			return
		}
		for _, e := range entries {
			name := path.Join(pending[0], e.Name)
			if isOwn(e.Name) && visit(name, e) && e.Kind == tree.Dir {
				pending = append(pending, name)
			}
		}
	}
}

func (in *install) isKustomized(dir string) bool {
	entries, _ := in.release.Tree.ReadDir(dir) // reading it as a plain folder reports the error
	return slices.ContainsFunc(entries, func(e tree.Entry) bool { return kustomize.IsFileName(e.Name) })
}

func (r *reader) isChart(dir string) bool {
	_, _, err := r.release.Tree.Lookup(path.Join(dir, "Chart.yaml"))
	return err == nil
}

func (d argoDirectory) takes(name string) bool {
	// In Argo CD's patterns a star passes a slash.
	matches := func(pattern string) bool {
		flat := strings.NewReplacer("/", "\x00")
		return doublestar.MatchUnvalidated(flat.Replace(pattern), flat.Replace(name))
	}
	return slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name)) &&
		(d.Include == "" || matches(d.Include)) && !matches(d.Exclude)
}

func (in *install) addFile(name, namespace string) {
	text, err := in.release.Tree.ReadText(name)
	switch {
	case err != nil:
		in.gap("%s is not read: %v", name, err)
	case path.Ext(name) == ".jsonnet":
		in.feeds = append(in.feeds, string(text))
		in.gap("its jsonnet is not run")
	default:
		parse := func() rbac.Objects { return manifest.Parse(text) }
		objects := remembered(in.release, "gitops manifest", tree.HashOf(text), parse)
		in.source.Add(inNamespace(objects.Placed(name, 0), namespace))
		if isNestedInstall(text) {
			in.reportNested(name)
		}
	}
}

// reportNested leaves a gap for the installs at a path, unless they are read in their turn or where they stand.
func (in *install) reportNested(name string) {
	if !isOwn(name) && !in.follows(name) {
		in.feedWith(name)
		in.gap("the HelmReleases or Applications that it deploys from another repository or commit are not followed")
	}
}

// inNamespace puts what names no namespace into the Application's.
func inNamespace(o rbac.Objects, namespace string) rbac.Objects {
	if namespace == "" {
		return o
	}
	o = o.Relocated(func(at rbac.Location) rbac.Location { return at })
	fill := func(ref *rbac.Ref) {
		if ref.Namespace == "" || ref.Namespace == rbac.UnknownNamespace {
			ref.Namespace = namespace
		}
	}
	for _, object := range o.All() {
		if !manifest.IsClusterScoped(object.Kind) {
			fill(&object.Ref)
		}
	}
	for i, binding := range o.Bindings {
		subjects := slices.Clone(binding.Subjects)
		for j := range subjects {
			if subjects[j].Kind == rbac.KindServiceAccount {
				fill(&subjects[j])
			}
		}
		o.Bindings[i].Subjects = subjects
	}
	return o
}

func remembered[T any](release *channel.Release, purpose string, hash tree.Hash, compute func() T) T {
	value, _ := memo.Transient(release.Cache, memo.NewKey(purpose, string(hash[:])), func() (T, error) {
		return compute(), nil
	})
	return value
}
