package evidence

import (
	"go/parser"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// goFiles are scanned during the walk, which opens them anyway.
var goFiles = channel.Definition[goFile]{
	Channel: rbac.Channel{Name: "go-evidence"},
	Version: version,
	Wants:   func(name string) bool { return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") },
	Scan:    scanGo,
}

type goFile struct {
	// Embeds are the patterns of its go:embed lines, and Names the manifests that its strings name, one a line.
	Embeds []string `json:",omitempty"`
	Names  string   `json:",omitempty"`
}

var (
	embedLine    = regexp.MustCompile(`(?m)^[ \t]*//go:embed[ \t]+(.*)`)
	embedPattern = regexp.MustCompile("\"[^\"]*\"|`[^`]*`|\\S+")
)

func scanGo(_ string, content []byte) *goFile {
	content = tree.Text(content)
	var file goFile
	if search.Has(content, "//go:embed") {
		for _, line := range embedLine.FindAllSubmatch(content, -1) {
			for _, pattern := range embedPattern.FindAllString(strings.ToValidUTF8(string(line[1]), ""), -1) {
				file.Embeds = append(file.Embeds, strings.Trim(pattern, "\"`"))
			}
		}
	}
	var names []string
	for start := range search.All(content, `ml"`) {
		first, end := wordAround(content, start)
		name := string(content[first:end])
		if ext := path.Ext(name); (ext == ".yaml" || ext == ".yml") && name != ext {
			names = append(names, name)
		}
	}
	if len(file.Embeds)+len(names) == 0 {
		return nil
	}
	file.Names = asLines(names)
	return &file
}

func findPackage(code []byte) string {
	file, err := parser.ParseFile(token.NewFileSet(), "", code, parser.PackageClauseOnly)
	if err != nil {
		return ""
	}
	return file.Name.Name
}

// embedded returns the files that code embeds, each with the first Go file that does.
func (f *Finder) embedded(code []channel.File[goFile]) map[string]string {
	embedded := map[string]string{}
	for _, file := range slices.Backward(code) {
		dir := path.Dir(file.Path)
		for _, pattern := range file.Found.Embeds {
			for _, name := range f.below(dir) {
				if embeds(pattern, strings.TrimPrefix(name, dir+"/")) {
					embedded[name] = file.Path
				}
			}
		}
	}
	// A program that embeds the bundles of all its releases still installs its own.
	for _, name := range f.classes.OwnBundles(slices.Collect(maps.Keys(embedded))) {
		if f.classes.IsOnly(name, rbac.Historical) {
			delete(embedded, name)
		}
	}
	return embedded
}

// embeds follows go:embed: a pattern that matches a folder takes all below it, but hidden names only after "all:".
func embeds(pattern, name string) bool {
	pattern, all := strings.CutPrefix(pattern, "all:")
	for ; name != "."; name = path.Dir(name) {
		if matches, _ := path.Match(pattern, name); matches {
			return true
		}
		if base := path.Base(name); !all && (base[0] == '.' || base[0] == '_') {
			return false
		}
	}
	return false
}
