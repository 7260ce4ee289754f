package verifydoc

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/schema/permission"
)

// forms are pages with what each line claims. A "?" is an absent group.
var forms = map[string]struct{ page, want string }{
	"markdown table": {"| API Group | Resource | Verbs |\n|---|---|:-:|\n| \"\" (core) | nodes, pods | list |\n| `apps` | **deployments** | `get, patch` |\n",
		"3: list nodes, list pods; 4: get deployments.apps, patch deployments.apps"},
	"tables without a gap": {"| Group | Resource | Verbs | Note |\n|-|-|-|-|\n| core | pods | get | resourceNames: {{pod}} |\n| Non-Resource URLs | Verbs |\n|-|-|\n| /healthz | get |\nagent\n| Resource | Verbs |\n|-|-|\n| jobs | get |\n",
		"3: get pods={{pod}}; 6: get /healthz; 10: get jobs?"},
	"no outer pipes":     {"Resource | Verbs\n--- | ---\npods | get/list\n---\n", "3: get pods?, list pods?"},
	"tab-separated":      {"Role\tKind\tResources\tVerbs\nreader\tRole\tpods, pods/log\tget\n\t\tsecrets\tlist\n", "2: get pods?, get pods/log?; 3: list secrets?"},
	"aligned by spaces":  {"Resources    Verbs\npods         get, list\n", "2: get pods?, list pods?"},
	"ticks":              {"| Resource | get | delete |\n|-|-|-|\n| pods | ✅ | |\n| jobs | - | x |\n| nodes | - | - |\n", "3: get pods?; 4: delete jobs?"},
	"arrays and breaks":  {"| apiGroups | resources | verbs |\n|-|-|-|\n| [\"\", 'apps'] | pods<br>jobs | [\"get\"] |\n", "3: get pods, get pods.apps, get jobs, get jobs.apps"},
	"versions":           {"| Group | Resource | Verbs |\n|-|-|-|\n| apps/v1 | deployments | get |\n| v1 | pods | get |\n", "3: get deployments.apps; 4: get pods"},
	"wildcards":          {"| Group | Resource | Verbs |\n|-|-|-|\n| * | \\* | all verbs |\n| apps | */scale, */status | get |\n", "3: * *.*; 4: get *.apps/scale, get *.apps/status"},
	"quoted means as is": {"| Group | Resource | Resource Names | Verbs |\n|-|-|-|-|\n| `\"core\"` | pods | `\"*\"` | `\"get, list\"` |\n", "3: get, list pods.core=*"},
	"links":              {"| Resource | Verbs |\n|-|-|\n| [pods](https://example.test/a), [jobs][1] | get[^1] |\n", "3: get pods?, get jobs?"},
	"bullets": {"  • Pods:\n\n    • Permissions: get, list\n    • Resources: pods in metrics.k8s.io\n\n  • Jobs:\n    • Permissions: get\n    • Resources: jobs.batch, leases (coordination.k8s.io)\n",
		"4: get pods.metrics.k8s.io, list pods.metrics.k8s.io; 8: get jobs.batch, get leases.coordination.k8s.io"},
	"values below their title": {"- Permissions:\n  - get\n  - Resources: /api/*, /apis/*\n", "3: get /api/*, get /apis/*"},
	"bold titles":              {"**Resources:**\n- pods\n- nodes\n\n**Verbs**: get and list.\n", "2: get pods?, list pods?, get nodes?, list nodes?"},
	"wrapped":                  {"- Verbs: get\n- Resources: pods,\n  nodes\n", "2: get pods?, get nodes?"},
	"shared verbs":             {"- Verbs: get\n- Resources: pods\n- Resources: nodes\n", "2: get pods?; 3: get nodes?"},
	"shorthand":                {"- `pods`, `nodes`: get\n- See also: the list\n", "1: get pods?, get nodes?"},
	"names and scope":          {"- Verbs: get\n- Resources: secrets\n- Resource names: <release>-tls\n- Namespace: ops\n", "2: get secrets?=<release>-tls@ops"},
	"quoted block":             {"> | Resource | Verbs |\n> |-|-|\n> | pods | get |\n", "3: get pods?"},
	"hidden and other tables": {"<!--\n- a: get\n-->\n```\n- b: get\n```\n| Change | Resource | Verbs |\n|-|-|-|\n| added | c | get |\n\n| File | Line | Resources | Verbs |\n|-|-|-|-|\n| m.go | 1 | d | get |\n\n- pods: get\n",
		"15: get pods?"},
	"incomplete row": {"| Resource | Verbs |\n|-|-|\n| pods | get |\n| secrets | |\n", "3: get pods?; 4: not understood"},
}

