package yamltext

import "testing"

const schemaHead = "spec:\n  openAPIV3Schema:\n"

func TestWithoutSchemas(t *testing.T) {
	const head = schemaHead
	const list = "- rules: []\n- kind: CustomResourceDefinition\n"
	for name, c := range map[string]struct{ text, want string }{
		"the last document": {head + "    a: b\n  c: d\n", head + "  c: d\n"},
		"a later document":  {head + "    a: b\n\n    c: d\n---\ne: f", head + "\n\n\n---\ne: f"},
		"a later role":      {head + "    a: b\n- kind: Role\n", head + "\n- kind: Role\n"},
		"after a role":      {"rules: []\n---\n" + head + "    a: b\n", "rules: []\n---\n" + head},
		"in a list":         {list + head + "    a: b\n", list + head},
		"two versions":      {head + "    a: b\n" + head + "    c: d", head + head},
		"a comment in it":   {head + "    a:\n# b: c\n      d: e\n  f: g\n", head + "  f: g\n"},
		"CRLF":              {" openAPIV3Schema:\r\n  a: b\r\n\r\n c: d\r\n", " openAPIV3Schema:\r\n c: d\r\n"},
		"an anchor":         {" openAPIV3Schema: &v1 # all\n  a: b\n c: *v1\n", " openAPIV3Schema: &v1 # all\n c: *v1\n"},
	} {
		if got := string(WithoutSchemas([]byte(c.text))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyBlocksUnderTheKeyAreCut(t *testing.T) {
	for _, text := range []string{
		"", "a: b\n", " openAPIV3Schema:",
		"# openAPIV3Schema:\n    a: b\n",
		" my-openAPIV3Schema:\n    a: b\n",
		"rules:\n- resources: [\"\n    openAPIV3Schema:\n      \", secrets, \"\n    \"]\n",
		"items:\n- 'rules':\n  - resources: [\"\n    openAPIV3Schema:\n      \", secrets, \"\n    \"]\n",
		" openAPIV3Schema: {a: b,\n    c: d}\n",
		" openAPIV3Schema: # {{ if .a\n    }}\n",
	} {
		if got := string(WithoutSchemas([]byte(text))); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestTemplatesKeepSchemasWithActions(t *testing.T) {
	for _, text := range []string{schemaHead + "    a: {{ .b }}\n", schemaHead + "    a:\n{{ end }}\n      b: c\n"} {
		if got := string(WithoutSchemas([]byte(text))); got != text {
			t.Errorf("the template %q became %q", text, got)
		}
	}
}
