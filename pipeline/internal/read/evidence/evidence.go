// Package evidence finds what a release says about its own files: what Go embeds, what images hold, and what documents
// and scripts name. Evidence is looked up only when a path needs it. A file that cannot be read says nothing.
package evidence

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/kustomize"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/olm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/class"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// version must grow whenever the same file would give other evidence.
var version = memo.CodeVersion(5)

// Readers pick the files that hold evidence. They must be part of the walk that a Finder is given.
var Readers = []channel.Reader{goFiles, scripts, documents, dockerfiles}

// These stay unopened until a path needs them.
var (
	documents   = channel.Definition[struct{}]{Channel: rbac.Channel{Name: "documents"}, Wants: isDocument}
	dockerfiles = channel.Definition[struct{}]{Channel: rbac.Channel{Name: "dockerfiles"}, Wants: isDockerfile}
)

// scripts are scanned during the walk, which opens them anyway. Some hold megabytes of manifests.
var scripts = channel.Definition[mentions]{
	Channel: rbac.Channel{Name: "scripts"},
	Version: version,
	Wants:   isScript,
	Scan:    func(_ string, content []byte) *mentions { return new(findMentions(tree.Text(content))) },
}

// Finder holds the evidence of one release.
type Finder struct {
	survey  *channel.Survey
	tree    tree.Tree
	cache   *memo.Cache
	classes class.Rules
	// files are the manifests, charts and kustomizations, sorted.
	files []string

	documents, builds, copies func() *index
	// project is the last name of the repository's Go module, or "".
	project func() string
}

// NewFinder gathers the evidence that classes depend on.
func NewFinder(survey *channel.Survey, t tree.Tree, cache *memo.Cache, classes class.Rules) (*Finder, error) {
	f := &Finder{survey: survey, tree: t, cache: cache, classes: classes}
	f.files = survey.Paths(manifest.Channel, helm.Channel, kustomize.Channel, olm.Channel)
	f.classes.Archives = classes.FindArchives(f.files)
	code, err := channel.Files(survey, goFiles, func(name string) bool { return classes.Of(name) == rbac.Shipped })
	if err != nil {
		return nil, err
	}
	f.documents = sync.OnceValue(f.indexDocuments)
	f.builds = sync.OnceValue(func() *index { return f.indexBuilds(code) })
	f.copies = sync.OnceValue(f.indexCopies)
	f.project = sync.OnceValue(f.findProject)

	f.classes.Embedded = f.withFolders(f.embedded(code))
	f.classes.Operands = f.withFolders(f.operands())
	documented, err := f.documented()
	if err != nil {
		return nil, err
	}
	f.classes.Documented = f.withFolders(documented)
	f.classes.Stale = f.stale()
	return f, nil
}

// Classes returns the rules with their evidence.
func (f *Finder) Classes() class.Rules { return f.classes }

// withFolders gives the folder of a chart or an overlay the evidence of the file that makes it one.
func (f *Finder) withFolders(evidence map[string]string) map[string]string {
	for _, name := range f.files {
		if why, found := evidence[name]; found && entryPoint.MatchString(path.Base(name)) {
			evidence[path.Dir(name)] = why
		}
	}
	return evidence
}

var entryPoint = regexp.MustCompile(`^(?:Chart\.|[kK]ustomization(?:\.|$))`)

// below returns the files at or below a path.
func (f *Finder) below(name string) []string {
	if name == "." {
		return f.files
	}
	if i, found := slices.BinarySearch(f.files, name); found {
		return f.files[i : i+1]
	}
	// "0" is the byte after the slash.
	start, _ := slices.BinarySearch(f.files, name+"/")
	end, _ := slices.BinarySearch(f.files, name+"0")
	return f.files[start:end]
}

func (f *Finder) findProject() string {
	name, _, _ := module.SplitPathVersion(remembered(f, "module", "go.mod", modfile.ModulePath))
	return strings.ToLower(name[strings.LastIndex(name, "/")+1:])
}

// remembered returns what parse makes of a file, once for each content.
func remembered[T any](f *Finder, purpose, name string, parse func([]byte) T) (value T) {
	if entry, _, err := f.tree.Lookup(name); err == nil && entry.Kind == tree.File {
		value = rememberedBlob(f, purpose, entry.Hash, parse)
	}
	return value
}

func rememberedBlob[T any](f *Finder, purpose string, hash tree.Hash, parse func([]byte) T) T {
	value, _ := memo.Do(f.cache, memo.NewKey("evidence", version, purpose, string(hash[:])), func() (T, error) {
		return tree.InspectText(f.tree.Store, hash, parse)
	})
	return value
}
