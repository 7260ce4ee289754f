package helm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

var (
	// dependencySwitch finds what a Chart.yaml says of turning subcharts on, and aliasName what it calls them.
	dependencySwitch = regexp.MustCompile(`\b(condition|alias|tags):.*`)
	aliasName        = regexp.MustCompile(`\balias: *["']?([\w-]+)`)
	// checks find the calls that refuse values.
	checks = []*regexp.Regexp{regexp.MustCompile(`fail [^}]*`), regexp.MustCompile(`required [^}]*`)}
	// valuesOrContext matches an argument through which a function can change values.
	valuesOrContext = regexp.MustCompile(`^(\$?\.Values|[$.]\s)`)
	// comparesVersion finds a condition on the chart's own version, which labels only print.
	comparesVersion = regexp.MustCompile(`(semver|\b(eq|ne) )[^}]*\.Chart\.(App)?Version`)
)

// optionsKey hashes what the options depend on: the templates that may state RBAC with all that feeds them, the
// conditions of the chart's checks, and the subcharts that are turned off. It is "" if nothing is to be explored.
func (r *rendering) optionsKey(active []*loadedChart) string {
	if !r.input.Settings.FindOptions || len(r.input.OverLimit) > 0 {
		return ""
	}
	parts := []string{memo.KeyOf(grantsOf(r.Shipped)).String()}
	seen := map[*chart.Chart]map[string]bool{}
	for _, t := range r.templates {
		if checks := t.checks(); checks != "" {
			parts = append(parts, checks)
		}
		reached := r.reachedBy(t)
		if !isExplored(t.owner, t.file, reached) && !t.changesValues {
			continue
		}
		if seen[t.chart] == nil {
			seen[t.chart] = map[string]bool{}
		}
		parts = append(append(parts, t.Name), r.unseenFeed(t, seen[t.chart])...)
		for _, e := range reached {
			if mentionsRBAC(e.Text) {
				parts = append(parts, e.Name, fmt.Sprint(e.linesBefore))
			}
		}
	}
	for _, u := range r.loaded {
		parts = append(parts, u.dir, u.chart.Name(), string(u.schema()))
		parts = append(parts, dependencySwitch.FindAllString(u.metadata.Text, -1)...)
		if !slices.Contains(active, u) && u.missing == nil && u.mayHoldRBAC() {
			parts = append(parts, r.feedOfSubchart(u)...)
		}
	}
	return hashOf(parts...)
}

// unseenFeed returns the texts and values that a template depends on, without those that another did.
func (r *rendering) unseenFeed(t *template, seen map[string]bool) (parts []string) {
	values := r.valuesOf(t.chart)
	for pending := []string{t.Text}; len(pending) > 0; pending = pending[1:] {
		text := pending[0]
		if seen[text] {
			continue
		}
		seen[text] = true
		parts, pending = append(parts, hashOfText(text)), append(pending, r.namedBy(text, t, values)...)
		if mayCompareVersion(text) {
			parts = append(parts, t.chart.Metadata.Version, t.chart.Metadata.AppVersion)
		}
	}
	return parts
}

// feedOfSubchart returns the files of the outermost subchart that u lies in, and the values that may be meant for it.
func (r *rendering) feedOfSubchart(u *loadedChart) []string {
	for u.parent.parent != nil {
		u = u.parent
	}
	keys := []string{u.chart.Name(), "global", "tags"}
	for _, match := range aliasName.FindAllStringSubmatch(u.parent.metadata.Text, -1) {
		keys = append(keys, match[1])
	}
	parts := []string{hashOfFiles(u.files)}
	for _, key := range keys {
		parts = append(parts, valueAt(tableAt(r.context, "Values"), []string{key}))
	}
	return parts
}

// checksIn hashes the actions on which it depends whether a template refuses its values. It is "" if there are none.
func checksIn(text string) string {
	var found []string
	for _, check := range checks {
		found = append(found, check.FindAllString(text, -1)...)
	}
	if found == nil {
		return ""
	}
	return hashOf(append(found, controlAction.FindAllString(text, -1)...)...)
}

var mayChangeValues = sandbox.Remember(func(text string) bool {
	for _, function := range []string{"set", "unset", "merge", "mustMerge"} {
		for before, after := range around(text, function) {
			if endsInWord(before) {
				continue
			}
			if strings.HasSuffix(function, "erge") {
				after = strings.TrimLeftFunc(after, search.IsWordLetter)
			}
			target := strings.TrimLeft(after, spaces)
			if target != after && valuesOrContext.MatchString(target[:min(len(target), len("$.Values"))]) {
				return true
			}
		}
	}
	return false
})

var hashOfText = sandbox.Remember(func(text string) string { return hashOf(text) })

var mayCompareVersion = sandbox.Remember(func(text string) bool {
	for action := range strings.SplitSeq(text, "}") {
		if strings.Contains(action, ".Chart.") && containsAny(action, []string{"semver", "eq ", "ne "}) &&
			comparesVersion.MatchString(action) {
			return true
		}
	}
	return false
})

// grantsOf returns the roles and bindings without what differs between versions that grant the same.
func grantsOf(o rbac.Objects) rbac.Objects {
	kept := rbac.Objects{Roles: o.Roles, Bindings: o.Bindings}
	kept = kept.Relocated(func(rbac.Location) rbac.Location { return rbac.Location{} })
	for i := range kept.Roles {
		kept.Roles[i].Labels = nil
	}
	return kept
}
