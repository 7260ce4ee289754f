package helm

import (
	"regexp"
	"strings"
	"sync"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

var defineAction = regexp.MustCompile(`define\s+"([^"]+)"`)

// defines holds the text of named templates.
type defines map[string][]excerpt

// excerpt is a part of a file.
type excerpt struct {
	Name, Text  string
	linesBefore int
}

func (e excerpt) mentionsRBAC() bool { return mentionsRBAC(e.Text) }

// templateFile is a file under templates/, with what is asked of its text for each render.
type templateFile struct {
	file
	*traits
}

type traits struct {
	definitions               []definition
	calls                     []string
	statesRBAC, changesValues bool
	checks                    func() string
}

// definition is a named template within a file.
type definition struct {
	name, text  string
	linesBefore int
}

var traitsOf = sandbox.Remember(func(text string) *traits {
	checks := sync.OnceValue(func() string { return checksIn(text) })
	return &traits{definitionsIn(text), calls(text), mentionsRBAC(text), mayChangeValues(text), checks}
})

func indexDefines(templates []*template) defines {
	index := defines{}
	for _, t := range templates {
		for _, d := range t.definitions {
			index[d.name] = append(index[d.name], excerpt{t.Name, d.text, d.linesBefore})
		}
	}
	return index
}

// definitionsIn takes each named template to reach up to the next one. That may be too much text, but never too little.
func definitionsIn(text string) (found []definition) {
	matches := defineAction.FindAllStringSubmatchIndex(text, -1)
	lines, counted := 0, 0
	for i, match := range matches {
		end := len(text)
		if i+1 < len(matches) {
			end = matches[i+1][0]
		}
		lines += strings.Count(text[counted:match[0]], "\n")
		counted = match[0]
		found = append(found, definition{text[match[2]:match[3]], text[match[0]:end], lines})
	}
	return found
}

func (r *rendering) reachedBy(t *template) []excerpt {
	if t.reached == nil {
		t.reached = r.defines.withCallees(t.file)
	}
	return t.reached
}

// withCallees returns a file and the named templates that it calls, however indirectly.
func (d defines) withCallees(f file) []excerpt {
	reached, seen := []excerpt{{Name: f.Name, Text: f.Text}}, map[string]bool{}
	for i := 0; i < len(reached); i++ {
		for _, name := range calls(reached[i].Text) {
			if !seen[name] {
				seen[name] = true
				reached = append(reached, d[name]...)
			}
		}
	}
	return reached
}

// calls returns the quoted names after "include" and "template", each once.
var calls = sandbox.Remember(func(text string) []string {
	var names []string
	seen := map[string]bool{}
	for _, caller := range []string{"include", "template"} {
		for _, rest := range around(text, caller) {
			quoted, ok := strings.CutPrefix(strings.TrimLeft(rest, " \t\r\n"), `"`)
			if ok && len(quoted) < len(rest)-1 {
				name, _, _ := strings.Cut(quoted, `"`)
				if !seen[name] {
					names, seen[name] = append(names, name), true
				}
			}
		}
	}
	return names
})
