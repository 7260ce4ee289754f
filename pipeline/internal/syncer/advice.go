package syncer

import (
	"context"
	"fmt"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/store"
)

// advise says what a user may have to put in the config, judging by the latest release.
func (s *Sync) advise(ctx context.Context, steps []*step) error {
	i := slices.IndexFunc(steps, func(st *step) bool { return st.Latest })
	if i < 0 || !steps[i].read {
		return nil
	}
	latest := steps[i]
	say := func(format string, args ...any) {
		s.Advice = append(s.Advice, latest.Tag+" "+fmt.Sprintf(format, args...))
	}
	for _, st := range slices.Backward(steps) {
		if st.Family != latest.Family && st.Time().After(latest.Time().AddDate(-1, 0, 0)) && s.Config.Tags == "" && st.Kind != store.KindChart {
			say("counts as the latest, of the largest family of tags; to follow tags like %s instead, set tags: in the config", st.Tag)
			break
		}
	}
	summary, err := s.Store.Summary(ctx, latest.SnapshotID)
	switch {
	case err != nil:
		return err
	case summary.Roles == 0 && summary.Hidden > 0:
		say("has no role with its default values; turn them on under profiles: in the config (see `rbacledger report source-notes`)")
	case summary.Roles == 0 && summary.Declarations > 0:
		say("has roles only in paths that do not count; name the shipped ones under include: in the config (see `rbacledger report sources`)")
	case summary.Roles == 0:
		say("has no RBAC in a form that rbacledger reads")
	case summary.CountsExamples:
		say("has roles only in examples, so all of those count; name the real ones under include: in the config")
	}
	if summary.Gaps > 0 {
		say("was not read in full; see `rbacledger report gaps --component %s`", s.Config.Name)
	}
	return nil
}
