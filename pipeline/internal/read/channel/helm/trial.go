package helm

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm/solve"
)

// emptyNames finds a list of resource names that has none, and so allows every name.
var emptyNames = regexp.MustCompile(`resourceNames:\s*(\[\s*\]|null|\n\s*(- +)?\w+:|\n---|$)`)

// trial is one render of the RBAC templates alone.
type trial struct {
	rbac.Option
	setting solve.Setting
	// rendered is false if the setting was not tried, or could not be.
	rendered bool
	// whole says that no chart that it turns on is missing or has a gap.
	whole   bool
	reached map[solve.Place]bool
	// stated has all roles and bindings, and facts each thing that they state beyond the defaults.
	stated rbac.Objects
	facts  map[fact]bool
	// content has the hashes of the stated objects.
	content map[rbac.Ref]string
	// unrestricted counts the empty lists of resource names.
	unrestricted int
}

// try renders a setting once, however often it is asked for.
func (e *explorer) try(setting solve.Setting, forced []solve.Forced) *trial {
	t := &trial{setting: setting, reached: map[solve.Place]bool{}}
	t.Setting, t.Forced = slices.Clone(setting), len(forced) > 0
	for _, f := range forced {
		if !slices.Contains(t.Setting, f.String()) {
			t.Setting = append(t.Setting, f.String())
		}
	}
	key := t.String()
	if earlier := e.trials[key]; earlier != nil {
		return earlier
	}
	if e.renders--; e.renders < 0 {
		return t
	}
	e.trials[key] = t
	if !e.render(t, forced) || t.Forced && t.unrestricted > e.defaults.unrestricted {
		return t
	}
	t.rendered = true
	if e.facts += len(t.facts); e.facts > maxFacts {
		e.renders = 0
	}
	maps.Copy(e.reached, t.reached)
	if e.defaults != nil {
		t.subtract(e.defaults)
		maps.DeleteFunc(t.facts, func(f fact, _ bool) bool { return e.defaults.facts[f] })
		t.facts = maps.Collect(maps.All(t.facts)) // a map keeps the memory of what is deleted
		e.kept = append(e.kept, t)
	}
	return t
}

func (e *explorer) render(t *trial, forced []solve.Forced) bool {
	r, top, values := e.prepare(t.setting)
	if r == nil {
		return false
	}
	isIncomplete := func(u *loadedChart) bool { return u.missing != nil || len(u.gaps) > 0 }
	t.whole = !slices.ContainsFunc(r.activate(top), isIncomplete)
	for _, each := range r.templates {
		if !e.needed[each.Name] {
			each.code = ""
			continue
		}
		if each.code != "" {
			each.code = e.rewritten(each.Name, forced)
		}
	}
	marked := map[*template][]solve.Place{}
	r.overrides = map[string]any{solve.Mark: func(file string, offset int) string {
		running := r.running[0]
		marked[running] = append(marked[running], solve.Place{File: file, Offset: offset})
		return ""
	}}
	if r.execute(top, values) != nil {
		return false
	}
	e.derived = r.derived
	for _, each := range r.templates {
		if !e.needed[each.Name] || each.isPartial() || each.failure != "" || strings.HasSuffix(each.Name, "NOTES.txt") {
			continue
		}
		out := e.outputOf(r, each)
		t.unrestricted += out.unrestricted
		t.stated.Add(out.stated)
		for _, at := range marked[each] {
			t.reached[at] = t.reached[at] || !out.hasGap
		}
	}
	maps.DeleteFunc(t.reached, func(_ solve.Place, reached bool) bool { return !reached })
	e.noteChosenRoles(t)
	t.stated = withoutNoise(t.stated)
	t.content = contentByRef(t.stated)
	t.facts = factsOf(t.stated)
	return true
}

// rewritten returns the text that a trial renders for a file. Few trials force a condition.
func (e *explorer) rewritten(file string, forced []solve.Forced) string {
	if len(forced) > 0 {
		return e.solver.Rewrite(file, e.texts, forced)
	}
	if e.marked[file] == "" {
		e.marked[file] = e.solver.Rewrite(file, e.texts, nil)
	}
	return e.marked[file]
}

// noteChosenRoles notes each binding to a role that the setting names and the chart does not state.
func (e *explorer) noteChosenRoles(t *trial) {
	if slices.ContainsFunc(t.stated.Roles, func(r rbac.Role) bool { return r.Name == rbac.UnknownValue }) {
		return
	}
	for _, b := range t.stated.Bindings {
		isNoted := slices.ContainsFunc(e.chosenRoles, func(n rbac.Note) bool { return n.At == b.At })
		if b.Role.Name == rbac.UnknownValue && !isNoted {
			text := "the setting " + t.String() + " binds any " + b.Role.Kind + " that it names"
			e.chosenRoles = append(e.chosenRoles, rbac.Note{Kind: rbac.Wholesale, Text: text, At: b.At})
		}
	}
}

// trialOutput is what a trial needs of the text that one template rendered.
type trialOutput struct {
	stated       rbac.Objects
	unrestricted int
	hasGap       bool
}

// outputOf reads a text once, since most templates render the same under most settings.
func (e *explorer) outputOf(r *rendering, t *template) trialOutput {
	key := [2]string{t.id, t.rendered}
	out, known := e.outputs[key]
	if !known {
		r.Shipped = rbac.Objects{}
		r.collectTemplate(t)
		out = trialOutput{
			stated:       withUnknownValues(rbac.Objects{Roles: r.Shipped.Roles, Bindings: r.Shipped.Bindings}),
			unrestricted: len(emptyNames.FindAllString(strings.TrimSpace(t.rendered), -1)),
			hasGap:       len(r.Shipped.Gaps) > 0,
		}
		e.outputs[key] = out
	}
	return out
}

// prepare returns a rendering of a copy of the chart under a setting, or nil if Helm refuses the setting.
func (e *explorer) prepare(setting solve.Setting) (*rendering, *loadedChart, common.Values) {
	given, err := strvals.Parse(setting.String())
	if err != nil {
		return nil, nil, nil
	}
	layer, _ := json.Marshal(given) // it holds only what --set can spell
	r, top := new(*e.rendering), new(*e.top)
	r.output = output{}
	r.input.Settings.Values = append(slices.Clone(r.input.Settings.Values), string(layer))
	top.chart = copyChart(top.chart)
	values, err := r.values(top)
	if err != nil {
		return nil, nil, nil
	}
	r.context = values
	return r, top, values
}
