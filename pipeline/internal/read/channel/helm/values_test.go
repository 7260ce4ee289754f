package helm

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// FuzzValuesAreHelms holds the values that templates see against those that Helm gives when nothing is set aside.
func FuzzValuesAreHelms(f *testing.F) {
	const (
		plain = "{name: sub, version: 1.0.0}"
		top   = "{a: {b: 1, c: null, d: {e: null}}, empty: null, list: [null], sub: {a: {b: 2}, leaf: {z: 3}}}"
		sub   = "{a: {b: 3, f: 4}, own: {g: 5}, holed: {h: null}, empty: null, global: {s: 1}, exports: {x: {a: {i: 6}}}}"
	)
	for _, given := range []string{"", "{a: {c: 1, b: null}}", "{sub: {own: null, a: {f: 0}}}", "{sub: {other: 1}}",
		"{sub: null}", "{global: {s: 2}}", "{alias: {own: {g: 0}}}", "{sub: {leaf: {y: {k: 0}}}}", "{sub: 1}"} {
		f.Add(plain, top, sub, given)
		f.Add(plain+", {name: sub, version: 1.0.0, alias: alias}", top, sub, given)
		f.Add("{name: sub, version: 1.0.0, import-values: [x, {child: own, parent: a}]}", top, sub, given)
	}
	f.Add("{name: sub, version: 1.0.0, condition: 'unset,use.it'}", "{use: {it: false}}", sub, "")
	f.Add("{name: sub, version: 1.0.0, condition: sub.own.use}", top, "{own: {use: false}, b: 1}", "")
	f.Add("{name: sub, version: 1.0.0, tags: [t]}", "{tags: {t: false}}", sub, "")
	f.Add(plain, top, "{useLeaf: false}", "")
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		f.Add("{name: sub, version: 1.0.0, condition: a.b}, {name: sub, version: 1.0.0, alias: alias, condition: c.a.c}",
			randomTable(random, 4), randomTable(random, 3), randomTable(random, 4))
	}
	f.Fuzz(func(t *testing.T, dependencies, top, sub, given string) {
		archive := "-- Chart.yaml --\n{name: app, version: 1.0.0, dependencies: [" + dependencies + "]}\n" +
			"-- values.yaml --\n" + top + "\n-- charts/sub/values.yaml --\n" + sub + "\n-- charts/sub/Chart.yaml --\n" +
			"{name: sub, version: 1.0.0, dependencies: [{name: leaf, version: 1.0.0, condition: useLeaf}]}\n" +
			"-- charts/sub/charts/leaf/Chart.yaml --\n{name: leaf, version: 1.0.0}\n" +
			"-- charts/sub/charts/leaf/values.yaml --\n{x: 1, y: {k: 2, l: 3}, z: 4}\n"
		r, ours := loadText(archive)
		_, helms := loadText(archive)
		layer, err := loadValues(given)
		if ours == nil || err != nil {
			return
		}
		var want map[string]any
		wantErr := chartutil.ProcessDependencies(helms.chart, layer)
		if wantErr == nil {
			want, wantErr = util.CoalesceValues(helms.chart, layer)
		}
		r.input.Settings.Values = []string{given}
		got, err := r.values(ours)
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("got %v, and Helm %v", err, wantErr)
		}
		if diff := cmp.Diff(want, tableAt(got, "Values").AsMap()); err == nil && diff != "" {
			t.Errorf("-helm +ours:\n%s", diff)
		}
	})
}

func randomTable(random *rand.Rand, depth int) string {
	var entries []string
	for _, key := range []string{"a", "b", "c", "d", "sub", "alias", "global"} {
		switch choice := random.IntN(8); {
		case choice < 3 && depth > 1:
			entries = append(entries, key+": "+randomTable(random, depth-1))
		case choice < 5 && len(key) == 1:
			entries = append(entries, key+": "+[]string{"null", "false", "true", "1", "{}"}[random.IntN(5)])
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func TestValuesInPartsAreThoseOfTheWholeText(t *testing.T) {
	lines := []string{"a: 1", "b:", "c: &x", "d: *x", "o: &x [9]", "e: |+", "f: text", "  g: 2", "  more",
		"- 3", "", "# note", "word", `h: "open`, `i: close"`, "j: [", "k: 1]", "<<: {a: 4}", `"a": 5`,
		"y: 6", "true: 7", "---", "...", "{}", "~", "null", "%YAML 1.1", "!!map", "&x", "? l", ": 8",
		"m: 1\rb: 2", "a: {z: 1}", "|", "--- {}", "  <<: *x", "\t"}
	var texts []string
	for _, repeated := range []string{`"a": 2`, "'a': 2", "!!str a: 2", "? a\n: 2", "<<: {a: 2}", "&y a: 2"} {
		texts = append(texts, "a: &x 1\nb: *x\n"+repeated+"\nc: *x\n")
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		var text string
		for range 1 + random.IntN(5) {
			text += lines[random.IntN(1+random.IntN(len(lines)))] + "\n"
		}
		texts = append(texts, text)
	}
	taken := 0
	for _, text := range texts {
		if got := loadInParts(text); got != nil {
			taken++
			if want, err := loader.LoadValues(strings.NewReader(text)); err != nil || !cmp.Equal(got, want) {
				t.Fatalf("%q gives %v, and Helm %v, %v", text, got, want, err)
			}
		}
	}
	if taken < 1000 {
		t.Errorf("only %d texts were read in parts", taken)
	}
}
