package helm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

var (
	literalKind   = regexp.MustCompile(`(?m)^kind: *["']?([A-Za-z]+)["']?\s*$`)
	emitsText     = regexp.MustCompile(`\b(include|template|tpl|toYaml|toJson|Files)\b|\{\{-?\s*[.$][\w.]*\s*(\||-?\}\})`)
	testHook      = regexp.MustCompile(`helm\.sh/hook["']?\s*:[\s"'>|-]*test`)
	changesValues = regexp.MustCompile(`\b(set|unset|merge\w*|mustMerge\w*)\s+(\$?\.Values|[$.]\s)`)
	firstName     = regexp.MustCompile(`name: .*`)
)

// collect turns what the templates gave into objects, gaps and notes.
func (r *rendering) collect(active []*unit) {
	for _, u := range active {
		r.Shipped.Gaps, r.Assumed = append(r.Shipped.Gaps, u.gaps...), append(r.Assumed, u.notes...)
		if u.parent != nil && u.absent == nil {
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
	r.Shipped.Add(r.inNamespace(manifest.Parse(text).Placed(f.Name, 0)))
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
	if _, ranAway := r.input.Runaways[t.Name]; !ranAway && !strings.Contains(t.failure, " the limit of ") && !r.mayHoldRBAC(t) {
		r.assume(rbac.Location{Path: t.Name, Line: t.failureLine}, "this template holds no RBAC and is left out, since it fails: "+t.failure)
		return
	}
	into := &r.Shipped
	if t.isTest() {
		into = &r.Tests
	}
	into.Gaps = append(into.Gaps, gapIn(t.file, t.failureLine, "the template cannot be rendered: "+t.failure+"; if it needs values, give them under profiles: in the config"))
}

// mayHoldRBAC is false only if each document spells out another kind, or emits nothing but its own text,
// and the template leaves the values of the others alone.
func (r *rendering) mayHoldRBAC(t *template) bool {
	if slices.ContainsFunc(r.defines.reach(t.file), func(e excerpt) bool { return mentionsRBAC(e.Text) || changesValues.MatchString(e.Text) }) {
		return true
	}
	return !t.isPartial() && slices.ContainsFunc(strings.Split(t.Text, "\n---"), func(document string) bool {
		kind := literalKind.FindStringSubmatch(document)
		return (kind == nil || strings.HasSuffix(kind[1], "List")) && emitsText.MatchString(document)
	})
}

func (r *rendering) collectTemplate(t *template) {
	reached := r.defines.reach(t.file)
	places := newLocator(reached, t.unit.sources)
	var all rbac.Objects
	for document := range yamltext.Split([]byte(t.rendered)) {
		objects := t.parse(document.Text)
		if objects.Empty() && !r.input.Settings.KeepText {
			continue
		}
		objects = r.inNamespace(places.locate(objects))
		all.Add(objects)
		if t.isTest() || isTestHook(document.Text) {
			r.Tests.Add(objects)
		} else {
			r.Shipped.Add(objects)
			r.keepText(document.Text, objects)
		}
	}
	if t.isTest() {
		return
	}
	r.noteHiddenRoles(t, places, all)
	if len(all.Roles)+len(all.Bindings) == 0 && !places.statesRBAC() {
		return
	}
	for _, e := range reached {
		if line := lineOf(e.Text, ".Capabilities"); line > 0 {
			r.assume(rbac.Location{Path: e.Name, Line: e.linesBefore + line}, fmt.Sprintf(
				"RBAC depends on the cluster's capabilities: Kubernetes %s with its built-in API versions and those of the profile",
				cmp.Or(r.input.Settings.KubeVersion, defaultKubeVersion)))
		}
	}
}

// parse reads one rendered document.
func (t *template) parse(document []byte) rbac.Objects {
	document, dropped := withoutUnknownLines(document)
	objects := manifest.Parse(document)
	isRBAC := len(objects.Roles)+len(objects.Bindings) > 0
	if len(objects.Roles) > 0 && objects.Roles[0].Class == rbac.Quoted && bytes.Contains(literalKind.Find(document), []byte("ConfigMap")) {
		// Placeholders that outlast the render are part of the quoted text.
		isRBAC, objects.Gaps = false, nil
	}
	if isRBAC && dropped != "" || dropped == standInWord && !bytes.Contains(document, []byte("kind")) {
		reason := "part of this template comes from a dependency that is not vendored in charts/"
		if dropped == requiredWord {
			reason = "part of this object comes from a required value; set it in a profile"
		}
		objects.Gaps = append(objects.Gaps, rbac.Gap{Reason: reason})
	}
	for i := range objects.Roles {
		role := &objects.Roles[i]
		role.Partial = role.Partial || dropped != "" || t.guessed || slices.ContainsFunc(role.Rules, holdsUnknown)
	}
	// The render has labels that change with each release, so the template tells whether a gap is the same.
	for i, gap := range objects.Gaps {
		objects.Gaps[i].Content = tree.HashOf([]byte(t.Text + gap.Reason + string(firstName.Find(document)))).String()
	}
	return objects
}

// withoutUnknownLines blanks the lines that are nothing but an unknown word. It returns that word if one stood outside metadata.
func withoutUnknownLines(document []byte) (kept []byte, dropped string) {
	if !bytes.Contains(document, []byte(standInWord)) && !bytes.Contains(document, []byte(requiredWord)) {
		return document, ""
	}
	inMetadata := false
	for line := range bytes.Lines(document) {
		word := string(bytes.TrimSpace(line))
		if word != "" && line[0] != ' ' && line[0] != '#' {
			inMetadata = strings.HasPrefix(word, "metadata:")
		}
		if word == standInWord || word == requiredWord {
			if !inMetadata && (word == standInWord || line[0] == ' ') {
				dropped = word
			}
			line = []byte("\n")
		}
		kept = append(kept, line...)
	}
	return kept, dropped
}

func holdsUnknown(rule rbac.Rule) bool {
	return slices.ContainsFunc(wordsOf(rule), func(word string) bool { return containsAny(word, []string{standInWord, requiredWord}) })
}

func (t *template) isTest() bool { return strings.HasPrefix(t.unit.nameOf(t.file), "templates/tests/") }

// isTestHook reports whether only "helm test" creates an object.
func isTestHook(document []byte) bool {
	if !testHook.Match(document) {
		return false
	}
	document, _ = withoutUnknownLines(document)
	var object struct {
		Metadata struct {
			Annotations struct {
				Hooks string `json:"helm.sh/hook"`
			}
		}
	}
	parsed, syntaxErr := manifest.ParseDocument(document)
	if syntaxErr != nil || json.Unmarshal(parsed.JSON, &object) != nil {
		return false
	}
	return !slices.ContainsFunc(strings.Split(object.Metadata.Annotations.Hooks, ","), func(hook string) bool {
		return !strings.HasPrefix(strings.TrimSpace(hook), "test")
	})
}

// inNamespace gives the release's namespace to the objects that need one. It edits o.
func (r *rendering) inNamespace(o rbac.Objects) rbac.Objects {
	for _, object := range o.All() {
		if object.Namespace == "" && object.Kind != rbac.KindClusterRole && object.Kind != rbac.KindClusterRoleBinding {
			object.Namespace = r.namespace
		}
	}
	return o
}
