package helm

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestYAMLIsPrintedAndReadBackAsByHelm(t *testing.T) {
	pieces := append(strings.Fields(`a b yes null ~ 1 0x1F 1_0 1e3 .5 1:20 2001-01-01 .inf << = - --- ... : # ? ! & * | > `+
		`% @ , [ ] { } ' " \ < é — 😀`), "\n", "\n", "\n", " ", " ", ": ", " #", "- ", strings.Repeat("long words ", 9))
	odd := []string{"\t", "\r", "\x00", "\x7f", "\xff", "\u0085", "\u00a0", "\u2028", "\ufeff", strings.Repeat("<", 200)}
	scalars := []any{nil, true, 0, 999_999, 1e6, -1, 2.5, 1e-7, 1e21, int64(1<<62 + 1), []any(nil), map[string]any{}}
	random := rand.New(rand.NewPCG(1, 1))
	text := func() (text string) {
		for range random.IntN(1 + random.IntN(8)) {
			text += pieces[random.IntN(len(pieces))]
		}
		if random.IntN(30) == 0 {
			text += odd[random.IntN(len(odd))]
		}
		return text
	}
	var value func(depth int) any
	value = func(depth int) any {
		switch kind := random.IntN(2 + 3*depth); {
		case kind < 2:
			// With a third key, the printer's order may differ from run to run.
			return map[string]any{text(): value(depth + 1), text(): value(depth + 1)}
		case kind == 2:
			return []any{value(depth + 1), value(depth + 1)}
		case kind == 3:
			return scalars[random.IntN(len(scalars))]
		}
		return text()
	}
	known := 0
	const rounds = 10_000
	for range rounds {
		given := value(random.IntN(2))
		encoded, _ := toJSON(given)
		want, _ := yaml.Marshal(given)
		got := yamlOfJSON(encoded)
		if got.text != strings.TrimSuffix(string(want), "\n") {
			t.Fatalf("%s is printed as %q, and by Helm as %q", encoded, got.text, want)
		}
		if got.table == nil {
			continue
		}
		known++
		if parsed := tableDecoder(fromYAML)(got.text); !reflect.DeepEqual(parsed, got.table) {
			t.Fatalf("%q is taken for %#v, but parses to %#v", got.text, got.table, parsed)
		}
	}
	if known < rounds/4 {
		t.Errorf("only %d tables were known without parsing", known)
	}
}
