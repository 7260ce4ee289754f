package markers

import (
	"bytes"
	"errors"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

const (
	prefix = "+kubebuilder:rbac"
	// oldPrefix is an alias that only controller-gen v0.1 knew.
	oldPrefix = "+rbac:"
	// maxGoFileSize bounds a file that is parsed, whose syntax tree takes many times its size.
	maxGoFileSize = 8 << 20
	maxMarkers    = 10_000
	maxRemark     = 400
)

// flaw is why a comment does not reach controller-gen's parser.
type flaw uint8

const (
	noFlaw flaw = iota
	inDocComment
	inDeclaration
	inBlockComment
	misspelt
)

// comment is a marker, or something that was meant as one.
type comment struct {
	textLine
	// Remark is the prose above it.
	Remark string `json:",omitempty"`
	Flaw   flaw   `json:",omitempty"`
}

var (
	markerLike   = regexp.MustCompile(`(?i)^[\s/*]*(?:\+?\s*kubebuilder:rbac|\+rbac)[:,\s]\s*(\w+\s*=.*)`)
	markerInText = regexp.MustCompile(`(?m)^\s*//\s*\+(?:kubebuilder:rbac|rbac:)`)
	directive    = regexp.MustCompile(`^(?:\+|go:|nolint|lint:|revive:)`)

	// Each marker is replaced by a numbered "probe" marker. Those that controller-tools then collects are well placed.
	probeRegistry = sync.OnceValues(func() (*ctmarkers.Registry, error) {
		registry := &ctmarkers.Registry{}
		return registry, registry.Define("probe", ctmarkers.DescribesPackage, 0)
	})
)

func scanGo(content []byte) *file {
	f := file{Generate: generateLines(content)}
	if mentionsMarker(content) {
		if err := f.parse(content); err != nil && markerInText.Match(content) {
			f.SyntaxError = firstError(err)
		}
	}
	if len(f.Comments)+len(f.Generate) == 0 && f.SyntaxError == nil {
		return nil
	}
	f.Constraints = constraints(content)
	return new(f) // a copy, so that the many files without a marker allocate nothing
}

func mentionsMarker(content []byte) bool {
	for _, end := range search.All(content, "kubebuilder:") {
		if rest := content[end:]; len(rest) >= 4 && bytes.EqualFold(rest[:4], []byte("rbac")) {
			return true
		}
	}
	return search.Has(content, oldPrefix)
}

func generateLines(content []byte) []textLine {
	if !search.Has(content, ":generate ") {
		return nil
	}
	var lines []textLine
	number := 0
	for line := range bytes.Lines(content) {
		number++
		text, found := bytes.CutPrefix(line, []byte("//go:generate "))
		if found && (search.Has(text, "roleName=") || mentionsOldCommand(text)) {
			lines = append(lines, textLine{number, string(bytes.TrimSpace(text))})
		}
	}
	return lines
}

func constraints(content []byte) string {
	var lines strings.Builder
	for line := range bytes.Lines(content) {
		text := string(bytes.TrimSpace(line))
		if strings.HasPrefix(text, "package ") {
			break
		}
		if constraint.IsGoBuild(text) || constraint.IsPlusBuild(text) {
			lines.WriteString(text + "\n")
		}
	}
	return lines.String()
}

func (f *file) parse(content []byte) error {
	if len(content) > maxGoFileSize {
		return errors.New("it is over the limit of " + strconv.Itoa(maxGoFileSize>>20) + " MiB")
	}
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, "", content, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	f.Uses = usesOf(syntax, content)
	docs := docComments(syntax)
	for _, group := range syntax.Comments {
		misplaced := inDeclaration
		if docs[group] {
			misplaced = inDocComment
		}
		f.addGroup(positions, group, misplaced)
	}
	if len(f.Comments) > maxMarkers {
		f.Comments = nil
		return errors.New("it has over " + strconv.Itoa(maxMarkers) + " markers")
	}
	f.dropUnmarkedBodies(positions, syntax)
	registry, err := probeRegistry()
	if err != nil {
		return err
	}
	alone := &loader.Package{Package: &packages.Package{Syntax: []*ast.File{syntax}}}
	collected, err := ctmarkers.PackageMarkers(&ctmarkers.Collector{Registry: registry}, alone)
	for _, value := range collected["probe"] {
		if i, ok := value.(int); ok {
			f.Comments[i].Flaw = noFlaw
		}
	}
	return err
}

// dropUnmarkedBodies empties the functions without markers, as controller-tools would visit each of their nodes.
func (f *file) dropUnmarkedBodies(positions *token.FileSet, syntax *ast.File) {
	lineOf := func(pos token.Pos) int { return positions.PositionFor(pos, false).Line }
	for _, declaration := range syntax.Decls {
		if d, ok := declaration.(*ast.FuncDecl); ok && d.Body != nil {
			next, _ := slices.BinarySearchFunc(f.Comments, lineOf(d.Body.Pos()), func(c comment, line int) int {
				return c.Line - line
			})
			if next == len(f.Comments) || f.Comments[next].Line > lineOf(d.Body.End()) {
				d.Body.List = nil
			}
		}
	}
}

// addGroup records the markers of a comment group as misplaced, and leaves a probe in the place of each.
func (f *file) addGroup(positions *token.FileSet, group *ast.CommentGroup, misplaced flaw) {
	remark, used := "", false
	for _, c := range group.List {
		isBlock := strings.HasPrefix(c.Text, "/*")
		body := c.Text[2:]
		if isBlock {
			body = strings.TrimSuffix(body, "*/")
		}
		c.Text = "//"
		for offset, text := range strings.Split(body, "\n") {
			found := comment{Flaw: misspelt}
			switch text = strings.TrimSpace(text); {
			case !isBlock && isMarker(text):
				found.Flaw = misplaced
				c.Text = "//+probe=" + strconv.Itoa(len(f.Comments))
			case strings.Contains(text, "=") && markerLike.MatchString(text):
				if isBlock {
					found.Flaw = inBlockComment
				}
			default:
				text = strings.Trim(text, "/*=-# \t")
				if text != "" && !directive.MatchString(text) {
					if used {
						remark, used = "", false
					}
					if len(remark) < maxRemark {
						remark = strings.TrimSpace(remark + " " + text)
					}
				}
				continue
			}
			found.textLine = textLine{positions.PositionFor(c.Pos(), false).Line + offset, text}
			found.Remark = strings.ToValidUTF8(remark[:min(len(remark), maxRemark)], "")
			used = true
			f.Comments = append(f.Comments, found)
		}
	}
}

func isMarker(text string) bool {
	rest, found := strings.CutPrefix(text, prefix)
	return found && (rest == "" || rest[0] == ':' || rest[0] == '=')
}

func docComments(syntax *ast.File) map[*ast.CommentGroup]bool {
	docs := map[*ast.CommentGroup]bool{}
	for _, declaration := range syntax.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			docs[d.Doc] = true
		case *ast.GenDecl:
			docs[d.Doc] = true
		}
	}
	return docs
}

func firstError(err error) *textLine {
	var list scanner.ErrorList
	if errors.As(err, &list) && len(list) > 0 {
		return &textLine{list[0].Pos.Line, list[0].Msg}
	}
	return &textLine{1, err.Error()}
}
