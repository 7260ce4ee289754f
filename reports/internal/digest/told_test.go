package digest

import "testing"

func TestBaseOfANewRelease(t *testing.T) {
	stable := knownRelease{Tag: "v1", Seq: 1, State: same}
	for name, c := range map[string]struct {
		history history
		want    string
	}{
		"its predecessor": {history{stable, {Tag: "new", Seq: 2, Previous: "v1", added: true}}, ""},
		"a stable one that dates pass over": {
			history{stable, {Tag: "v2", Seq: 2, State: same}, {Tag: "new", Seq: 3, Previous: "v1", added: true}}, "v2"},
		"a deleted latest one": {history{{Tag: "v2", State: gone, WasLatest: true}, stable,
			{Tag: "new", Seq: 2, Previous: "v1", Latest: true, added: true}}, "v2"},
		"a prerelease": {
			history{{Tag: "rc", Seq: 1, Prerelease: true, State: same}, {Tag: "new", Seq: 2, added: true}}, "rc"},
		"another family's latest": {history{{Tag: "v2", Seq: 1, State: same, WasLatest: true},
			{Tag: "new", Family: "app-", Seq: 2, added: true}}, "v2"},
		"nothing": {history{{Tag: "new", Seq: 1, Latest: true, added: true}}, ""},
	} {
		var got string
		if base := c.history.baseOf("new"); base != nil {
			got = base.Tag
		}
		if got != c.want {
			t.Errorf("%s: the base is %q, want %q", name, got, c.want)
		}
	}
}
