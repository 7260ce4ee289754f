package helm

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

var (
	definition = regexp.MustCompile(`define\s+"([^"]+)"`)

	rbacWords = []string{"rbac.authorization", "authorization.openshift", "roleRef", "ClusterRole", "RoleBinding", "kind: Role", "verbs:", `"verbs"`}
	// otherWords are the signs of accounts, and of text that a search cannot see.
	otherWords = []string{"erviceAccount", "b64dec", "b32dec", "decryptAES"}
)

// defines holds the text of named templates.
type defines map[string][]excerpt

// excerpt is a part of a file.
type excerpt struct {
	file
	linesBefore int
}

// worthRendering reports whether a chart folder may hold RBAC or accounts.
func worthRendering(files []file, s settings) bool {
	tells := func(text string) bool { return mentionsRBAC(text) || containsAny(text, otherWords) }
	described := slices.ContainsFunc(files, func(f file) bool { return f.Name == chartFile || f.Name == chartTemplate })
	return !described || slices.ContainsFunc(s.Values, tells) || slices.ContainsFunc(files, func(f file) bool {
		base := path.Base(f.Name)
		f.Text = withoutNUL(f.Text)
		depends := (isChart(base) || base == requirementsFile) && strings.Contains(f.Text, "dependencies")
		return f.Gap != nil || depends || isArchive(base) || !isProse(f.Name) && (tells(f.Text) || computesKind(f))
	})
}

// computesKind reports whether a template makes up what it emits. One that copies files is judged by those.
func computesKind(f file) bool {
	if !strings.Contains("/"+f.Name, "/templates/") || strings.HasPrefix(path.Base(f.Name), "_") || !strings.Contains(f.Text, "{{") {
		return false
	}
	return strings.Contains(f.Text, "kind: {{") || !strings.Contains(f.Text, "kind:") && !strings.Contains(f.Text, ".Files")
}

// definitionsOnly reads the scopes of custom resources from a chart that is not rendered.
func definitionsOnly(files []file) output {
	var out output
	for _, f := range files {
		if strings.Contains(f.Text, "Cluster") && strings.Contains(f.Text, "CustomResourceDefinition") {
			out.Shipped.ClusterScoped = append(out.Shipped.ClusterScoped, manifest.Parse([]byte(f.Text)).ClusterScoped...)
		}
	}
	return out
}

// indexDefines lets a named template run to the next one, which is more than it holds but never less.
func indexDefines(templates []*template) defines {
	index := defines{}
	for _, t := range templates {
		matches := definition.FindAllStringSubmatchIndex(t.Text, -1)
		lines, counted := 0, 0
		for i, match := range matches {
			end := len(t.Text)
			if i+1 < len(matches) {
				end = matches[i+1][0]
			}
			lines, counted = lines+strings.Count(t.Text[counted:match[0]], "\n"), match[0]
			name := t.Text[match[2]:match[3]]
			index[name] = append(index[name], excerpt{file{Name: t.Name, Text: t.Text[match[0]:end]}, lines})
		}
	}
	return index
}

// reach returns a file and the named templates that it calls, however indirectly.
func (d defines) reach(f file) []excerpt {
	reached, seen := []excerpt{{file: f}}, map[string]bool{}
	for i := 0; i < len(reached); i++ {
		for _, name := range calls(reached[i].Text) {
			if !seen[name] {
				seen[name], reached = true, append(reached, d[name]...)
			}
		}
	}
	return reached
}

// calls returns the quoted names after "include" and "template".
func calls(text string) []string {
	var names []string
	for _, caller := range []string{"include", "template"} {
		for _, rest, more := strings.Cut(text, caller); more; _, rest, more = strings.Cut(rest, caller) {
			if quoted, ok := strings.CutPrefix(strings.TrimLeft(rest, " \t\r\n"), `"`); ok && len(quoted) < len(rest)-1 {
				name, _, _ := strings.Cut(quoted, `"`)
				names = append(names, name)
			}
		}
	}
	return names
}

// withoutNUL is yamltext.WithoutNUL for a string.
func withoutNUL(text string) string { return strings.ReplaceAll(text, "\x00", "") }

func mentionsRBAC(text string) bool { return containsAny(text, rbacWords) }

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func isProse(name string) bool {
	base := path.Base(name)
	// Helm renders any other file under templates/, whatever its name.
	return base == "NOTES.txt" || !strings.Contains("/"+name, "/templates/") && (strings.HasSuffix(base, ".md") || base == "LICENSE")
}

// lineOf returns the line on which part first stands, or 0.
func lineOf(text, part string) int {
	before, _, found := strings.Cut(text, part)
	if !found {
		return 0
	}
	return strings.Count(before, "\n") + 1
}

// oneLine shortens a message at its middle, since the cause comes last.
func oneLine(message string) string {
	const half = 120
	letters := []rune(strings.Join(strings.Fields(message), " "))
	if len(letters) > 2*half {
		return string(letters[:half]) + " ... " + string(letters[len(letters)-half:])
	}
	return string(letters)
}

func gapIn(f file, line int, reason string) rbac.Gap {
	return rbac.Gap{At: rbac.Location{Path: f.Name, Line: line}, Reason: reason, Content: tree.HashOf([]byte(f.Text)).String()}
}
