package release

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestParseVersion(t *testing.T) {
	for tag, want := range map[string]string{
		"v1.2.3": "|1.2.3||", "0.2.2": "|.2.2||", "V2": "|2||", "v0.11.1.4": "|.11.1.4||", "odh-v3.4-EA1": "odh-v|3.4|EA1|",
		"v1.10.0-preview1": "|1.10.|preview1|", "v1.0.0rc1": "|1..|rc1|", "v3.5.0+vendor.0": "|3.5.||vendor.0", "v1.2.3-2": "|1.2.3||2",
		"helm-chart-4.1.0": "helm-chart-|4.1.||", "api/v1.2.0": "api/v|1.2.||", "k8s-app-1.2": "k8s-app-|1.2||", "app@1.2.3": "app@|1.2.3||",
		"release-2024-03-01": "release-|2024.3.1||", "1.2.3.Final": "|1.2.3||Final", "v1.0.0-0.dev": "|1..|0.dev|",
		"v1beta2-1.6.2-3.5.0": "v1beta2-|1.6.2||3.5.0", "v0.2-2.3.x": "|.2||2.3.x", "v1.0.0-0.3.7": "|1..|0.3.7|",
		"stable": "", "chart-latest": "", "issue-42": "", "v": "", "1.2 3": "",
	} {
		var got string
		if v, ok := ParseVersion(tag); ok {
			got = strings.Join([]string{v.Family, strings.Join(v.Numbers, "."), v.Pre, v.Revision}, "|")
		}
		if got != want {
			t.Errorf("%s is %q, want %q", tag, got, want)
		}
	}
}

func TestCompare(t *testing.T) {
	ascending := strings.Fields("0.9 v0.10.0-alpha v0.10.0-rc2 v0.10.0-rc.10 v0.10.0 v0.10.0+build.1 v0.10.0.1 v0.10.1 v2 99999999999999999999.0")
	for i := range ascending[1:] {
		a, _ := ParseVersion(ascending[i])
		b, _ := ParseVersion(ascending[i+1])
		if Compare(a, b) >= 0 || Compare(b, a) <= 0 {
			t.Errorf("%s is not below %s", ascending[i], ascending[i+1])
		}
	}
}

func TestLatest(t *testing.T) {
	for tags, want := range map[string]string{
		"v1.0:0 v1.1:1 v1.2:2 new-v1.0:20":      "new-v1.0",
		"v1.0:0 v1.1:1 v1.2:10 new-v1.0:20":     "v1.2",
		"v1.0:0 v2.0-rc1:1":                     "v1.0",
		"v1.0-rc1:0 v1.0-rc2:1":                 "v1.0-rc2",
		"v2.0:0 v1.9:1":                         "v2.0",
		"n-1.0-dev1:0 n-1.0-dev2:1 v1.0:2 x:99": "v1.0",
	} {
		var releases []Release
		for _, entry := range strings.Fields(tags) {
			var month int
			tag, when, _ := strings.Cut(entry, ":")
			if _, err := fmt.Sscan(when, &month); err != nil {
				t.Fatal(err)
			}
			if v, ok := ParseVersion(tag); ok {
				releases = append(releases, Release{Tag: tag, Version: v, Time: time.Date(2020, time.Month(1+month), 1, 0, 0, 0, 0, time.UTC)})
			}
		}
		history := Arrange(releases, nil)
		if got := history[slices.IndexFunc(history, func(r Placed) bool { return r.Latest })].Tag; got != want {
			t.Errorf("the latest of %s is %s, want %s", tags, got, want)
		}
	}
}

// FuzzOrder holds that any tags are ordered consistently, which sorting needs.
func FuzzOrder(f *testing.F) {
	f.Add("v1.2.3-rc.1", "odh-v1.2", "2024-01-02T03")
	f.Add("1.2.3-2", "1.2.3+x", "1.2.3.0")
	f.Fuzz(func(t *testing.T, x, y, z string) {
		a, _ := ParseVersion(x)
		b, _ := ParseVersion(y)
		c, _ := ParseVersion(z)
		if Compare(a, a) != 0 || Compare(a, b) != -Compare(b, a) || Compare(a, b) <= 0 && Compare(b, c) <= 0 && Compare(a, c) > 0 {
			t.Fatalf("%+v, %+v and %+v have no order", a, b, c)
		}
	})
}
