package table

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"html"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

var (
	markup = []string{
		`system:a/b "c" <d>`, "=1+1", "a|b", `a\|b`, `a\`, "`x`", "``", "*", "**a**", "_a_", "a_b_c", "é_a_", "~~a~~", "[a](http://x.test)", "![a](b)",
		"<script>alert(1)</script>", "&lt;", "https://x.test/a", "www.x.test", "# a", "- a", "+ a", "1. a", "1) a", "---", "===", "> a", "$a$", "v1.2.3",
	}
	steering = []string{"a\x1b[2Jb", "a\nb", "a\rb", "a\x00b", "a\x7fb", "a\u009bb", "a\u202eb", "a\u200bb", "a\u2028b", "a\U000e0041b"}
)

func TestFormats(t *testing.T) {
	columns := []string{"role", "delta", "note"}
	for format, want := range map[Format][2]string{
		Text:     {"role   delta  note\n─────  ─────  ────\nadmin     -3\n日本     1.5  a,b\n", ""},
		Markdown: {"| role | delta | note |\n| --- | ---: | --- |\n| admin | -3 |  |\n| 日本 | 1.5 | a,b |\n", "| role | delta | note |\n| --- | --- | --- |\n"},
		CSV:      {"role,delta,note\nadmin,-3,\n日本,1.5,\"a,b\"\n", "role,delta,note\n"},
		JSON:     {"[\n  {\"role\": \"admin\", \"delta\": -3, \"note\": null},\n  {\"role\": \"日本\", \"delta\": 1.5, \"note\": \"a,b\"}\n]\n", "[]\n"},
	} {
		equal(t, want[0], written(t, Table{Columns: columns, Rows: [][]any{{"admin", int64(-3), nil}, {"日本", 1.5, "a,b"}}}, format))
		equal(t, want[1], written(t, Table{Columns: columns}, format))
	}
}

func TestJSONKeepsRepeatedColumns(t *testing.T) {
	equal(t, "[\n  {\"tag\": 1, \"tag:1\": 2}\n]\n", written(t, Table{Columns: []string{"tag", "tag"}, Rows: [][]any{{1, 2}}}, JSON))
}

func TestTextWrapsToItsWidth(t *testing.T) {
	table := Table{Columns: []string{"n", "text"}, Width: 20, Rows: [][]any{
		{1, "config/rbac/role.yaml:12"}, {2, "can list secrets cluster-wide"}, {3, strings.Repeat("x", 20)}, {4, strings.Repeat("日", 9)},
	}}
	equal(t, `n  text
─  ─────────────────
1  config/rbac/
   role.yaml:12
2  can list secrets
   cluster-wide
3  xxxxxxxxxxxxxxxxx
   xxx
4  日日日日日日日日
   日
`, written(t, table, Text))
}

func TestNoFormatSteersATerminal(t *testing.T) {
	for _, name := range steering {
		table := Table{Columns: []string{name}, Rows: [][]any{{name}}}
		for format, lines := range map[Format]int{Text: 3, Markdown: 3, CSV: 2, JSON: 3} {
			got := written(t, table, format)
			if strings.Count(got, "\n") != lines || strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && isUnsafe(r) }) {
				t.Errorf("%s of %q: %q", format, name, got)
			}
		}
		var objects []map[string]string
		if err := json.Unmarshal([]byte(written(t, table, JSON)), &objects); err != nil {
			t.Fatal(err)
		}
		equal(t, []map[string]string{{name: name}}, objects)
	}
	equal(t, "a\\x1b[2J\\u202e\ufffd", Terminal("a\x1b[2J\u202e\x9b"))
}

func TestMarkdownReadsBackAsItsText(t *testing.T) {
	for _, name := range markup {
		escaped := strings.ReplaceAll(html.EscapeString(name), "&#34;", "&quot;")
		equal(t, "<p>"+escaped+"</p>\n", render(t, MarkdownText(name)))
		equal(t, "<p><code>"+escaped+"</code></p>\n", render(t, MarkdownCode(name)))
		for _, cell := range []string{MarkdownCell(name), MarkdownCodeCell(name)} {
			got := strings.NewReplacer("<code>", "", "</code>", "").Replace(render(t, "| a | b |\n|---|---|\n| "+cell+" | end |\n"))
			if !strings.Contains(got, "<td>"+escaped+"</td>\n<td>end</td>") {
				t.Errorf("cell %q became:\n%s", cell, got)
			}
		}
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "  =1": "'  =1", "\t=1": `\t=1`, "＝1": "'＝1", `a,"=1`: `a,"=1`, "": "",
	} {
		got, err := csv.NewReader(strings.NewReader(written(t, Table{Columns: []string{name, "n"}, Rows: [][]any{{name, -1}}}, CSV))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		equal(t, [][]string{{want, "n"}, {want, "-1"}}, got)
	}
}

func written(t *testing.T, table Table, format Format) string {
	t.Helper()
	var out strings.Builder
	if err := table.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func render(t *testing.T, markdown string) string {
	t.Helper()
	var out bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestATableThatCannotFitBecomesRecords(t *testing.T) {
	wide := Table{Columns: []string{"component", "subject", "namespace", "note"}, Width: 30,
		Rows: [][]any{{"a-long-component", "a-long-subject", "a-long-namespace", ""}, {"b", "c", "d", "e"}}}
	var out strings.Builder
	if err := wide.Write(&out, Text); err != nil {
		t.Fatal(err)
	}
	const want = "component  a-long-component\nsubject    a-long-subject\nnamespace  a-long-namespace\n\n" +
		"component  b\nsubject    c\nnamespace  d\nnote       e\n"
	if out.String() != want {
		t.Errorf("got:\n%s", out.String())
	}
}
