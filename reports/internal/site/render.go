package site

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"html"
	"html/template"
	"io/fs"
	"regexp"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/site/outdir"
	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/plural"
)

//go:embed assets templates
var files embed.FS

// indentation is the white space that only makes a template readable. A space that matters is written within a line.
var indentation = regexp.MustCompile(`\r?\n *`)

type renderer struct {
	stage     *outdir.Stage
	templates *template.Template
	// assetVersion keeps a browser from pairing a new page with a cached style sheet.
	assetVersion string
}

// frame is what surrounds every page.
type frame struct {
	Title, Component, Tag string
	Page                  any
	// Root leads from the page to the site's root.
	Root, AssetVersion string
	// AccessVersion is set for the page that loads the access index.
	AccessVersion string
	// recipe is set for a page that a later build may keep.
	recipe outdir.Recipe
}

// place is a line of a file, with its address where the forge is known.
type place struct{ Text, Href string }

// folded is a list whose tail is closed until the reader opens it.
type folded[T any] struct{ Shown, Rest []T }

// newRenderer also writes the assets.
func newRenderer(stage *outdir.Stage, builtIn []builtInResource) (*renderer, error) {
	resources, err := dataScript("builtInResources", builtIn)
	if err != nil {
		return nil, err
	}
	var all []byte
	for _, name := range []string{"assets/site.css", "assets/site.js", "assets/who-can.js", "assets/icon.svg"} {
		content, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if name == "assets/site.js" {
			content = append(content, resources...)
		}
		all = append(all, content...)
		if err := stage.Write(name, content); err != nil {
			return nil, err
		}
	}
	templates, err := parseTemplates()
	return &renderer{stage, templates, versionOf(all)}, err
}

// dataScript returns a function that returns data. A page that was opened from a file can load a script, but no JSON.
func dataScript(function string, data any) ([]byte, error) {
	text, err := json.Marshal(data)
	return fmt.Appendf(nil, "\nfunction %s() { return %s; }\n", function, text), err
}

func versionOf(content []byte) string { return hashOf(4, string(content)) }

func parseTemplates() (*template.Template, error) {
	templates := template.New("").Funcs(template.FuncMap{
		"componentFile": componentFile, "releaseFile": releaseFile, "releaseHref": releaseHref, "upgradeHref": upgradeHref,
		"shortSHA": ledger.ShortSHA,
		"join":     strings.Join, "plural": plural.Count[int], "day": ledger.Day, "was": was,
	})
	names, err := fs.Glob(files, "templates/*.html")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		text, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if _, err := templates.New(name).Parse(string(indentation.ReplaceAll(text, nil))); err != nil {
			return nil, err
		}
	}
	return templates, nil
}

func (r *renderer) write(file, templateName string, f frame) error {
	f.Root = strings.Repeat("../", strings.Count(file, "/"))
	f.AssetVersion = r.assetVersion
	var page bytes.Buffer
	if err := r.templates.ExecuteTemplate(&page, templateName, f); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	// Control characters can only come from names, where they could hide or reorder text, so they are escaped.
	return r.stage.WriteMade(file, []byte(table.Terminal(page.String())+"\n"), f.recipe)
}

// fold shows the first items and hides the rest, unless it would hide only a few.
func fold[T any](items []T, shown int) folded[T] {
	if len(items) <= shown+shown/3 {
		return folded[T]{Shown: items}
	}
	return folded[T]{items[:shown], items[shown:]}
}

func (f folded[T]) all(yield func(*T) bool) {
	for _, items := range [][]T{f.Shown, f.Rest} {
		for i := range items {
			if !yield(&items[i]) {
				return
			}
		}
	}
}

// HTML lets a long path wrap after a slash.
func (p place) HTML() template.HTML {
	const fitsALine = 40
	text := html.EscapeString(p.Text)
	if len(text) > fitsALine {
		text = strings.ReplaceAll(text, "/", "/<wbr>")
	}
	if p.Href != "" {
		text = `<a href="` + html.EscapeString(p.Href) + `">` + text + "</a>"
	}
	return template.HTML(text)
}

// was gives an earlier count that differs. A signed difference would read as a gain or a loss, which it need not be.
func was(now, before int) string {
	if now == before {
		return ""
	}
	return fmt.Sprintf("was %d", before)
}
