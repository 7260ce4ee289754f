package evidence

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/olm"
)

var (
	copyLine = regexp.MustCompile(`(?im)^[ \t]*(?:COPY|ADD)[ \t]+((?:.*\\\r?\n)*.*)`)
	// catalogImage matches the Dockerfile of an image that holds bundles, and runs none of them.
	catalogImage = regexp.MustCompile(`(?i)bundle|catalog|registry|index`)
	imageLine    = regexp.MustCompile(`(?m)^[ \t-]*(?:image|repository|newName):[ \t]*["']?([\w./:@-]+)`)
)

func isDockerfile(name string) bool {
	name = strings.ToLower(name)
	return (strings.Contains(name, "dockerfile") || strings.Contains(name, "containerfile")) &&
		!strings.HasSuffix(name, ".go") && !isDocument(name)
}

// copied returns the Dockerfile that copies a path, or a folder above it, into an image.
func (f *Finder) copied(name string) (string, bool) {
	for ; name != "."; name = path.Dir(name) {
		if dockerfile, found := f.copies().names(name, ""); found {
			return dockerfile, true
		}
	}
	return "", false
}

func (f *Finder) indexCopies() *index {
	x := f.newIndex()
	files, _ := channel.Files(f.survey, dockerfiles, func(name string) bool { // nothing is opened, so nothing can fail
		return !catalogImage.MatchString(name) && f.isCurrent(name)
	})
	for _, file := range files {
		x.add(file.Path, mentions{Names: rememberedBlob(f, "copies", file.Hash, findCopied)})
	}
	return x
}

// findCopied returns what a Dockerfile copies by name, one a line. All of a folder, as ".", is only material for a
// build.
func findCopied(dockerfile []byte) string {
	var names []string
	for _, line := range copyLine.FindAllSubmatch(dockerfile, -1) {
		words := strings.FieldsFunc(string(line[1]), func(r rune) bool { return strings.ContainsRune(" \t\r\n\\[]\",", r) })
		for _, word := range words[:max(0, len(words)-1)] {
			for strings.Contains(word, "*") {
				word = path.Dir(word)
			}
			if !strings.HasPrefix(word, "--") && strings.Trim(word, "./") != "" {
				names = append(names, path.Clean(strings.ToValidUTF8(word, "")))
			}
		}
	}
	return asLines(names)
}

// operands returns the files that are named after another program's version and copied into an image.
func (f *Finder) operands() map[string]string {
	operands := map[string]string{}
	bundles := f.survey.Paths(olm.Channel)
	for _, name := range f.classes.OfOtherPrograms(f.files) {
		isBeside := func(bundle string) bool { return path.Dir(bundle) == path.Dir(name) }
		if !f.classes.IsOnly(name, rbac.Historical) || slices.ContainsFunc(bundles, isBeside) {
			continue
		}
		if dockerfile, found := f.copied(name); found {
			operands[name] = dockerfile
		}
	}
	return operands
}

// ownImage returns an image that is named after the project, and that the manifests or the chart in a folder run.
func (f *Finder) ownImage(dir string) (string, bool) {
	for _, name := range append([]string{path.Join(dir, "values.yaml")}, f.below(dir)...) {
		if f.project() == "" || path.Dir(name) != dir {
			continue
		}
		for _, image := range remembered(f, "images", name, findImages) {
			if strings.Contains(strings.ToLower(path.Base(image)), f.project()) {
				return image, true
			}
		}
	}
	return "", false
}

// findImages returns images without their tags, which change with every release.
func findImages(text []byte) []string {
	var images []string
	for _, line := range imageLine.FindAllSubmatch(text, -1) {
		registry, image := path.Split(string(line[1]))
		image, _, _ = strings.Cut(strings.ReplaceAll(image, "@", ":"), ":")
		images = append(images, registry+image)
	}
	return slices.Compact(images)
}
