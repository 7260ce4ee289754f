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

func (in *install) isKustomized(dir string) bool {
	entries, _ := in.release.Tree.ReadDir(dir) // reading it as a plain folder reports the error
	return slices.ContainsFunc(entries, func(e tree.Entry) bool { return kustomize.IsFileName(e.Name) })
}

// addOverlay builds dir through a kustomization that is made up of the Application's settings.
func (in *install) addOverlay(ctx context.Context, dir string, settings overlaySettings, namespace string) error {
	for i, component := range settings.Components {
		settings.Components[i] = path.Join("..", dir, component)
	}
	text, err := json.Marshal(struct {
		overlaySettings
		Resources []string `json:"resources"`
	}{settings, []string{path.Join("..", dir)}})
	if err != nil {
		return err
	}
	var b tree.Builder
	b.Add("kustomization.yaml", tree.File, text)
	built, installs, err := kustomize.Build(ctx, in.release, in.release.Mount(b.Tree()), installKinds)
	if installs {
		in.reportNested(dir)
	}
	in.source.Add(inNamespace(built.Objects, namespace))
	in.source.Notes = append(in.source.Notes, built.Notes...)
	in.source.Prefix, in.source.Suffix = cmp.Or(in.source.Prefix, built.Prefix), cmp.Or(in.source.Suffix, built.Suffix)
	return err
}

func (in *install) addDirectory(dir string, settings argoDirectory, namespace string) {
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
			if folder, _ := channel.Mounted(e.Name); e.Kind == tree.Dir && settings.Recurse && folder == "" {
				pending = append(pending, name)
			} else if e.Kind != tree.Dir && settings.takes(name) {
				in.addFile(path.Join(dir, name), namespace)
			}
		}
	}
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
		if nestedInstall.Match(text) && ownInstallKind.Match(text) {
			in.reportNested(name)
		}
	}
}

// reportNested leaves a gap for installs in another repository. Those in this one are read where they stand.
func (in *install) reportNested(name string) {
	if folder, _ := channel.Mounted(name); folder != "" {
		in.feedWith(name)
		in.gap("the HelmReleases or Applications of another repository are not followed; audit it as a component")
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
