package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/doc"
	"go/format"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const modulePath = "github.com/rbacledger/rbacledger/"

// sourceFiles parses the product's Go files, without comments, by their package's folder.
func sourceFiles(t *testing.T, positions *token.FileSet) map[string][]*ast.File {
	t.Helper()
	packages := map[string][]*ast.File{}
	must(t, fs.WalkDir(os.DirFS(moduleRoot), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && path != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata" || strings.HasSuffix(path, "demo")) {
			return fs.SkipDir
		}
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(positions, filepath.Join(moduleRoot, path), nil, 0)
		dir := filepath.ToSlash(filepath.Dir(path))
		packages[dir] = append(packages[dir], file)
		return err
	}))
	return packages
}

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	allowed := map[string][]string{
		"cmd":        {"pipeline", "reports", "queries", "scheduler", "schema"},
		"pipeline":   {"schema", "scheduler"},
		"reports":    {"queries", "schema"},
		"queries":    {"schema"},
		"schema":     {"migrations"},
		"migrations": nil,
		"scheduler":  nil,
	}
	for dir, files := range sourceFiles(t, token.NewFileSet()) {
		top, _, _ := strings.Cut(dir, "/")
		if _, known := allowed[top]; !known {
			t.Errorf("%s is not in the layout", dir)
		}
		for _, file := range files {
			for _, spec := range file.Imports {
				imported, isOwn := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), modulePath)
				if other, _, _ := strings.Cut(imported, "/"); isOwn && other != top && !slices.Contains(allowed[top], other) || imported == "C" {
					t.Errorf("%s imports %s", dir, imported)
				}
			}
		}
	}
	if strings.Contains(readFile(t, filepath.Join(moduleRoot, "go.mod")), "replace") {
		t.Error("a replace directive breaks go install")
	}
}

func TestGoldenExportedNames(t *testing.T) {
	positions := token.NewFileSet()
	var declarations []string
	for dir, files := range sourceFiles(t, positions) {
		if strings.Contains(dir, "internal") || strings.HasPrefix(dir, "cmd/") {
			continue
		}
		// Making the documentation trims the files to what is exported.
		exported, err := doc.NewFromFiles(positions, files, modulePath+dir)
		must(t, err)
		add := func(node ast.Node) {
			var text bytes.Buffer
			must(t, format.Node(&text, positions, node))
			declarations = append(declarations, dir+": "+strings.Join(strings.Fields(text.String()), " "))
		}
		values, funcs := slices.Concat(exported.Consts, exported.Vars), exported.Funcs
		for _, typ := range exported.Types {
			add(typ.Decl)
			values, funcs = slices.Concat(values, typ.Consts, typ.Vars), slices.Concat(funcs, typ.Funcs, typ.Methods)
		}
		for _, value := range values {
			declarations = append(declarations, fmt.Sprint(dir, ": ", value.Decl.Tok, " ", strings.Join(value.Names, ", ")))
		}
		for _, f := range funcs {
			add(f.Decl)
		}
	}
	slices.Sort(declarations)
	text := strings.Join(declarations, "\n") + "\n"
	if leak := regexp.MustCompile(`\b(sqlx|cron|git|plumbing|chart|engine)\.[A-Z]\w*`).FindString(text); leak != "" {
		t.Errorf("%s is in a public signature", leak)
	}
	current(t, "testdata/exported.golden", text)
}

func TestGoldenReportColumns(t *testing.T) {
	w := synced(t, roleFile+clusterRole("r", "get pods"))
	var text string
	for line := range strings.Lines(w.ok("report", "--format", "csv")) {
		name, _, _ := strings.Cut(line, ",")
		if name == "report" {
			continue
		}
		required := map[string][]string{"permission-history": {"--component", "app"}, "who-can": {"--verb", "get", "--resource", "pods"}}
		columns, _, _ := strings.Cut(w.ok(append([]string{"report", name, "--format", "csv"}, required[name]...)...), "\n")
		text += name + ": " + strings.TrimSpace(columns) + "\n"
	}
	current(t, "testdata/reports.golden", text)
}

// Views are replaced only by a migration, so the schema of a format version can never change.
func TestGoldenSchema(t *testing.T) {
	w := synced(t, "")
	text := strings.Join(w.rows("SELECT sql || ';' FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name"), "\n")
	current(t, "testdata/format-"+w.rows("PRAGMA user_version")[0]+".sha256", fmt.Sprintf("%x\n", sha256.Sum256([]byte(text))))
}

// Each frozen database is the demo's, as the first release of its format wrote it. Beside it stand its views' columns and rows.
func TestFrozenDatabasesOpenWhole(t *testing.T) {
	t.Parallel()
	frozen, err := filepath.Glob("testdata/format-*.db.gz")
	if must(t, err); len(frozen) == 0 {
		t.Fatal("there is no frozen database")
	}
	for _, path := range frozen {
		w := newWorkspace(t)
		must(t, os.WriteFile(w.db, gunzip(t, path), 0o644))
		var query string
		want := map[string][]string{}
		for line := range strings.Lines(string(gunzip(t, strings.Replace(path, ".db.", ".rows.", 1)))) {
			if line = strings.TrimSuffix(line, "\n"); strings.HasPrefix(line, "SELECT ") {
				query, want[line] = line, nil
			} else {
				want[query] = append(want[query], line)
			}
		}
		for query, rows := range want {
			if diff := cmp.Diff(slices.Sorted(slices.Values(rows)), slices.Sorted(slices.Values(w.rows(query)))); diff != "" {
				t.Errorf("%s: %s:\n%s", path, query, diff)
			}
		}
		contains(t, w.ok("diff", "orchard", "v0.1.0", "v0.11.0"), "secrets-list")
		must(t, os.WriteFile(w.config, []byte("components: [{name: orchard, repo: gone}]\nrisks: [{id: secrets-list, severity: low}]\n"), 0o644))
		w.ok("sync", "--offline")
		w.expect("SELECT tag, severity FROM findings WHERE component = 'orchard' AND rule = 'secrets-list' AND is_new AND subject = 'agent'", "v0.11.0|low")
	}
}

func gunzip(t *testing.T, path string) []byte {
	t.Helper()
	reader, err := gzip.NewReader(strings.NewReader(readFile(t, path)))
	must(t, err)
	content, err := io.ReadAll(reader)
	must(t, err)
	return content
}
