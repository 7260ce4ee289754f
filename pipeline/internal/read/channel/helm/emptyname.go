package helm

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

const (
	nameSeparators = "-.:"
	// A name of this length or more may end in a separator because it was cut there.
	usualNameLimit = 63
)

var (
	// nameField captures the key, the opening quote and the name.
	nameField = regexp.MustCompile(
		`(?m)(?:^|[ {,])(name|serviceAccountName|serviceAccount): *(["']?)([\w.:-]*)["']? *(?:[,}]|$)`)
	namedKinds = []string{
		rbac.KindServiceAccount, rbac.KindRole, rbac.KindClusterRole, rbac.KindRoleBinding, rbac.KindClusterRoleBinding,
	}
)

// withEmptyNamesFilled puts requiredWord where a value left the start, the end or all of a name empty. Whoever
// installs the chart has to set that value. A name that the template spells out so is the author's, and stays.
func (r *rendering) withEmptyNamesFilled(document []byte, t *template, reached []excerpt) []byte {
	if !search.Has(document, "Role", "erviceAccount") {
		return document
	}
	isNamedKind := slices.Contains(namedKinds, literalKind(document))
	if !isNamedKind && !search.Has(document, "serviceAccount") {
		return document
	}
	for _, at := range slices.Backward(namesIn(document, isNamedKind)) {
		isOwnName := string(document[at[2]:at[3]]) == "name"
		name := string(document[at[6]:at[7]])
		filled := fillName(name)
		switch {
		case filled == name || isOwnName && !isNamedKind || spellsName(reached, name):
			continue
		case name == "" && (!isOwnName || continuesBelow(document, at[2])):
			continue
		case name == "" && at[4] == at[5]:
			filled = " " + filled
		}
		document = slices.Concat(document[:at[6]], []byte(filled), document[at[7]:])
		r.assume(rbac.Location{Path: t.Name},
			"a value in a name is empty, and stands as {{required}}; set it in a profile")
	}
	return document
}

// namesIn returns the matches of nameField, which lie within a line. The other lines are spared the search.
func namesIn(document []byte, withOwnName bool) (matches [][]int) {
	start := 0
	for line := range bytes.Lines(document) {
		if search.Has(line, "serviceAccount") || withOwnName && search.Has(line, "name:") {
			for _, match := range nameField.FindAllSubmatchIndex(bytes.TrimSuffix(line, []byte("\n")), -1) {
				for i := range match {
					match[i] += start
				}
				matches = append(matches, match)
			}
		}
		start += len(line)
	}
	return matches
}

func fillName(name string) string {
	switch {
	case name == "":
		return requiredWord
	case len(name) >= usualNameLimit:
		return name
	}
	if strings.TrimLeft(name, nameSeparators) != name {
		name = requiredWord + name
	}
	if strings.TrimRight(name, nameSeparators) != name {
		name += requiredWord
	}
	return name
}

func spellsName(texts []excerpt, name string) bool {
	isName := func(match []string) bool { return match[3] == name }
	return slices.ContainsFunc(texts, func(e excerpt) bool {
		return slices.ContainsFunc(nameField.FindAllStringSubmatch(e.Text, -1), isName)
	})
}

// continuesBelow reports whether the key at an offset has its value on a later line.
func continuesBelow(document []byte, key int) bool {
	column := key - bytes.LastIndexByte(document[:key], '\n') - 1
	_, below, _ := bytes.Cut(document[key:], []byte("\n"))
	for line := range bytes.Lines(below) {
		if len(bytes.TrimSpace(line)) > 0 {
			return len(line)-len(bytes.TrimLeft(line, " ")) > column
		}
	}
	return false
}
