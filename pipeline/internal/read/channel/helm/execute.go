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
	templateFile
	owner *loadedChart
	chart *chart.Chart
	// id is the engine's name for the template, and code is the text that it gets under that name.
	id, code string
	// disabled says that the engine gets the text as a partial instead.
	disabled bool

	// reached remembers reachedBy.
	reached  []excerpt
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
		folder := c.ChartFullPath()
		for _, f := range u.templates {
			id := path.Join(folder, u.nameOf(f.file))
			r.addTemplate(&template{templateFile: f, owner: u, chart: c, id: id, code: f.Text})
		}
	}
	r.defines = indexDefines(r.templates)
	r.standInForMissing(missing)
	return active
}

func (r *rendering) addTemplate(t *template) {
	if t.chart.Metadata.Type == libraryType && !t.isPartial() {
		return
	}
	r.templates = append(r.templates, t)
	if cause, overLimit := r.input.OverLimit[t.Name]; overLimit {
		t.failure = cause
		t.disable()
	}
	// NUL bytes between the braces hide every action from the engine, which would emit the template as it is.
	if !strings.Contains(t.Text, "{{") && strings.Contains(withoutNUL(t.Text), "{{") {
		t.Text = withoutNUL(t.Text)
		t.traits = traitsOf(t.Text)
		t.failure = yamltext.ErrNUL.Error()
		t.code = ""
	}
}

// execute renders the chart. The engine stops at the first error, so it is run again without each template that fails.
func (r *rendering) execute(top *loadedChart, values common.Values) error {
	for {
		var err error
		rendered, ok := r.executeParsed(top, values)
		if !ok {
			rendered, err = r.executeInEngine(top, values)
		}
		r.setStep("")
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

func (r *rendering) executeInEngine(top *loadedChart, values common.Values) (map[string]string, error) {
	r.handOver(r.givenFiles(), func(f givenFile) string {
		if !f.runs {
			return f.code
		}
		return fmt.Sprintf("{{enterTemplate %d}}%s{{leaveTemplate}}", f.index, f.code)
	})
	functions := r.functions()
	functions["enterTemplate"] = func(index int) string { return r.enter(r.templates[index]) }
	functions["leaveTemplate"] = r.leaveTemplate
	// Templates may change the values, and the next try must not see that.
	renderer := engine.Engine{CustomTemplateFuncs: functions}
	return renderer.RenderWithContext(context.Background(), top.chart, copyMap(values))
}

// givenFile is a file that the engine gets.
type givenFile struct {
	chart          *chart.Chart
	name, id, code string
	// runs says that it is rendered by itself, and index is then its place among the templates.
	runs  bool
	index int
}

func (r *rendering) givenFiles() []givenFile {
	files := slices.Grow(slices.Clone(r.libraries), len(r.templates))
	for i, t := range r.templates {
		name := t.owner.nameOf(t.file)
		files = append(files, givenFile{t.chart, name, t.id, t.code, t.code != "" && !t.isPartial(), i})
		if t.disabled {
			files = append(files, partialOf(t.chart, path.Join(path.Dir(name), "_"+path.Base(name)+".off"), t.Text))
		}
	}
	return files
}

func partialOf(c *chart.Chart, name, code string) givenFile {
	return givenFile{chart: c, name: name, id: path.Join(c.ChartFullPath(), name), code: code}
}

// handOver makes files the templates of their charts.
func (r *rendering) handOver(files []givenFile, text func(givenFile) string) {
	for _, t := range r.templates {
		t.chart.Templates = nil
	}
	for _, library := range r.libraries {
		library.chart.Templates = nil
	}
	for _, f := range files {
		f.chart.Templates = append(f.chart.Templates, &common.File{Name: f.name, Data: []byte(text(f))})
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
		t.code = ""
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
func (t *template) disable() { t.disabled, t.code = true, "" }

func (t *template) isPartial() bool { return strings.HasPrefix(path.Base(t.Name), "_") }

func (r *rendering) enter(t *template) string {
	r.running = append(r.running, t)
	if len(r.running) == 1 {
		r.setStep(t.Name)
	}
	return ""
}

func (r *rendering) setStep(name string) {
	if r.input.Steps {
		sandbox.SetStep(name)
	}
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
