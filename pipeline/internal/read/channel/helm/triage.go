package helm

import (
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

var (
	rbacWords = []string{
		"rbac.authorization", "authorization.openshift", "roleRef", "ClusterRole", "RoleBinding", "kind: Role",
		"verbs:", `"verbs"`,
	}
	// decoders are signs of encoded text that a search cannot see into, and otherWords adds that of service accounts.
	decoders   = []string{"b64dec", "b32dec", "decryptAES"}
	otherWords = append([]string{"erviceAccount"}, decoders...)
)

// worthRendering reports whether a chart folder may hold RBAC or accounts.
func worthRendering(files []file, s settings) bool {
	isRelevant := func(text string) bool {
		return mentionsRBAC(text) || containsAny(text, otherWords) || containsAny(text, s.Wanted)
	}
	described := slices.ContainsFunc(files, func(f file) bool { return f.Name == chartFile || f.Name == chartTemplate })
	given := slices.Concat(s.Defaults, s.Values)
	return !described || slices.ContainsFunc(given, isRelevant) || slices.ContainsFunc(files, func(f file) bool {
		base := path.Base(f.Name)
		f.Text = withoutNUL(f.Text)
		depends := (isChart(base) || base == requirementsFile) && strings.Contains(f.Text, "dependencies")
		return f.Gap != nil || depends || isArchive(base) ||
			!isDocumentation(f.Name) && (isRelevant(f.Text) || computesKind(f))
	})
}

// computesKind reports whether the kind that a template emits cannot be seen in its text. One that copies .Files is
// judged by those files.
func computesKind(f file) bool {
	has := func(text string) bool { return strings.Contains(f.Text, text) }
	if !strings.Contains("/"+f.Name, "/templates/") || strings.HasPrefix(path.Base(f.Name), "_") || !has("{{") {
		return false
	}
	return has("kind: {{") || !has("kind:") && !has(".Files")
}

// definitionsOnly reads the scopes of custom resources from a chart that is not rendered.
func definitionsOnly(files []file) output {
	var out output
	for _, f := range files {
		if strings.Contains(f.Text, "CustomResourceDefinition") {
			defined := manifest.Parse([]byte(f.Text))
			out.Shipped.Add(rbac.Objects{ClusterScoped: defined.ClusterScoped, Namespaced: defined.Namespaced})
		}
	}
	return out
}

var mentionsRBAC = sandbox.Remember(func(text string) bool { return search.Has([]byte(text), rbacWords...) })

func isDocumentation(name string) bool {
	base := path.Base(name)
	// Helm renders any other file under templates/, whatever its name.
	isTemplate := strings.Contains("/"+name, "/templates/")
	return base == "NOTES.txt" || !isTemplate && (strings.HasSuffix(base, ".md") || base == "LICENSE")
}
