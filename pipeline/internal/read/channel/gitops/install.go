package gitops

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// installers read the kinds that install something. Their error is for failures of the machine.
var installers = map[groupKind]func(*install, context.Context) error{
	{fluxGroup, kindHelmRelease}:         (*install).helmRelease,
	{fluxGroup, kindKustomization}:       (*install).fluxKustomization,
	{fluxLegacyGroup, kindHelmRelease}:   unfollowed("the retired Helm Operator's releases are not followed"),
	{fluxGroup, kindGitRepository}:       (*install).gitRepository,
	{fluxOperatorGroup, kindResourceSet}: (*install).resourceSet,
	{argoGroup, kindApplication}:         (*install).application,
	{argoGroup, kindApplicationSet}:      (*install).applicationSet,
}

var (
	installGroup = regexp.MustCompile(`apiVersion["']?\s*:\s*["']?(?:argoproj\.io|helm\.toolkit\.fluxcd\.io)/`)
	deployGroup  = regexp.MustCompile(`(?m)^apiVersion\s*:\s*["']?kustomize\.toolkit\.fluxcd\.io/`)
)

// isNestedInstall reports whether a text has a document that installs something in turn.
func isNestedInstall(text []byte) bool {
	states := yamltext.HasKind(text, installKinds...) && yamltext.HasTopKind(text, isInstallOrList)
	return states && installGroup.Match(text) || deployGroup.Match(text)
}

// install is one object that is being read.
type install struct {
	*reader
	*object
	source rbac.Source
	// feeds are what it takes from outside the object. A gap is new when one of them changes.
	feeds []string
	// reasons are those of its own gaps.
	reasons []string

	// planning says that only what it deploys is wanted: its folders, and the installs that its charts render.
	planning bool
	folders  []folder
	rendered []*object
	// branch is one of this repository that it follows. The release stands in for it, unless atTip is set.
	branch string
	atTip  bool
	// lacksPath says that a folder which it names is not there.
	lacksPath bool
}

func (in *install) read(ctx context.Context) error {
	if in.Kind != kindGitRepository {
		in.reportUnknown(in.object)
	}
	return installers[in.kind()](in, ctx)
}

func unfollowed(why string) func(*install, context.Context) error {
	return func(in *install, _ context.Context) error {
		in.gap("%s", why)
		return nil
	}
}

func (in *install) gap(format string, args ...any) {
	reason := fmt.Sprintf("the %s %s: ", in.Kind, in.Metadata.Name) + fmt.Sprintf(format, args...)
	if !slices.Contains(in.reasons, reason) {
		in.reasons = append(in.reasons, reason)
	}
}

// finish puts what came from another repository at the object's line.
func (in *install) finish(name string) rbac.Source {
	source := in.source
	source.Name, source.Path, source.Class = name, in.path(), in.classOf(in.at.Path)
	source.Objects = source.Relocated(in.place)
	for i, gap := range source.Gaps {
		source.Gaps[i].Reason = channel.WithoutMounts(gap.Reason)
		source.Gaps[i].Content = channel.WithoutMounts(gap.Content)
	}
	for i, note := range source.Notes {
		source.Notes[i].At = in.place(note.At)
	}
	for _, reason := range in.reasons {
		content := hashOf(append([]string{in.content()}, in.feeds...)...)
		source.Gaps = append(source.Gaps, rbac.Gap{At: in.at, Reason: channel.WithoutMounts(reason), Content: content})
	}
	return source
}

func (in *install) place(at rbac.Location) rbac.Location {
	if !isOwn(at.Path) {
		return in.at
	}
	return at
}

// lookUp finds an object that the install names and decodes its spec, or leaves a gap.
func lookUp[T any](in *install, from *object, ref objectReference) (found *object, spec T) {
	found, err := in.find(from, ref)
	if err == nil {
		in.takeFrom(found)
		err = decodeJSON(found.Spec, &spec)
	}
	if err != nil {
		in.gap("%v", err)
		return nil, spec
	}
	return found, spec
}

// takeFrom records that the install rests on another object.
func (in *install) takeFrom(o *object) {
	in.feeds = append(in.feeds, o.content())
	in.reportUnknown(o)
}

// resolve returns the path that a reference leads to, or leaves a gap.
func (in *install) resolve(ctx context.Context, reference channel.Reference) (string, bool) {
	reference.Deployed, reference.AtTip = true, in.atTip
	what := cmp.Or(reference.Name, "the repository") + " " + cmp.Or(reference.Version, "at its latest")
	found, err := in.release.Resolve(ctx, reference)
	if err != nil {
		in.gap("%s is not read: %v", what, err)
		return "", false
	}
	in.feeds, in.branch = append(in.feeds, found.Note), cmp.Or(in.branch, found.Branch)
	if found.Tree.Store != nil {
		in.note(what + " is " + found.Note)
	}
	return found.Path, true
}

func (in *install) note(text string) {
	in.source.Notes = append(in.source.Notes, rbac.Note{Kind: rbac.Assumed, Text: text, At: in.at})
}

// below returns a path of the repository at root, or leaves a gap.
func (in *install) below(root, name string) (string, bool) {
	joined := path.Join(root, name)
	_, resolved, err := in.release.Tree.Lookup(joined)
	if err == nil && !tree.Within(resolved, root) {
		err = tree.ErrOutside
	}
	if err != nil {
		in.lacksPath = true
		in.gap("%s is not read: %v", name, err)
	}
	return resolved, err == nil
}

// render adds what a chart installs. The installs that an Application's chart renders are read in their turn.
func (in *install) render(ctx context.Context, chart string, how helm.Install) error {
	how.Wanted = []string{argoGroup, fluxGroup}
	rendered, err := helm.Render(ctx, in.release, chart, how)
	if err != nil {
		return err
	}
	in.source.Add(rendered.Objects)
	in.source.Prefix = cmp.Or(in.source.Prefix, how.Release+"-")
	for _, d := range rendered.Documents {
		text := []byte(d.Text)
		if !isNestedInstall(text) {
			continue
		}
		parsed := parse(text)
		for _, o := range parsed.objects {
			o.at, o.root, o.parent = in.at, chart, in.object
			o.Metadata.Namespace = cmp.Or(o.Metadata.Namespace, how.Namespace)
			in.rendered = append(in.rendered, &o)
		}
		if !in.follows(chart) || len(parsed.invalid) > 0 {
			in.feeds = append(in.feeds, d.Text)
			in.gap("the HelmReleases or Applications that its chart renders are not followed")
		}
	}
	return nil
}
