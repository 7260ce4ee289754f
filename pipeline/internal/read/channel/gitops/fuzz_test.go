package gitops

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"sigs.k8s.io/yaml"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

const anApplication = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: last}\nspec: {}\n"

// FuzzParse holds that no install passes in silence, and that a fault stays within its document.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{anApplication, anApplication + anApplication, "kind: HelmRelease\n\ta: b", "kind: Secret\n[",
		`{"kind": "List", "items": [{"kind": "HelmRelease", "spec": {"values": "{{ a }}"}}]}`,
		"kind: ApplicationList\nitems: [{metadata: 1}]", "\nkind: CustomResourceDefinition\nmetadata: {}\n" + anApplication} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed := parse([]byte(text))
		for d := range yamltext.Split([]byte(text)) {
			var stated struct {
				Kind string `json:"kind"`
			}
			isInstall := yamltext.HasTopKind(d.Text, isInstallKind) && yaml.Unmarshal(d.Text, &stated) == nil &&
				slices.Contains(installKinds, stated.Kind)
			if isInstall && len(parsed.objects)+len(parsed.invalid) == 0 {
				t.Fatalf("%q is neither read nor a fault", d.Text)
			}
		}
		parsed = parse([]byte(text + "\n---\n" + anApplication))
		line := strings.Count(text, "\n") + 2
		if !slices.ContainsFunc(parsed.objects, func(o object) bool { return o.Metadata.Name == "last" && o.at.Line == line }) {
			t.Fatalf("the Application at line %d is lost after %q", line, text)
		}
	})
}

// FuzzSubstitute holds that the result is an object, that an encrypted value stays out of it, and that doubling each
// dollar keeps a text as it is.
func FuzzSubstitute(f *testing.F) {
	for _, seed := range []string{"${a}", "${b:=x} ${hidden}", "$${a}", "${a/${hidden}/y}", "${#a}$", "${b:-${a}}"} {
		f.Add(seed, "[x")
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		secret := "ENC" + hashOf(text, value)
		v := &variables{values: map[string]variableValue{"a": {text: value}, "hidden": {secret, errors.New("encrypted")}}}
		substitute := func(text string) (got string, o object) {
			spec, _ := json.Marshal(text)
			result := new(install).substitute(v, fmt.Appendf(nil, `{"kind":"HelmRelease","spec":%s}`, spec), &o)
			if json.Unmarshal(result, &o) != nil || bytes.Contains(result, []byte(secret)) {
				t.Fatalf("%q gives %s", text, result)
			}
			_ = json.Unmarshal(o.Spec, &got) // a value may make it a list
			return got, o
		}
		substitute(text)
		got, o := substitute("x" + strings.ReplaceAll(text, "$", "$$"))
		isPlain := utf8.ValidString(text) && !strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsPrint(c) })
		if isPlain && (got != "x"+text || len(o.unknown) > 0) {
			t.Fatalf("%q, escaped, gives %q and %v", text, got, o.unknown)
		}
	})
}
