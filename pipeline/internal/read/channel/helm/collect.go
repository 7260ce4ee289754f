package helm

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

var (
	kindLine  = regexp.MustCompile(`^kind: *["']?([A-Za-z]+)["']?\s*$`)
	emitsText = regexp.MustCompile(`\b(include|template|tpl|toYaml|toJson|Files)\b|\{\{-?\s*[.$][\w.]*\s*(\||-?\}\})`)
	firstName = regexp.MustCompile(`name: .*`)
)

// collect turns what the templates gave into objects, gaps and notes.
func (r *rendering) collect(active []*loadedChart) {
	for _, u := range active {
		r.Shipped.Gaps = append(r.Shipped.Gaps, u.gaps...)
		r.Assumed = append(r.Assumed, u.notes...)
		if u.parent != nil && u.missing == nil {
			r.Subcharts = append(r.Subcharts, rbac.Location{Path: u.dir})
		}
		for _, f := range u.crds {
			r.collectDefinitions(f)
		}
	}
	for _, t := range r.templates {
		switch {
		case strings.HasSuffix(t.Name, "NOTES.txt"):
		case t.failure != "":
			r.collectFailure(t)
		case !t.isPartial():
			r.collectTemplate(t)
		}
	}
	r.noteHiddenCharts(active)
}

// collectDefinitions reads a file under crds/, which Helm installs without rendering it.
func (r *rendering) collectDefinitions(f file) {
	text := []byte(f.Text)
	objects := r.inNamespace(manifest.Parse(text).Placed(f.Name, 0))
	if r.input.Settings.Template.SkipCRDs {
		// The definitions are installed some other way, so their scopes still hold.
		r.Shipped.Add(rbac.Objects{ClusterScoped: objects.ClusterScoped})
		return
	}
	r.Shipped.Add(objects)
	if !r.input.Settings.KeepText {
		return
	}
	for document := range yamltext.Split(text) {
		r.keepText(document.Text, r.inNamespace(manifest.Parse(document.Text).Placed(f.Name, document.LinesBefore)))
	}
}

// keepText records a shipped document for a caller that builds on the render.
func (r *rendering) keepText(document []byte, objects rbac.Objects) {
	if r.input.Settings.KeepText && len(bytes.TrimSpace(document)) > 0 {
		document, _ = withoutUnknownLines(document)
		r.Documents = append(r.Documents, Document{string(document), objects})
	}
}

func (r *rendering) collectFailure(t *template) {
	// A template that ran into a limit is a gap whatever it holds.
	_, overLimit := r.input.OverLimit[t.Name]
	if !overLimit && !strings.Contains(t.failure, " the limit of ") && !r.mayHoldRBAC(t) {
		at := rbac.Location{Path: t.Name, Line: t.failureLine}
		r.assume(at, "this template holds no RBAC and is left out, since it fails: "+t.failure)
		return
	}
	into := &r.Shipped
	if t.isTest() {
		into = &r.Tests
	}
	reason := "the template cannot be rendered: " + t.failure +
		"; if it needs values, give them under profiles: in the config"
	into.Gaps = append(into.Gaps, gapIn(t.file, t.failureLine, reason, r.feedOf(t)))
}

// mayHoldRBAC judges a template that failed by its text. It is false only if the template changes no values, and each
// of its documents has a literal kind outside RBAC or emits no computed text.
func (r *rendering) mayHoldRBAC(t *template) bool {
	affectsRBAC := func(e excerpt) bool { return e.mentionsRBAC() || mayChangeValues(e.Text) }
	if slices.ContainsFunc(r.reachedBy(t), affectsRBAC) {
		return true
	}
	return !t.isPartial() && slices.ContainsFunc(strings.Split(t.Text, "\n---"), func(document string) bool {
		kind := literalKind([]byte(document))
		return (kind == "" || strings.HasSuffix(kind, "List")) && emitsText.MatchString(document)
	})
}

func (r *rendering) collectTemplate(t *template) {
	reached := r.reachedBy(t)
	places := newLocator(reached, t.owner.sources)
	feed := sync.OnceValue(func() string { return r.feedOf(t) })
	var all rbac.Objects
	for document := range yamltext.Split(trimDocuments(t.rendered)) {
		rendered := document.Text
		if r.input.Settings.Template.SkipHooks && len(hooksOf(rendered)) > 0 {
			continue
		}
		document.Text = r.withEmptyNamesFilled(document.Text, t, reached)
		objects := t.parse(document.Text, feed)
		if objects.Empty() && !r.input.Settings.KeepText {
			continue
		}
		objects = r.inNamespace(places.locate(objects))
		all.Add(objects)
		if isTestHook(rendered) {
			r.Tests.Add(objects)
		} else {
			r.Shipped.Add(objects)
			r.keepText(document.Text, objects)
		}
	}
	if len(all.Roles)+len(all.Bindings) == 0 && !places.statesRBAC() || t.isTest() {
		return
	}
	r.noteHiddenRoles(t, places, all)
	for _, e := range reached {
		if line := lineOf(e.Text, ".Capabilities"); line > 0 {
			r.assume(rbac.Location{Path: e.Name, Line: e.linesBefore + line}, fmt.Sprintf(
				"RBAC depends on the cluster's capabilities: Kubernetes %s "+
					"with its built-in API versions and those of the profile",
				cmp.Or(r.input.Settings.KubeVersion, defaultKubeVersion)))
		}
	}
}

// inNamespace gives the release's namespace to the objects that need one. It edits o.
func (r *rendering) inNamespace(o rbac.Objects) rbac.Objects {
	for _, object := range o.All() {
		if object.Namespace == "" && !manifest.IsClusterScoped(object.Kind) {
			object.Namespace = r.namespace
		}
	}
	return o
}
