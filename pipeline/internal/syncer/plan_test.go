package syncer

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
)

// tags reads "TAG@COMMIT TAG@COMMIT".
func tags(text string) (releases []release.Release) {
	for entry := range strings.FieldsSeq(text) {
		tag, commit, _ := strings.Cut(entry, "@")
		v, _ := release.ParseVersion(tag)
		releases = append(releases, release.Release{Tag: tag, Kind: release.KindTag, Commit: commit, Version: v})
	}
	return releases
}

func describe(steps []*step, gone []store.Release) (lines []string) {
	for _, st := range steps {
		line := st.Tag
		if st.previous != nil {
			line += " after " + st.previous.Tag
		}
		switch {
		case st.replaces != nil:
			line += ": replace"
		case st.read:
			line += ": read"
		case st.rate:
			line += ": rate"
		}
		lines = append(lines, line)
	}
	for _, r := range gone {
		lines = append(lines, r.Tag+": retire")
	}
	return lines
}

func TestPlan(t *testing.T) {
	const yesterday = "v1@a v2@b"
	usual := Sync{Rater: analysis.NewRater(nil)}
	var stored []store.Release
	steps, _ := usual.plan(tags(yesterday), nil, nil)
	for i, st := range steps {
		st.ID, st.PreviousID = int64(i+1), int64(i)
		stored = append(stored, st.Release)
	}
	otherRules := Sync{Rater: analysis.NewRater(risk.Defaults())}
	for name, c := range map[string]struct {
		sync      Sync
		today     string
		completed map[int64]bool
		want      []string
	}{
		"a quiet night":     {usual, yesterday, nil, []string{"v1", "v2 after v1"}},
		"a tag in between":  {usual, "v2@b v1.5@c v1@a", nil, []string{"v1", "v1.5 after v1: read", "v2 after v1.5"}},
		"a moved tag":       {usual, "v1@a v2@c", nil, []string{"v1", "v2 after v1: replace"}},
		"a deleted tag":     {usual, "v2@b", nil, []string{"v2", "v1: retire"}},
		"an object arrived": {usual, yesterday, map[int64]bool{1: true}, []string{"v1: read", "v2 after v1"}},
		"other risk rules":  {otherRules, yesterday, nil, []string{"v1: rate", "v2 after v1: rate"}},
		"other settings":    {Sync{Rater: usual.Rater, Config: config.Component{Exclude: []string{"a"}}}, yesterday, nil, []string{"v1: read", "v2 after v1: read"}},
		"asked to":          {Sync{Rater: usual.Rater, Reread: true}, yesterday, nil, []string{"v1: read", "v2 after v1: read"}},
	} {
		if diff := cmp.Diff(c.want, describe(c.sync.plan(tags(c.today), stored, c.completed))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	if diff := cmp.Diff([]string{"v1: rate", "v2 after v1: rate"}, describe(otherRules.planOffline(stored), nil)); diff != "" {
		t.Errorf("offline (-want +got):\n%s", diff)
	}
}

func TestSettingsDependOnTheKindOfRelease(t *testing.T) {
	r := tags("v1.0.0@a")[0]
	for kind, want := range map[release.Kind][2]rbac.Class{
		release.KindTag:      {rbac.Historical, rbac.Example},
		release.KindBranch:   {rbac.Shipped, rbac.Example},
		release.KindWorkTree: {rbac.Shipped, rbac.Example},
		release.KindChart:    {rbac.Shipped, rbac.Shipped},
	} {
		r.Kind = kind
		classes := Settings(config.Component{}, r).Classes
		if got := [2]rbac.Class{classes.Of("v1.1.0/role.yaml"), classes.Of("docs/app.tgz")}; got != want {
			t.Errorf("%s: got %v, want %v", kind, got, want)
		}
	}
}
