// Package manual holds the manual's tables of rules against the code.
package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var (
	ruleRow = regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|")
	number  = regexp.MustCompile(`\d+(?:\.\d+)?`)
)

// Lists fails unless the section of the manual under a heading has the rules in this order, and states each
// number.
func Lists(t *testing.T, heading string, rules []string, numbers ...float64) {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	pages, err := filepath.Glob(filepath.Join(filepath.Dir(here), "../../../../docs/*.md"))
	if err != nil {
		t.Fatal(err)
	}
	var section string
	for _, name := range pages {
		page, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if _, rest, found := strings.Cut(string(page), "# "+heading+"\n"); found {
			section = rest
		}
	}
	section, _, _ = strings.Cut(section, "\n#")
	var listed []string
	for _, row := range ruleRow.FindAllStringSubmatch(section, -1) {
		listed = append(listed, row[1])
	}
	if !slices.Equal(listed, rules) {
		t.Errorf("%q lists %v, and the code has %v", heading, listed, rules)
	}
	for _, n := range numbers {
		if !slices.Contains(number.FindAllString(section, -1), fmt.Sprint(n)) {
			t.Errorf("%q does not state %v", heading, n)
		}
	}
}
