package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	gotemplate "text/template"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm/solve"
)

// maxNesting is below the depth at which Helm's engine takes calls for endless.
const maxNesting = 200

var errLeftToHelm = errors.New("only Helm's engine can render this")

// shortcut renders from templates that are parsed once for all settings and releases. Helm's engine parses them anew
// for each render, and copies them all for each call of tpl, which takes most of its time.
//
// The engine still decides what each template sees. The shortcut never has the last word on an error:
// a template that fails, or needs a function that it lacks, sends the whole render to the engine.
type shortcut struct {
	// set has only the functions and the names that the trees use, since adding all takes longer than most renders.
	set       *gotemplate.Template
	functions gotemplate.FuncMap
	trees     map[string]*parsedTree
	// prepared has the trees whose functions and names are in the set, and added those functions.
	prepared map[*parsedTree]*gotemplate.Template
	added    map[string]bool
	nesting  int
	// output is a stack of what the templates under way have printed.
	output bytes.Buffer

	// context is what the file that is being rendered sees.
	context common.Values
	// printed has what named templates print for that context. Most files call the same few, for names and labels.
	printed map[string]string
	// unrepeatable counts the runs that may note something or depend on the file, and changing those under way that
	// may change values.
	unrepeatable, changing int
}

// executeParsed reports whether the shortcut rendered all templates.
func (r *rendering) executeParsed(top *loadedChart, values common.Values) (rendered map[string]string, ok bool) {
	s := &shortcut{set: gotemplate.New("gotpl").Option("missingkey=zero"), functions: r.functions(),
		trees: map[string]*parsedTree{}, prepared: map[*parsedTree]*gotemplate.Template{}, added: map[string]bool{},
		printed: map[string]string{}}
	s.functions["include"], s.functions["tpl"] = s.include, s.tpl
	s.functions["templateAction"] = s.templateAction
	files := r.givenFiles()
	// Of two templates with one name the later wins, so they are added in the engine's order.
	slices.SortFunc(files, func(a, b givenFile) int {
		return cmp.Or(strings.Count(b.id, "/")-strings.Count(a.id, "/"), strings.Compare(b.id, a.id))
	})
	for i, f := range files {
		if i > 0 && files[i-1].id == f.id || !s.add(f) {
			return nil, false
		}
	}
	files = slices.DeleteFunc(files, func(f givenFile) bool { return !f.runs })
	rendered = make(map[string]string, len(files))
	err := r.withContexts(top, values, files, func(contexts map[*chart.Chart]common.Values) error {
		for _, f := range files {
			if !s.isContext(contexts[f.chart]) {
				s.context = contexts[f.chart]
				clear(s.printed)
			}
			base := path.Join(f.chart.ChartFullPath(), "templates")
			s.context["Template"] = common.Values{"Name": f.id, "BasePath": base}
			r.enter(r.templates[f.index])
			text, err := s.run(s.trees[f.id], s.context)
			if err != nil {
				return err
			}
			r.leaveTemplate()
			rendered[f.id] = withoutNoValue(text)
		}
		return nil
	})
	r.running = nil
	return rendered, err == nil
}

// withContexts has the engine work out what the templates of each chart see, and call use. A panic becomes an error.
func (r *rendering) withContexts(
	top *loadedChart, values common.Values, files []givenFile, use func(map[*chart.Chart]common.Values) error,
) error {
	contexts := map[*chart.Chart]common.Values{}
	var firsts []givenFile
	for _, f := range files {
		if _, listed := contexts[f.chart]; !listed {
			firsts, contexts[f.chart] = append(firsts, f), nil
		}
	}
	r.handOver(firsts, func(f givenFile) string { return "{{see " + strconv.Itoa(f.index) + " .}}" })
	unseen := len(firsts)
	see := func(index int, dot common.Values) (string, error) {
		contexts[r.templates[index].chart] = dot
		delete(dot, "Template")
		if unseen--; unseen > 0 {
			return "", nil
		}
		return "", use(contexts)
	}
	renderer := engine.Engine{CustomTemplateFuncs: gotemplate.FuncMap{"see": see}}
	_, err := renderer.RenderWithContext(context.Background(), top.chart, copyMap(values))
	if unseen > 0 {
		return errLeftToHelm
	}
	return err
}

