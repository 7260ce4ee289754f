package yamltext

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

var keptKeys = []string{"a", "b"}

func TestPrune(t *testing.T) {
	for text, want := range map[string]string{
		"x: 1\na:\n  y: {z: 1}\n  b: 2\n":               "x: 1\na:\n  y:\n  b: 2\n",
		"\nx:\n- 1\n# c\n\n- a: 2\na: 3":                "\nx:\na: 3",
		"\na:\n- x:\n  - 1\n  b: 2\n- - x: |\n     t\n": "\na:\n- x:\n  b: 2\n- - x:\n",
		"\nx:\n{{- if \"y\" }}\n  \"k\": {{ \"v\" }}\n": "\nx:\n",
		"\nx.y: 1\n'x': 2\n":                            "\nx.y: 1\n'x': 2\n",

		"\nx: \"open\na: 1 #\"\ny: 2\n":      "",
		"\nx: [ \"]\",\na: 1 ]\ny: 2\n":      "",
		"\nx: 'it''\na: 1 #'\ny: 2\n":        "",
		"\nx:\n  y: 1\n{% if z %}\n  z: 1\n": "",
		"\n# {{\nx: '{{ y }}'\na: {{ b }}\n": "",
		"\nx:\n-\n|\n  t\n- y\n":             "",
		"\nx: &name 1\na: *name\n":           "",
		"\nx: 1\u2028a: 2\n":                 "",
		"\nx:\t\"open\na: 1 #\"\ny: 2\n":     "",
	} {
		if want == "" {
			want = text
		}
		if got := string(Prune([]byte(text), 0, keptKeys)); got != want {
			t.Errorf("%q is pruned to %q, want %q", text, got, want)
		}
	}
}

var word = regexp.MustCompile(`^[a-z]+$`)

// keptOf leaves out what Prune may, and the text of scalars that span lines.
func keptOf(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if value[key] = nil; slices.Contains(keptKeys, key) || !word.MatchString(key) {
				value[key] = keptOf(inner)
			}
		}
	case []any:
		for i, item := range value {
			value[i] = keptOf(item)
		}
	case string:
		if strings.Contains(value, "\n") {
			return nil
		}
	}
	return value
}

func TestPruningKeepsEveryValueThatIsWanted(t *testing.T) {
	starts := []string{"", "", "", " ", "  ", "  ", "    ", "- ", "  - ", "-   ", "- - "}
	keys := []string{"a: ", "a: ", "b: ", "x: ", "x: ", "z: ", `"a": `, "x.z: ", "", "# "}
	values := append(strings.Fields(`1 v | "q" 'q' " ' "\" [ ] { } [1] {a:1} ["]"] ["]" #" #' &n *n !!str ? , [1,]`),
		"", "", "", "", "", "", "1", "2", "v", "{a: 1}", `"a: 1"`, `v "`, `v #"`, "[ # ]")
	actions := []string{`{{ if "a: b" }}`, "{% endif %}", "${MORE}", "<% end %>", "{MORE}", "{{/* a\n*/}}", "# {{", "# <%",
		"x: {{ v }}", "a: {{ v }}", "x: <% v %>"}
	parse := func(text string, into *any) error {
		masked := Mask([]byte(text))
		values, err := yaml.YAMLToJSON(masked.Text)
		return errors.Join(err, json.Unmarshal(masked.RestoreJSON(values), into))
	}
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	shortened := 0
	for range 150_000 {
		text := "\n" + pick(keys[:6]) + pick(values) + "\n"
		for range 1 + random.IntN(4) {
			text += pick(starts) + pick(keys) + pick(values) + "\n"
			if random.IntN(8) == 0 {
				text += pick(starts[:7]) + pick(actions) + "\n"
			}
		}
		pruned := Prune([]byte(text), 0, keptKeys)
		var want, got any
		if string(pruned) == text || parse(text, &want) != nil {
			continue
		}
		shortened++
		if err := parse(string(pruned), &got); err != nil || !reflect.DeepEqual(keptOf(got), keptOf(want)) {
			t.Fatalf("%q is pruned to %q: %v", text, pruned, err)
		}
	}
	if shortened < 2000 {
		t.Errorf("only %d texts were pruned", shortened)
	}
}
