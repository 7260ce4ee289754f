package placeholder

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestForms(t *testing.T) {
	const (
		plain = iota
		hinted
		delimited
		template
	)
	breaksYAML := regexp.MustCompile(Template)
	for text, level := range map[string]int{
		"{{ .Release.Name }}-x": template, "{% if a %}": template, "<%= name %>": template, "${NAME}": template, "{NAME}": template,
		"$(NAME)": delimited, "a-$NAME": delimited, "{name}": hinted, "<your name>": hinted,
		"%s-reader": hinted, "__name__": hinted, "@NAME@": hinted, "REPLACE_ME": hinted, "{{ cut": hinted,
		"manager": plain, "system:auth-delegator": plain, "a_b": plain, "50%": plain, `{"matchLabels":{"a":"b"}}`: plain, "{}": plain, "": plain,
	} {
		if MayBeIn(text) != (level >= hinted) || In(text) != (level >= delimited) || breaksYAML.MatchString(text) != (level == template) {
			t.Errorf("%q: MayBeIn %v, In %v, Template %v", text, MayBeIn(text), In(text), breaksYAML.MatchString(text))
		}
	}
}

func TestSameShape(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"${SECRET}", "${SECRET_NAME}"}: true, {"{{a}}-tls", "$(B)-tls"}: true, {"<%= a %>", "{{b}}"}: true, {"tls", "tls"}: true,
		{"{{a}}-tls", "{{a}}-ca"}: false, {"{{a}}", "tls"}: false, {"{{a}}", "{{a}}{{b}}"}: false, {"OLD_NAME", "NEW_NAME"}: false,
		{"Ops <a@corp.example>", "Ops <b@corp.example>"}: false, {"{0A1B-22}", "{0A1B-23}"}: false,
	} {
		if SameShape(pair[0], pair[1]) != want || SameShape(pair[1], pair[0]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}

func TestProseHasMoreForms(t *testing.T) {
	const text = "<release>-{name}-${X}"
	if prose, manifest := ReplaceInProse(text, "?"), ReplaceAll(text, "?"); prose != "?-?-?" || manifest != "<release>-{name}-?" {
		t.Errorf("in prose %q, in a manifest %q", prose, manifest)
	}
}

func TestIsNamespace(t *testing.T) {
	for namespace, want := range map[string]bool{
		"system": true, "placeholder": true, "NAMESPACE": true, "my_namespace": true, "%s": true, "<namespace>": true, "{{namespace}}": true,
		"metadata.namespace": true, "kube-system": false, "default": false,
	} {
		if IsNamespace(namespace) != want {
			t.Errorf("%q: want %v", namespace, want)
		}
	}
}

func TestMayBeSame(t *testing.T) {
	for names, want := range map[[2]string]bool{
		{"svc.{{namespace}}.tls", "svc.ops.tls"}: true,
		{"svc.ops.tls", "svc.${NS}.tls"}:         true,
		{"svc.{{namespace}}.tls", "svc.ops.ca"}:  false,
		{"a.b-{{x}}", "axb-c"}:                   false,
		{"{{name}}", "anything"}:                 false,
	} {
		if got := MayBeSame(names[0], names[1]); got != want {
			t.Errorf("%v: %v", names, got)
		}
	}
}

func TestShortcutsAgreeWithTheExpressions(t *testing.T) {
	pieces := strings.Fields(`{ } {{ }} {% %} < > <% %> $ ( ) % s _ @ A AB REPLACE a - : * " é`)
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := ""
		for range r.IntN(6) {
			text += pieces[r.IntN(len(pieces))]
		}
		mayBeIn := proseForm.MatchString(text) || hint.MatchString(text)
		if In(text) != form.MatchString(text) || MayBeIn(text) != mayBeIn ||
			ReplaceInProse(text, "#") != proseForm.ReplaceAllLiteralString(text, "#") {
			t.Fatalf("they differ on %q", text)
		}
	}
}
