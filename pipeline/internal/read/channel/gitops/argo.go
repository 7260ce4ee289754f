package gitops

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

type applicationSpec struct {
	Source      *argoSource  `json:"source"`
	Sources     []argoSource `json:"sources"`
	Destination struct {
		Namespace string `json:"namespace"`
	} `json:"destination"`
}

type argoSource struct {
	RepoURL        string `json:"repoURL"`
	TargetRevision scalar `json:"targetRevision"`
	Chart          string `json:"chart"`
	Path           string `json:"path"`
	// Ref is the name under which other sources take files of values from this one.
	Ref       string          `json:"ref"`
	Helm      argoHelm        `json:"helm"`
	Kustomize overlaySettings `json:"kustomize"`
	Directory argoDirectory   `json:"directory"`
	Plugin    json.RawMessage `json:"plugin"`
}

type argoHelm struct {
	ReleaseName             string            `json:"releaseName"`
	Namespace               string            `json:"namespace"`
	ValueFiles              []string          `json:"valueFiles"`
	IgnoreMissingValueFiles bool              `json:"ignoreMissingValueFiles"`
	Values                  string            `json:"values"`
	ValuesObject            json.RawMessage   `json:"valuesObject"`
	Parameters              []parameter       `json:"parameters"`
	FileParameters          []json.RawMessage `json:"fileParameters"`
	APIVersions             []string          `json:"apiVersions"`
	KubeVersion             scalar            `json:"kubeVersion"`
	SkipCRDs                bool              `json:"skipCrds"`
}

func (s argoSource) reference() channel.Reference {
	reference := channel.Reference{Kind: channel.ChartReference, URL: s.RepoURL, Name: s.Chart,
		Version: string(s.TargetRevision)}
	switch {
	case strings.HasPrefix(s.RepoURL, "oci://") && (s.Chart == "" || s.Chart == path.Base(s.RepoURL)):
		reference.URL, reference.Name = path.Split(strings.TrimRight(s.RepoURL, "/"))
	case s.Chart == "":
		reference.Kind = channel.GitReference
	case !strings.Contains(s.RepoURL, "://"):
		reference.URL = "oci://" + s.RepoURL
	}
	return reference
}

func (in *install) application(ctx context.Context) error {
	var spec applicationSpec
	if err := decodeJSON(in.Spec, &spec); err != nil {
		in.gap("%v", err)
		return nil
	}
	if len(spec.Sources) == 0 && spec.Source != nil {
		spec.Sources = []argoSource{*spec.Source}
	}
	if len(spec.Sources) == 0 {
		in.gap("it names no source")
	}
	for _, source := range spec.Sources {
		if source.Ref != "" && source.Path+source.Chart == "" {
			continue
		}
		if err := in.addSource(ctx, spec, source); err != nil {
			return err
		}
	}
	return nil
}

func (in *install) addSource(ctx context.Context, spec applicationSpec, source argoSource) error {
	reference := source.reference()
	root, found := in.resolve(ctx, reference)
	dir := root
	if found && reference.Kind == channel.GitReference {
		dir, found = in.below(root, source.Path)
	}
	// The values come first: they feed the gap of a chart that is not read.
	values := in.argoValues(ctx, spec, source, root, dir)
	if !found {
		return nil
	}
	_, _, noChart := in.release.Tree.Lookup(path.Join(dir, "Chart.yaml"))
	switch {
	case source.Plugin != nil:
		in.feedWith(dir)
		in.gap("its plugin is not run")
		return nil
	case reference.Kind == channel.ChartReference || noChart == nil:
		h := source.Helm
		return in.render(ctx, dir, helm.Install{Release: cmp.Or(h.ReleaseName, in.Metadata.Name),
			Namespace: cmp.Or(h.Namespace, spec.Destination.Namespace), Values: values, APIVersions: h.APIVersions,
			KubeVersion: string(h.KubeVersion), Template: helm.TemplateFlags{SkipCRDs: h.SkipCRDs}})
	case in.isKustomized(dir):
		return in.addOverlay(ctx, dir, source.Kustomize, spec.Destination.Namespace)
	}
	in.addDirectory(dir, source.Directory, spec.Destination.Namespace)
	return nil
}

// argoValues returns the layers in Argo CD's order. root and dir are "" for a chart that was not found.
func (in *install) argoValues(ctx context.Context, spec applicationSpec, source argoSource, root, dir string) []string {
	h := source.Helm
	var layers []string
	for _, name := range h.ValueFiles {
		first, rest, _ := strings.Cut(name, "/")
		named := slices.IndexFunc(spec.Sources, func(s argoSource) bool { return s.Ref != "" && "$"+s.Ref == first })
		from := root
		switch {
		case named >= 0:
			from, _ = in.resolve(ctx, spec.Sources[named].reference())
			name = rest
		case strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://"):
			file, found := in.resolve(ctx, channel.Reference{Kind: channel.FileReference, URL: name})
			if from, name = path.Split(file); !found {
				continue
			}
		case !path.IsAbs(name) && dir != root:
			name = path.Join(strings.TrimPrefix(dir, root+"/"), name)
		}
		if from != "" {
			layers = append(layers, in.valuesFile(from, name, h.IgnoreMissingValueFiles))
		}
	}
	if len(h.FileParameters) > 0 {
		in.gap("it is read without its fileParameters")
	}
	return in.withParameters(append(layers, cmp.Or(string(h.ValuesObject), h.Values)), h.Parameters)
}

// applicationSet is fed by the files that its generators may read, as far as its spec names their folders.
func (in *install) applicationSet(context.Context) error {
	for word := range strings.SplitSeq(string(in.Spec), `"`) {
		fixed, _, isPattern := strings.Cut(strings.ReplaceAll(word, "{{", "*"), "*")
		if isPattern {
			fixed = path.Dir(fixed)
		}
		if fixed = path.Join(".", strings.TrimPrefix(fixed, "$values/")); fixed != "." {
			in.feedWith(fixed)
		}
	}
	in.gap("its generators are not run, so its Applications are not known")
	return nil
}

// feedWith adds the content of a file or folder, if there is one.
func (in *install) feedWith(name string) {
	if e, _, err := in.release.Tree.Lookup(name); err == nil {
		in.feeds = append(in.feeds, in.contentOf(e, 0))
	}
}

// contentOf does not use a folder's own hash, which differs between git and a work tree.
func (in *install) contentOf(e tree.Entry, depth int) string {
	if e.Kind != tree.Dir || depth > tree.MaxDepth {
		return e.Hash.String()
	}
	return remembered(in.release, "gitops folder", e.Hash, func() string {
		children, _ := in.release.Tree.Store.Dir(e.Hash) // the walk reports the error
		var parts []string
		for _, child := range children {
			parts = append(parts, child.Name, in.contentOf(child, depth+1))
		}
		return hashOf(parts...)
	})
}
