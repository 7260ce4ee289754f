package read

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// Read returns everything that a release states. If its tag releases one chart, the other charts are not opened.
func Read(ctx context.Context, t tree.Tree, cache *memo.Cache, settings Settings) (*rbac.Inventory, error) {
	released := helm.ReleasedBy(settings.Tag, &channel.Release{Tree: t, Cache: cache, Classify: settings.Classes.Of})
	switch {
	case released.Reason.Rule == "":
		return readTree(ctx, t, cache, settings)
	case len(released.Charts) == 0:
		return withoutChart(settings.Tag.Chart), nil
	}
	for _, chart := range released.Charts {
		// The tag shows that the chart ships, whatever its folder is called.
		if settings.Classes.Of(path.Join(chart, "Chart.yaml")) != rbac.Shipped {
			settings.Classes.Include = append(slices.Clip(settings.Classes.Include), chart)
		}
	}
	settings.Classes.Only = released.Paths
	unread := slices.DeleteFunc(released.Others, func(chart string) bool {
		return settings.Classes.Of(path.Join(chart, "Chart.yaml")) == rbac.Shipped // the config includes it
	})
	if released.WithLoose {
		settings.Classes.Only = nil
	}
	inv, err := readTree(ctx, t.Without(unread), cache, settings)
	if err == nil && (!released.WithLoose || len(unread) > 0) {
		noteReleased(inv, released)
	}
	return inv, err
}

// withoutChart is a release that lacks the chart which the config names. The chart may have had another name.
func withoutChart(name string) *rbac.Inventory {
	gap := rbac.Gap{At: rbac.Location{Path: "."}, Content: "absent chart " + name,
		Reason: fmt.Sprintf("the release has no chart named %q; check chart: and tags: in the config", name)}
	return &rbac.Inventory{Sources: []rbac.Source{{Channel: helm.Channel.Channel, Name: ".", Path: ".",
		Class: rbac.Shipped, Objects: rbac.Objects{Gaps: []rbac.Gap{gap}}}}}
}

// noteReleased leaves a trace of what was left out.
func noteReleased(inv *rbac.Inventory, released helm.Released) {
	leftOut := "the rest of the tree"
	if released.WithLoose {
		leftOut = "the other charts"
	}
	text := fmt.Sprintf("the tag releases this chart and not %s (%s: %s)", leftOut,
		released.Reason.Rule, released.Reason.Evidence)
	for i, source := range inv.Sources {
		if source.Channel == helm.Channel.Channel && slices.Contains(released.Charts, source.Name) {
			note := rbac.Note{Kind: rbac.Assumed, Text: text, At: rbac.Location{Path: source.Path}}
			inv.Sources[i].Notes = append(slices.Clip(source.Notes), note)
		}
	}
}
