package helm

import (
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm/solve"
)

const (
	// triesPerBranch is how many solutions of one branch are rendered before it is forced.
	triesPerBranch = 3
	// A chart gets as many renders as its templates and values fit into renderBudget bytes, within these bounds.
	minRenders, maxRenders = 24, 400
	renderBudget           = 24 << 20
	// maxFacts bounds the permissions of all renders together, which the analysis has to resolve again.
	maxFacts = 1_000_000
	// maxListed bounds the notes on branches that were not reached.
	maxListed = 20
)

// explorer searches one chart for options.
type explorer struct {
	*rendering
	top    *loadedChart
	solver *solve.Chart
	// needed has the files that a render of RBAC alone takes.
	needed map[string]bool
	// texts are the places that renders mark, and reached says which any of them came to.
	texts   []solve.Place
	reached map[solve.Place]bool
	// trials has every render by its setting, and kept those that are options.
	trials   map[string]*trial
	defaults *trial
	kept     []*trial
	// renders is how many are left, of limit.
	renders, limit int
	facts          int
	// chosenRoles are the notes on bindings whose role a value names.
	chosenRoles []rbac.Note
	// marked has the texts of the needed files with their marks.
	marked map[string]string
	// outputs has what each template gave, by its id and the text that it rendered.
	outputs map[[2]string]trialOutput
	// schemas has the compiled schema of each chart, nil for one that cannot be used.
	schemas map[*loadedChart]*jsonschema.Schema
}

// explore solves each branch that bears RBAC into a setting, and renders it.
func (r *rendering) explore(top *loadedChart) (reply, error) {
	e := &explorer{rendering: r, top: top, needed: map[string]bool{}, reached: map[solve.Place]bool{},
		trials: map[string]*trial{}, marked: map[string]string{}, outputs: map[[2]string]trialOutput{},
		schemas: map[*loadedChart]*jsonschema.Schema{}}
	e.walk()
	for _, b := range e.solver.Branches {
		if b.Text && !slices.Contains(e.texts, b.Place) {
			e.texts = append(e.texts, b.Place)
		}
	}
	tasks := e.tasks()
	if len(e.texts) > 0 || slices.ContainsFunc(tasks, task.changesValues) && e.hasRBACText() {
		e.defaults = e.try(nil, nil)
		e.solveBranches(tasks)
	}
	e.crossModes()
	e.forceBranches()
	for _, t := range e.smallest() {
		t.Confirmed = !t.Forced && t.whole && e.confirms(t.setting)
		r.Explored.Options = append(r.Explored.Options, t.Option)
	}
	r.Explored.Notes, r.Explored.Failure = e.notes(), e.boundMet()
	return r.withPlaceholders()
}

// hasRBACText reports whether a setting could bring out a role or a binding. It adds no text of its own.
func (e *explorer) hasRBACText() bool {
	mayState := func(text string) bool { return mentionsRBAC(text) || containsAny(text, decoders) }
	given := slices.Concat(e.input.Settings.Defaults, e.input.Settings.Values)
	return slices.ContainsFunc(given, mayState) || slices.ContainsFunc(e.loaded, func(u *loadedChart) bool {
		return slices.ContainsFunc(u.files, func(f file) bool { return mayState(f.Text) })
	})
}

// task is a branch with the settings that may take it.
type task struct {
	solve.Branch
	settings []solve.Setting
}

// changesValues is false for a branch that the defaults take.
func (t task) changesValues() bool { return len(t.settings[0]) > 0 }

// tasks returns those with the smallest settings first.
func (e *explorer) tasks() []task {
	var tasks []task
	for _, b := range e.solver.Branches {
		if settings := e.solver.Settings(b); len(settings) > 0 {
			tasks = append(tasks, task{b, settings[:min(len(settings), triesPerBranch)]})
		}
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return len(a.settings[0]) - len(b.settings[0]) })
	return tasks
}

func (e *explorer) solveBranches(tasks []task) {
	for _, task := range tasks {
		for _, setting := range task.settings {
			if t := e.try(setting, nil); t.rendered && (!task.Text || t.reached[task.Place]) {
				break
			}
		}
	}
}

// crossModes combines each setting that binds a role, or binds it more widely, with those that change the role.
func (e *explorer) crossModes() {
	found := e.smallest()
	for _, mode := range found {
		for _, other := range found {
			if mode == other || !mode.widens(other) {
				continue
			}
			if both, possible := mode.setting.With(other.setting); possible {
				e.try(both, nil)
			}
		}
	}
}

func (e *explorer) forceBranches() {
	for _, b := range e.solver.Branches {
		if b.Text && e.renders >= 0 && !e.reached[b.Place] && len(e.solver.Settings(b)) > 0 {
			if setting, forced := e.solver.Force(b); len(forced) > 0 {
				e.try(setting, forced)
			}
		}
	}
}

// smallest returns the trials that state something which neither the defaults nor a part of their setting does.
func (e *explorer) smallest() []*trial {
	return slices.DeleteFunc(slices.Clone(e.kept), func(t *trial) bool {
		smaller := []*trial{e.defaults}
		for _, other := range e.kept {
			if t.Extends(&other.Option) {
				smaller = append(smaller, other)
			}
		}
		return !t.statesMoreThan(smaller)
	})
}

func (e *explorer) notes() []rbac.Note {
	notes := e.chosenRoles
	note := func(kind rbac.NoteKind, at solve.Place, text string) {
		place := rbac.Location{Path: at.File, Line: e.solver.Line(at)}
		notes = append(notes, rbac.Note{Kind: kind, Text: text, At: place})
	}
	for _, w := range e.solver.Wholesale {
		if w.Objects {
			note(rbac.Wholesale, w.Place, "the value "+w.Key+" takes whole objects, so it can grant anything")
		} else {
			note(rbac.Wholesale, w.Place, "the value "+w.Key+" goes into rules as it is given")
		}
	}
	missed := slices.DeleteFunc(slices.Clone(e.texts), func(at solve.Place) bool { return e.reached[at] })
	for _, at := range missed[:min(len(missed), maxListed)] {
		note(rbac.Unreached, at, "no setting was found that reaches this RBAC")
	}
	if len(missed) == 0 {
		return notes
	}
	reached := len(e.texts) - len(missed)
	summary := fmt.Sprintf("the search for options reached %d of %d pieces of RBAC text", reached, len(e.texts))
	return append(notes, rbac.Note{Kind: rbac.Unreached, Text: summary, At: rbac.Location{Path: e.top.metadata.Name}})
}

// boundMet names the limit that ended the search, or is "".
func (e *explorer) boundMet() string {
	const advice = "; a profile, or scan --set, shows what other values grant"
	switch {
	case e.renders < 0 && e.facts > maxFacts:
		return fmt.Sprintf("the search stopped at its limit of %d permissions", maxFacts) + advice
	case e.renders < 0:
		return fmt.Sprintf("the search stopped at its limit of %d renders", e.limit) + advice
	case !e.solver.Complete():
		return "the templates are too long or too deeply nested for the search" + advice
	}
	return ""
}
