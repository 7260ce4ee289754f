package list

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestKeepsTheOrderOfFirstAppearance(t *testing.T) {
	items := []string{"b1", "a1", "b2", "c1", "a2"}
	letter := func(item string) string { return item[:1] }
	isFirst := func(item string) bool { return item[1] == '1' }
	for name, c := range map[string]struct{ got, want any }{
		"GroupBy":   {GroupBy(items, letter), [][]string{{"b1", "b2"}, {"a1", "a2"}, {"c1"}}},
		"Distinct":  {Distinct(items, letter), []string{"b", "a", "c"}},
		"Map":       {Map(items[:2], strings.ToUpper), []string{"B1", "A1"}},
		"Filter":    {Filter(items, isFirst), []string{"b1", "a1", "c1"}},
		"the input": {items, []string{"b1", "a1", "b2", "c1", "a2"}},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
