package helm

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// noteHiddenRoles lists the RBAC that a template spells out and did not render.
func (r *rendering) noteHiddenRoles(t *template, places *locator, rendered rbac.Objects) {
	if len(rendered.Gaps) > 0 || !places.statesRBAC() {
		return
	}
	var off []*sketch
	own := 0
	for _, s := range places.objects() {
		if s.outermost && s.at.Path == t.Name && strings.HasSuffix(s.kind, rbac.KindRole) {
			if own++; !s.used {
				off = append(off, s)
			}
		}
	}
	// Matching is by likeness, so it is trusted only where the numbers agree that something is off.
	if len(rendered.Roles) < own {
		for _, s := range off {
			r.hide(s.at, "no profile turns on this "+s.kind)
		}
	}
	if own == 0 && len(rendered.Roles)+len(rendered.Bindings) == 0 {
		r.hide(rbac.Location{Path: t.Name}, "no profile turns on the RBAC of this template")
	}
}

// noteHiddenCharts lists the outermost subcharts that are turned off and may hold RBAC.
func (r *rendering) noteHiddenCharts(active []*unit) {
	for _, u := range r.loaded {
		switch {
		case slices.Contains(active, u) || !slices.Contains(active, u.parent):
		case u.absent != nil:
			r.hide(u.declaredAt(), "no profile turns on the dependency "+u.absent.Name+", which is not vendored")
		case slices.ContainsFunc(r.loaded, func(sub *unit) bool { return tree.Within(sub.dir, u.dir) && sub.mayHoldRBAC() }):
			r.hide(rbac.Location{Path: u.dir}, "no profile turns on the subchart "+u.chart.Name()+", which holds RBAC")
		}
	}
}

func (u *unit) mayHoldRBAC() bool {
	return u.absent != nil || len(u.sources)+len(u.gaps) > 0 || slices.ContainsFunc(u.templates, func(f file) bool { return mentionsRBAC(f.Text) })
}

func (r *rendering) hide(at rbac.Location, text string) {
	r.Hidden = append(r.Hidden, rbac.Note{Kind: rbac.Hidden, Text: text, At: at})
}
