package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// kustomize holds every object against every other. So a large input is built a group at a time, each with the objects
// that can affect it.
const (
	maxWholeBuild = 200
	groupSize     = 24
)

// groupedObject is one object of an input.
type groupedObject struct {
	file int
	text string
	objectHead
}

type objectHead struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name        string            `json:"name"`
		Namespace   string            `json:"namespace"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
}

// grouping knows which objects a text can refer to. Objects go by their index.
type grouping struct {
	survey
	byName map[string][]int
	// byNamespace has one object of each sort. kustomize looks for a subject among the objects that were written with its
	// namespace, if there are any at all.
	byNamespace map[string][]int
	// common are those that a patch, a var or a kustomization may name. Every group has them.
	common []int
}

// buildInGroups gives the result of buildInput.
func buildInGroups(files input) ([]*resource.Resource, error) {
	objects := 0
	for _, text := range files {
		objects += strings.Count(text, originKey)
	}
	if objects > maxWholeBuild {
		if s, separable := surveyInput(files); separable {
			if groups := newGrouping(s).split(groupSize); isCheaper(groups, len(s.objects)) {
				return s.build(groups)
			}
		}
	}
	return buildInput(files)
}

// group builds some objects, by their index in the input, and keeps those from first up to end.
type group struct {
	members    []int
	first, end int
}

func isCheaper(groups []group, objects int) bool {
	cost := 0
	for _, g := range groups {
		cost += len(g.members) * len(g.members)
	}
	return cost < objects*objects
}

func newGrouping(s survey) *grouping {
	g := &grouping{survey: s, byName: map[string][]int{}, byNamespace: map[string][]int{}}
	for i, o := range s.objects {
		g.byName[o.Metadata.Name] = append(g.byName[o.Metadata.Name], i)
	}
	named := g.referredToBy(s.settings)
	type sort struct {
		file                        int
		apiVersion, kind, namespace string
	}
	seen := map[sort]bool{}
	for i, o := range s.objects {
		// A patch may move or delete an object that it names, so that one stands for no others.
		key := sort{o.file, o.APIVersion, o.Kind, cmp.Or(o.Metadata.Namespace, "default")}
		if _, isNamed := slices.BinarySearch(named, i); !isNamed && !seen[key] {
			seen[key], g.byNamespace[key.namespace] = true, append(g.byNamespace[key.namespace], i)
		}
	}
	texts := slices.Clone(s.settings)
	if s.hasVars {
		// A var may read a reference, which gets its prefix only where the object that it names is built too.
		for _, i := range named {
			texts = append(texts, s.objects[i].text)
		}
	}
	g.common = g.referredToBy(texts)
	return g
}

func (g *grouping) split(size int) []group {
	var groups []group
	for first := 0; first < len(g.objects); first += size {
		next := group{slices.Clone(g.common), first, min(first+size, len(g.objects))}
		var texts []string
		for _, o := range g.objects[first:next.end] {
			texts = append(texts, o.text)
		}
		// Each object has its own name, and so refers to itself.
		next.members = rbac.Distinct(append(next.members, g.referredToBy(texts)...))
		groups = append(groups, next)
	}
	return groups
}

// referredToBy returns, in order, the objects whose name or namespace is a string of some JSON.
func (g *grouping) referredToBy(texts []string) []int {
	names, found := map[string]bool{}, map[int]bool{}
	for _, value := range stringsIn(texts) {
		g.addAuthoredNames(value, names)
		for _, i := range g.byNamespace[cmp.Or(value, "default")] {
			found[i] = true
		}
	}
	for name := range names {
		for _, i := range g.byName[name] {
			found[i] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// addAuthoredNames adds all that a name may have been before some layers put their prefixes and suffixes on it.
func (g *grouping) addAuthoredNames(name string, names map[string]bool) {
	if names[name] {
		return
	}
	names[name] = true
	for _, prefix := range g.prefixes {
		g.addAuthoredNames(strings.TrimPrefix(name, prefix), names)
	}
	for _, suffix := range g.suffixes {
		g.addAuthoredNames(strings.TrimSuffix(name, suffix), names)
	}
}

// stringsIn takes texts of JSON documents.
func stringsIn(texts []string) []string {
	var found []string
	for _, text := range texts {
		decoder := json.NewDecoder(strings.NewReader(strings.ReplaceAll(text, documentSeparator, "\n")))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			if _, isDelimiter := token.(json.Delim); !isDelimiter {
				found = append(found, fmt.Sprint(token))
			}
		}
	}
	return found
}

func (s survey) build(groups []group) ([]*resource.Resource, error) {
	indexes := map[string]int{}
	for i, o := range s.objects {
		indexes[o.Metadata.Annotations[originKey]] = i
	}
	var all []*resource.Resource
	taken := map[string]bool{}
	for _, g := range groups {
		built, err := buildInput(s.inputOf(g))
		if err != nil {
			return nil, err
		}
		for _, r := range built {
			i, known := indexes[r.GetAnnotations(originKey)[originKey]]
			if !known {
				// A patch has replaced it whole, so there is no telling whose it is.
				return buildInput(s.files)
			}
			if i < g.first || i >= g.end {
				continue
			}
			id := r.CurId()
			id.Namespace = id.EffectiveNamespace()
			if taken[id.String()] {
				return nil, fmt.Errorf("two objects are built as %s", r.CurId())
			}
			taken[id.String()], all = true, append(all, r)
		}
	}
	return all, nil
}

func (s survey) inputOf(g group) input {
	texts := map[int][]string{}
	for _, i := range g.members {
		texts[s.objects[i].file] = append(texts[s.objects[i].file], s.objects[i].text)
	}
	files := slices.Clone(s.files)
	for _, file := range s.objectFiles {
		files[file] = strings.Join(texts[file], documentSeparator)
	}
	return files
}
