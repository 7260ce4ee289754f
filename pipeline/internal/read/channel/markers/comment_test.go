package markers

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"
)

// Each @ is a place for a comment.
var layouts = []string{
	"@\n", "@\n\n", "func f() {}@\n", "func f() { var a int }@\n", "func f() {@\n@\nvar a int@\n@\n\ng()\n@\n}@\n",
	"func f(\n@\na int,\n) {\n@\n\ntype t struct {\n@\n\na int@\n}\n}\n", "type t struct{}@\n", "var a = func() {\n@\n}\n",
}

func TestWellPlacedMarkersAreThoseThatControllerToolsCollects(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	registry, err := probeRegistry()
	if err != nil {
		t.Fatal(err)
	}
	for range 1000 {
		code, count := "package kiln\n", 0
		for range 6 {
			code += layouts[random.IntN(len(layouts))]
		}
		for strings.Contains(code, "@") {
			text := []string{"", "", "// Prose.", fmt.Sprint("// +probe=", count)}[random.IntN(4)]
			code, count = strings.Replace(code, "@", text, 1), count+strings.Count(text, "probe")
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), "", code, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		whole := &loader.Package{Package: &packages.Package{Syntax: []*ast.File{syntax}}}
		collected, err := ctmarkers.PackageMarkers(&ctmarkers.Collector{Registry: registry}, whole)
		if err != nil {
			t.Fatal(err)
		}
		var f file
		if err := f.parse([]byte(strings.ReplaceAll(code, "+probe=", prefix+":verbs="))); err != nil {
			t.Fatal(err)
		}
		for i, c := range f.Comments {
			if want := slices.Contains(collected["probe"], any(i)); want != (c.Flaw == noFlaw) {
				t.Fatalf("marker %d has flaw %d, and collected is %v:\n%s", i, c.Flaw, want, code)
			}
		}
		if len(f.Comments) != count {
			t.Fatalf("found %d of %d markers:\n%s", len(f.Comments), count, code)
		}
	}
}
