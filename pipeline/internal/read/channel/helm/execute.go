package helm

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

// errorPlace finds the file, and the line, that an error of the engine starts with.
var errorPlace = regexp.MustCompile(`^(?:parse error at \(|execution error at \(|template: )?([^\n]+?):(\d+)(?::\d+)?\)?:?\s*`)

// template is one file under templates/ of a chart that is turned on.
type template struct {
	file
	unit  *unit
	chart *chart.Chart
	// id is the engine's name for it, and given is what the engine gets.
	id    string
	given *common.File

	rendered string
	// guessed says that lookup or a stand-in may have steered it.
	guessed     bool
	failure     string
	failureLine int
}

// activate hands the engine the templates of the charts that are turned on, and returns those charts.
func (r *rendering) activate(top *unit) []*unit {
	var active []*unit
	var absent []*chart.Chart
	for queue := []*chart.Chart{top.chart}; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		u := r.units[c.Raw[0]]
		queue = append(queue, c.Dependencies()...)
		if u.absent != nil {
			absent = append(absent, c)
		}
		if !slices.Contains(active, u) {
			active = append(active, u)
		}
		c.Templates = nil
		for _, f := range u.templates {
			r.addTemplate(u, c, f)
		}
	}
	r.defines = indexDefines(r.templates)
	for _, c := range absent {
		r.explainAbsent(r.units[c.Raw[0]], c)
	}
	return active
}

func (r *rendering) addTemplate(u *unit, c *chart.Chart, f file) {
	name := u.nameOf(f)
	t := &template{file: f, unit: u, chart: c, id: path.Join(c.ChartFullPath(), name), given: &common.File{Name: name}}
	switch {
	case t.isPartial():
		t.given.Data = []byte(f.Text)
	case c.Metadata.Type == libraryType:
		return
	default:
		t.given.Data = fmt.Appendf(nil, "{{enterTemplate %d}}%s{{leaveTemplate}}", len(r.templates), f.Text)
	}
	c.Templates, r.templates = append(c.Templates, t.given), append(r.templates, t)
	if cause, ranAway := r.input.Runaways[f.Name]; ranAway {
		t.failure = cause
		t.disarm()
	}
	// NUL bytes between the braces hide every action from the engine, which would emit the template as it is.
	if visible := withoutNUL(f.Text); !strings.Contains(f.Text, "{{") && strings.Contains(visible, "{{") {
		t.Text = visible
		t.failure = yamltext.ErrNUL.Error()
		t.given.Data = nil
	}
}

// execute renders until the engine, which stops at the first error, has no broken template left.
func (r *rendering) execute(top *unit, values common.Values) error {
	renderer := engine.Engine{CustomTemplateFuncs: r.functions()}
	for {
		// Templates may change the values, and the next try must not see that.
		rendered, err := renderer.RenderWithContext(context.Background(), top.chart, copyMap(values))
		sandbox.SetStep("")
		if err == nil {
			for _, t := range r.templates {
				t.rendered = rendered[t.id]
			}
			return nil
		}
		if !r.blame(err.Error()) {
			return err
		}
	}
}

// blame takes the template that an error comes from out of the next try.
func (r *rendering) blame(message string) bool {
	match := errorPlace.FindStringSubmatch(message)
	named := slices.IndexFunc(r.templates, func(t *template) bool { return match != nil && t.id == match[1] && t.failure == "" })
	var t *template
	switch {
	case len(r.running) > 0:
		t, r.running = r.running[len(r.running)-1], nil
		t.disarm()
	case named >= 0:
		t = r.templates[named]
		t.given.Data = nil
	default:
		return false
	}
	if t.failure != "" {
		return false
	}
	if match != nil && match[1] == t.id {
		t.failureLine, _ = strconv.Atoi(match[2])
		message = message[len(match[0]):]
	}
	t.failure = oneLine(message)
	return true
}

// disarm keeps a template from running, but keeps what it defines, and its name for the checksums of others.
func (t *template) disarm() {
	partial := &common.File{Name: path.Join(path.Dir(t.given.Name), "_"+path.Base(t.given.Name)+".off"), Data: []byte(t.Text)}
	t.chart.Templates, t.given.Data = append(t.chart.Templates, partial), nil
}

func (t *template) isPartial() bool { return strings.HasPrefix(path.Base(t.Name), "_") }

func (r *rendering) enterTemplate(index int) string {
	if r.running = append(r.running, r.templates[index]); len(r.running) == 1 {
		sandbox.SetStep(r.running[0].Name)
	}
	return ""
}

func (r *rendering) leaveTemplate() string {
	r.running = r.running[:len(r.running)-1]
	return ""
}

// caller returns the place of a function's call, as far as the template under way shows it.
func (r *rendering) caller(function string) rbac.Location {
	t := r.running[0]
	return rbac.Location{Path: t.Name, Line: lineOf(t.Text, function+" ")}
}