// add reports whether the shortcut can take a file.
func (s *shortcut) add(f givenFile) bool {
	trees := parseText(f.code)
	for _, tree := range trees {
		name := tree.Name
		if name == f.id || !tree.isSupported {
			return false
		} else if name == solve.Body {
			name = f.id
		}
		if s.trees[name] == nil || !parse.IsEmptyTree(tree.Root) {
			s.trees[name] = tree
		}
	}
	return trees != nil
}

func (s *shortcut) include(name string, dot any) (string, error) {
	if s.changing > 0 || !s.isContext(dot) {
		return s.run(s.trees[name], dot)
	}
	if text, known := s.printed[name]; known {
		return text, nil
	}
	before := s.unrepeatable
	text, err := s.run(s.trees[name], dot)
	if s.unrepeatable == before {
		s.printed[name] = text
	}
	return text, err
}

// templateAction keeps a dot addressable, as the action does. That decides which methods it has.
func (s *shortcut) templateAction(name string, dot reflect.Value) (string, error) {
	if dot.IsValid() && !dot.CanAddr() {
		return s.include(name, dot.Interface())
	}
	return s.include(name, dot)
}

func (s *shortcut) isContext(dot any) bool {
	table, isTable := dot.(common.Values)
	return isTable && reflect.ValueOf(table).Pointer() == reflect.ValueOf(s.context).Pointer()
}

func (s *shortcut) tpl(text string, dot any) (string, error) {
	if strings.Contains(text, "{{") {
		trees := parseText(text)
		if len(trees) != 1 || !trees[0].isSupported {
			return "", errLeftToHelm
		}
		var err error
		if text, err = s.run(trees[0], dot); err != nil {
			return "", err
		}
	}
	return withoutNoValue(text), nil
}

func withoutNoValue(text string) string { return strings.ReplaceAll(text, "<no value>", "") }

func (s *shortcut) run(tree *parsedTree, dot any) (string, error) {
	if tree == nil || s.nesting == maxNesting {
		return "", errLeftToHelm
	}
	s.nesting++
	defer func() { s.nesting-- }()
	if tree.notes || tree.changes || tree.seesFile && s.isContext(dot) {
		s.unrepeatable++
	}
	if tree.changes {
		s.changing++
		defer func() { s.changing-- }()
		clear(s.printed)
	}
	start := s.output.Len()
	defer s.output.Truncate(start)
	err := s.prepare(tree).Execute(&s.output, dot)
	return string(s.output.Bytes()[start:]), err
}

// prepare adds to the set what a tree uses.
func (s *shortcut) prepare(tree *parsedTree) *gotemplate.Template {
	if t := s.prepared[tree]; t != nil {
		return t
	}
	lacking := gotemplate.FuncMap{}
	for _, name := range tree.functions {
		for _, functions := range []gotemplate.FuncMap{s.functions, helmFunctions()} {
			if !s.added[name] && functions[name] != nil {
				lacking[name], s.added[name] = functions[name], true
			}
		}
	}
	s.set.Funcs(lacking)
	for _, name := range tree.templates {
		if s.set.Lookup(name) == nil {
			// The action becomes a call of a function, so that run sees every call.
			call := parseText("{{templateAction " + strconv.Quote(name) + " .}}")[0]
			s.prepare(call)
			_, _ = s.set.AddParseTree(name, call.Tree) // it never fails
		}
	}
	t := s.set.New(s.set.Name())
	t.Tree, s.prepared[tree] = tree.Tree, t
	return t
}
