package kustomize

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// remoteReference matches what kustomize would download or clone.
var remoteReference = regexp.MustCompile(`^(?:git::|gh:|[\w+.-]+://|[\w.-]+@[\w.-]+[:/]|(?:[\w-]+\.)+(?:com|org|io|net|dev)[:/])|\?(?:ref|version)=`)

// loader resolves the references of one release's kustomizations.
type loader struct {
	release *channel.Release
	layers  map[string]*layer
	// listed has every referenced file: true if some kustomization has it as a resource,
	// and false if it is only a patch or setting.
	listed map[string]bool
	// ask adds what a reference names to the release's tree.
	ask     func(channel.Reference) (channel.Resolved, error)
	remotes []remote
}

// file is a file or folder that a reference leads to.
type file struct {
	tree.Entry
	path string
}

func newLoader(ctx context.Context, release *channel.Release) *loader {
	ask := func(reference channel.Reference) (channel.Resolved, error) { return release.Resolve(ctx, reference) }
	return &loader{release: release, layers: map[string]*layer{}, listed: map[string]bool{}, ask: ask}
}

func (l *loader) fragments() []string {
	var paths []string
	for name, isResource := range l.listed {
		if !isResource {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths
}

// resolve finds what the reference at from names, or returns the gap that it leaves.
func (l *loader) resolve(from rbac.Location, reference string) (file, *rbac.Gap) {
	name := path.Join(path.Dir(from.Path), reference)
	entry, resolved, err := l.release.Tree.Lookup(name)
	switch {
	case path.IsAbs(reference) || errors.Is(err, tree.ErrOutside):
		reason := reference + " is not read: " + tree.ErrOutside.Error()
		return file{}, &rbac.Gap{At: from, Content: reference, Reason: reason}
	case err == nil:
		return file{entry, resolved}, nil
	case !errors.Is(err, fs.ErrNotExist):
		return file{}, new(channel.Unreadable(name, tree.Hash{}, err))
	case remoteReference.MatchString(reference):
		return file{}, new(remoteGap(from, reference))
	}
	return file{}, &rbac.Gap{At: rbac.Location{Path: name}, Content: "absent " + name,
		Reason: from.Path + " lists this path, which does not exist; commit it if it is generated"}
}

func remoteGap(from rbac.Location, reference string) rbac.Gap {
	return rbac.Gap{At: from, Content: reference,
		Reason: "the remote " + reference + " is not fetched: only resources, components and charts are; commit a copy"}
}

// fragment resolves a reference to a patch or a setting.
func (l *loader) fragment(from rbac.Location, reference string) (file, *rbac.Gap) {
	f, gap := l.resolve(from, reference)
	if gap == nil && f.Kind == tree.File && !l.listed[f.path] {
		l.listed[f.path] = false
	}
	return f, gap
}

// parsed returns what parse makes of a file's text, once for each content and purpose. It must keep none of the text.
func parsed[T any](l *loader, f file, purpose string, parse func([]byte) T) (T, *rbac.Gap) {
	return readOnce(l, f, purpose, func(content []byte) T { return parse(tree.Text(content)) })
}

func readOnce[T any](l *loader, f file, purpose string, convert func([]byte) T) (T, *rbac.Gap) {
	key := memo.NewKey("kustomize", purpose, string(f.Hash[:]))
	value, err := memo.Transient(l.release.Cache, key, func() (value T, err error) {
		if f.Kind != tree.File {
			return value, errors.New("a folder stands where a kustomization expects a file")
		}
		return tree.Inspect(l.release.Tree.Store, f.Hash, convert)
	})
	if err != nil {
		return value, new(channel.Unreadable(f.path, f.Hash, err))
	}
	return value, nil
}

// text returns the decoded content of a file that a kustomization names.
func (l *loader) text(from rbac.Location, reference string) (string, *rbac.Gap) {
	content, gap := l.verbatim(from, reference)
	return string(tree.Text([]byte(content))), gap
}

// verbatim returns a file's bytes undecoded. The name of a generated ConfigMap ends in a hash of exactly those.
func (l *loader) verbatim(from rbac.Location, reference string) (string, *rbac.Gap) {
	f, gap := l.resolve(from, reference)
	if gap != nil {
		return "", gap
	}
	return readOnce(l, f, "verbatim", func(content []byte) string { return string(content) })
}

// isInline tells YAML that stands in a kustomization from a path.
func isInline(entry string) bool {
	return strings.Contains(strings.TrimSpace(entry), "\n") || strings.HasPrefix(entry, "{")
}
