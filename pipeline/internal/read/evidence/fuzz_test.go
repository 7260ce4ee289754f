package evidence

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// FuzzEvidence holds that no text hides the evidence that follows it, and that what is found is the same once it has
// been remembered as JSON.
func FuzzEvidence(f *testing.F) {
	for _, seed := range []string{"cd $(ROOT)/a && kubectl apply -f=b [c](d/e.yaml).", "COPY --from=a b/*/c \\\n d /e",
		"//go:embed all:a \"b c\"\nvar d = \"e.yml\"", "//go:embed \xb0\n\"é.yml\"", "- image: 'a/b:1@sha256:c'"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		text = slices.Concat([]byte("\n"), text,
			[]byte("\n\napply -k base\nCOPY deploy /\nimage: mill:1\n//go:embed roles\n\"rbac.yaml\"\n"))
		code := scanGo("", text)
		for want, found := range map[string][]string{"base": strings.Fields(findMentions(text).Names),
			"deploy": strings.Fields(findCopied(text)), "mill": findImages(text), "roles": code.Embeds, "rbac.yaml": strings.Fields(code.Names)} {
			var remembered []string
			stored, _ := json.Marshal(found)
			if json.Unmarshal(stored, &remembered) != nil || !slices.Equal(found, remembered) || !slices.Contains(found, want) {
				t.Fatalf("%q gives %q, which lacks %q or is remembered as %q", text, found, want, remembered)
			}
		}
	})
}
