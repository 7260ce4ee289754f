// Package manifest reads Kubernetes objects from YAML and JSON the way kubectl does.
// It is the channel for plain files, and the parser for what the other channels render.
package manifest

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// Version changes whenever Parse would read the same text differently. Channels that call Parse add it to their own.
var Version = memo.CodeVersion(10, "sigs.k8s.io/yaml", "sigs.k8s.io/json", "go.yaml.in/yaml/v2",
	"go.yaml.in/yaml/v3", "k8s.io/api", "golang.org/x/text")

// Channel reads manifest files, and leaves a trace of RBAC in languages that no channel reads.
var Channel = channel.Definition[file]{
	Channel: rbac.Channel{Name: "manifest", Precedence: 1, MatchOrder: 3, OneFile: true, Verbatim: true},
	Version: Version,
	Wants:   func(name string) bool { return IsManifestName(name) || isForeignName(name) },
	Scan:    scan,
	Read:    read,
	Link:    dropFalseTraces,
}

type file struct {
	rbac.Objects
	Generated bool     `json:",omitempty"`
	Foreign   *foreign `json:",omitempty"`
	// last spares each release a copy of the objects, since a file nearly always keeps its path.
	last atomic.Pointer[placed]
}

type placed struct {
	path string
	rbac.Objects
}

// at returns objects that are shared, and must not be changed.
func (f *file) at(path string) rbac.Objects {
	last := f.last.Load()
	if last == nil || last.path != path {
		last = &placed{path, f.Placed(path, 0)}
		f.last.Store(last)
	}
	return last.Objects
}

var (
	extensions       = []string{".yaml", ".yml", ".json"}
	templateSuffixes = []string{
		".tmpl", ".tpl", ".template", ".gotmpl", ".in", ".j2", ".envsubst", ".sed", ".erb", ".dist",
		".gotpl", ".tftpl", ".jinja", ".jinja2", ".mustache",
	}
	generatedHeader = regexp.MustCompile(`(?im)^#.*(auto-?generated|generated (by|from|file)|do not edit)|^# Source: `)
)

// IsManifestName reports whether a file's name says YAML or JSON, perhaps as a template.
func IsManifestName(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	if !slices.Contains(templateSuffixes, ext) {
		return slices.Contains(extensions, ext)
	}
	inner := strings.ToLower(path.Ext(strings.TrimSuffix(name, path.Ext(name))))
	return slices.Contains(extensions, inner) || ext == ".tmpl" && inner == ""
}

func scan(name string, content []byte) *file {
	content = tree.Text(content)
	if isForeignName(name) {
		if found := scanForeign(content); found != nil {
			return &file{Foreign: found}
		}
		return nil
	}
	objects := Parse(content)
	if objects.Empty() {
		return nil
	}
	// Nobody writes definitions and roles into one file by hand.
	withDefinitions := len(objects.Roles) > 0 && search.Has(content, "\nkind: CustomResourceDefinition")
	withHeader := len(objects.Roles) > 1 && generatedHeader.Match(content[:min(len(content), 1024)])
	return &file{Objects: objects, Generated: withDefinitions || withHeader}
}

func read(_ context.Context, release *channel.Release, files []channel.File[file]) (channel.Result, error) {
	result := channel.Result{Sources: make([]rbac.Source, 0, len(files))}
	output := sync.OnceValue(func() committed { return committedIn(release, files) })
	for _, f := range files {
		source := rbac.Source{
			Name: f.Path, Path: f.Path, Class: f.Class,
			Generated: f.Found.Generated,
			Objects:   f.Found.at(f.Path),
		}
		if f.Found.Foreign != nil && !library.MatchString(f.Path) {
			source.Gaps, source.Notes = traceOf(release.Tree, f, output())
		}
		result.Sources = append(result.Sources, source)
	}
	return result, nil
}
