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
	owner *loadedChart
	chart *chart.Chart
	// id is the engine's name for the template, and given is the file that the engine gets.
	id    string
	given *common.File

	rendered string
	// uncertain says that its output may depend on lookup or on a missing library chart.
	uncertain   bool
	failure     string
	failureLine int
}

// activate hands the engine the templates of the charts that are turned on, and returns those charts.
func (r *rendering) activate(top *loadedChart) []*loadedChart {
	var active []*loadedChart
	var missing []*chart.Chart
	for queue := []*chart.Chart{top.chart}; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		u := r.byMark[c.Raw[0]]
		queue = append(queue, c.Dependencies()...)
		if u.missing != nil {
			missing = append(missing, c)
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
	for _, c := range missing {
		r.reportMissing(r.byMark[c.Raw[0]], c)
	}
	return active
}

func (r *rendering) addTemplate(u *loadedChart, c *chart.Chart, f file) {
	name := u.nameOf(f)
	id := path.Join(c.ChartFullPath(), name)
	t := &template{file: f, owner: u, chart: c, id: id, given: &common.File{Name: name}}
	switch {
	case t.isPartial():
		t.given.Data = []byte(f.Text)
	case c.Metadata.Type == libraryType:
		return
	default:
		t.given.Data = fmt.Appendf(nil, "{{enterTemplate %d}}%s{{leaveTemplate}}", len(r.templates), f.Text)
	}
	c.Templates = append(c.Templates, t.given)
	r.templates = append(r.templates, t)
	if cause, overLimit := r.input.OverLimit[f.Name]; overLimit {
		t.failure = cause
		t.disable()
	}
	// NUL bytes between the braces hide every action from the engine, which would emit the template as it is.
	visible := withoutNUL(f.Text)
	if !strings.Contains(f.Text, "{{") && strings.Contains(visible, "{{") {
		t.Text = visible
		t.failure = yamltext.ErrNUL.Error()
		t.given.Data = nil
	}
}

// execute renders the chart. The engine stops at the first error, so it is run again without each template that fails.
func (r *rendering) execute(top *loadedChart, values common.Values) error {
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
		if !r.excludeFailed(err.Error()) {
			return err
		}
	}
}

// excludeFailed finds the template that an error comes from and takes it out of the next try.
// It reports whether it could.
func (r *rendering) excludeFailed(message string) bool {
	match := errorPlace.FindStringSubmatch(message)
	named := slices.IndexFunc(r.templates, func(t *template) bool {
		return match != nil && t.id == match[1] && t.failure == ""
	})
	var t *template
	switch {
	case len(r.running) > 0:
		t = r.running[len(r.running)-1]
		r.running = nil
		t.disable()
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

// disable keeps a template from running.
// What it defines stays available, and so does its name, which other templates include for checksums.
func (t *template) disable() {
	name := path.Join(path.Dir(t.given.Name), "_"+path.Base(t.given.Name)+".off")
	partial := &common.File{Name: name, Data: []byte(t.Text)}
	t.chart.Templates = append(t.chart.Templates, partial)
	t.given.Data = nil
}

func (t *template) isPartial() bool { return strings.HasPrefix(path.Base(t.Name), "_") }

func (r *rendering) enterTemplate(index int) string {
	r.running = append(r.running, r.templates[index])
	if len(r.running) == 1 {
		sandbox.SetStep(r.running[0].Name)
	}
	return ""
}

func (r *rendering) leaveTemplate() string {
	r.running = r.running[:len(r.running)-1]
	return ""
}

// caller returns the first call of a function in the template that is being rendered.
// The engine does not tell the real place.
func (r *rendering) caller(function string) rbac.Location {
	t := r.running[0]
	return rbac.Location{Path: t.Name, Line: lineOf(t.Text, function+" ")}
}