func TestReadsEachForm(t *testing.T) {
	for name, form := range forms {
		if diff := cmp.Diff(form.want, claimsOf(t, form.page)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestReadsPagesAsPeopleSaveThem(t *testing.T) {
	wide := func(prefix string, low, high int) func(string) string {
		return func(page string) string {
			var out []byte
			for _, unit := range utf16.Encode([]rune(prefix + page)) {
				out = append(out, byte(unit>>low), byte(unit>>high))
			}
			return string(out)
		}
	}
	for variant, save := range map[string]func(string) string{
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"CR":               strings.NewReplacer("\n", "\r").Replace,
		"trailing blanks":  strings.NewReplacer("\n", " \t \n").Replace,
		"tabs":             strings.NewReplacer("\n    ", "\n\t\t", "\n  ", "\n\t", " | ", "\t|\t", ": ", ":\t").Replace,
		"no-break spaces":  strings.NewReplacer(", ", ",\u00a0").Replace,
		"colour codes":     strings.NewReplacer("pods", "\x1b[1mpods\x1b[0m").Replace,
		"upper case":       strings.ToUpper,
		"BOM":              func(page string) string { return "\ufeff" + page },
		"no final newline": func(page string) string { return strings.TrimSuffix(page, "\n") },
		"UTF-16LE":         wide("\ufeff", 0, 8),
		"UTF-16BE":         wide("\ufeff", 8, 0),
	} {
		for name, form := range forms {
			if got := claimsOf(t, save(form.page)); got != form.want {
				t.Errorf("%s with %s: got %s, want %s", name, variant, got, form.want)
			}
		}
	}
}

func TestIgnoresTheSectionOfChanges(t *testing.T) {
	const page = `## Role
- pods: get
## Changes since v1.0.0
- secrets: get
### By role
| Resource | Verbs |
|-|-|
| nodes | |

| Resource | Why |
|-|-|
## Changes that the operator makes
- jobs: create
`
	if got, want := claimsOf(t, page), "2: get pods?; 13: create jobs?"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if doc, err := parse(strings.NewReader(page)); err != nil || len(doc.skipped) != 1 || doc.skipped[0].line != 4 {
		t.Errorf("got %+v, %v; want one note, about the section", doc, err)
	}
	for _, title := range []string{"Changes since v1.0.0 are in bold:", "Changes since v1.0.0:", "## Changes since we moved"} {
		if got, want := claimsOf(t, "## Role\n"+title+"\n\n- nodes: delete\n"), "4: delete nodes?"; got != want {
			t.Errorf("under %q: got %s, want %s", title, got, want)
		}
	}
}

func TestRefusesUTF16WithoutAByteOrderMark(t *testing.T) {
	littleEndian := strings.Join(strings.Split("- pods: get\n", ""), "\x00") + "\x00"
	bigEndian := "\x00" + strings.TrimSuffix(littleEndian, "\x00")
	for mark, page := range map[string]string{"\xff\xfe": littleEndian, "\xfe\xff": bigEndian} {
		if got := claimsOf(t, page); !strings.Contains(got, "UTF-16 without a byte order mark") {
			t.Errorf("%q: got %s", page, got)
		}
		if got := claimsOf(t, mark+page); got != "1: get pods?" {
			t.Errorf("%q: got %s", mark+page, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	many := strings.Repeat("a, ", 1000)
	for page, want := range map[string]string{
		"":                                       "found no permissions",
		"# Permissions\n\nWe need a few.\n":      "found no permissions",
		"| Resource | Why |\n|-|-|\n|a|b|\n":     `line 1: a table without both`,
		strings.Repeat("> - ", maxNesting) + "a": "limit of 100 levels",
		strings.Repeat("# a\n", maxHeadings+1):   "limit of 20000 headings",
		"|Resources|Verbs|" + strings.Repeat("a|", maxColumns):  "limit of 100 columns",
		"- Resources:\n" + strings.Repeat("  - "+many+"\n", 30): "the list is over the limit",
		"%PDF-1.7\x00\x01":                            "not text",
		strings.Repeat("a\n", maxPageSize):            "over the limit of 8 MiB",
		strings.Repeat("a", maxLineSize+1):            "over the limit of 64 KiB",
		"- Verbs: " + many + "\n- Resources: " + many: "limit of 200000 permissions",
	} {
		if _, err := parse(strings.NewReader(page)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", page, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range slices.Sorted(maps.Keys(forms)) {
		f.Add("## Role `reader`\n" + forms[name].page)
		f.Add(forms[name].page)
	}
	holders := []*holder{testHolder("Role reader", "get pods", "* *.apps", "get secrets={{x}}-tls", "get /api/*"), testHolder("User agent", "get pods@ops")}
	f.Fuzz(func(t *testing.T, page string) {
		doc, err := parse(strings.NewReader(page))
		if err != nil {
			return
		}
		for _, c := range doc.claims {
			if c.line < 1 || c.line > len(page) || len(c.permissions) == 0 {
				t.Fatalf("a claim at line %d has %d permissions", c.line, len(c.permissions))
			}
			for _, p := range c.permissions {
				if !p.covers(p) {
					t.Fatalf("%+v does not cover itself", p)
				}
			}
		}
		if _, err := check(doc, holders, Options{Component: "app", AllRoles: true}); err != nil {
			t.Fatal(err)
		}
		if !strings.ContainsAny(page, "\r\x00") && !strings.HasPrefix(page, "\xff\xfe") && !strings.HasPrefix(page, "\xfe\xff") && len(page) < maxLineSize/4 {
			if clean, saved := claimsOf(t, page), claimsOf(t, "\ufeff"+strings.ReplaceAll(page, "\n", " \r\n")); clean != saved {
				t.Fatalf("read %s, but %s as Windows saves it", clean, saved)
			}
		}
	})
}

func claimsOf(t *testing.T, page string) string {
	t.Helper()
	doc, err := parse(strings.NewReader(page))
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, c := range doc.claims {
		var spelled []string
		for _, p := range c.permissions {
			text := p.verb + " " + permission.Spell(p.group, p.target)
			if p.anyGroup {
				text += "?"
			}
			if p.named {
				text += "=" + p.name
			}
			if p.known {
				text += "@" + p.namespace
			}
			spelled = append(spelled, text)
		}
		lines = append(lines, fmt.Sprintf("%d: %s", c.line, strings.Join(spelled, ", ")))
	}
	for _, r := range doc.unreadable {
		lines = append(lines, fmt.Sprintf("%d: %s", r.line, Unreadable))
	}
	return strings.Join(lines, "; ")
}
