package release

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestArrange(t *testing.T) {
	for _, c := range []struct {
		kind       Kind
		tags, want string
	}{
		{KindTag, "v1.1.0:2 v1.0.1:3 v1.0.0:1", "v1.0.0 v1.0.1<v1.0.0 *v1.1.0<v1.0.0"},
		{KindChart, "v1.1.0:2 v1.0.1:3 v1.0.0:1", "v1.0.0 v1.0.1<v1.0.0 *v1.1.0<v1.0.1"},
		{KindTag, "v1.0:1 v2.0-rc1:2 v2.0-rc2:3 main:4", "*v1.0 v2.0-rc1<v1.0 v2.0-rc2<v1.0 main<v1.0"},
		{KindTag, "v1.0:1 v1.1:2 x-1.2:3", "x-1.2 v1.0 *v1.1<v1.0"},
		{KindTag, "dev:1 main:1", "*dev main"},
		{KindTag, "", ""},
	} {
		var releases []Release
		for entry := range strings.FieldsSeq(c.tags) {
			tag, day, _ := strings.Cut(entry, ":")
			r := Release{Tag: tag, Kind: KindBranch, Time: time.Date(2020, 1, int(day[0]-'0'), 0, 0, 0, 0, time.UTC)}
			if v, isVersion := ParseVersion(tag); isVersion {
				r.Kind, r.Version = c.kind, v
			}
			releases = append(releases, r)
		}
		var got []string
		history := Arrange(releases)
		for _, r := range history {
			text := r.Tag
			if r.Latest {
				text = "*" + text
			}
			if r.Previous >= 0 {
				text += "<" + history[r.Previous].Tag
			}
			got = append(got, text)
		}
		if diff := cmp.Diff(c.want, strings.Join(got, " ")); diff != "" {
			t.Errorf("%s %s (-want +got):\n%s", c.kind, c.tags, diff)
		}
	}
}

func TestAdmitPackages(t *testing.T) {
	packages := []Package{{Name: "a", Version: "1.0.0"}, {Name: "a", Version: "1.0.0"}, {Name: "a", Version: "next"}, {Name: "b", Version: "2.0.0"}}
	for want, q := range map[string]Query{
		"a-1.0.0#0 b-2.0.0#3 ignoring 1": {},
		"1.0.0#0 ignoring 1":             {Chart: "a"},
		"b-2.0.0#3 ignoring 2":           {Tags: regexp.MustCompile("^b")},
		`chart: in the config: unknown chart "aa"; did you mean "a"?`: {Chart: "aa"},
	} {
		var l Listing
		var got string
		err := l.AdmitPackages(packages, q, func(r Release, i int) error {
			got += fmt.Sprintf("%s#%d ", r.Tag, i)
			return nil
		})
		got += fmt.Sprint("ignoring ", len(l.Ignored))
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
