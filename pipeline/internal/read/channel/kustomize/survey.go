package kustomize

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
)

const documentSeparator = "\n---\n"

// changesIdentity matches a patch that may rename, move or delete an object, or make up a reference.
var changesIdentity = regexp.MustCompile(
	`"\$patch"|"from":|"path":"(/kind|/apiVersion|/metadata|/metadata/name|/metadata/namespace)?"`)

// survey is an input taken apart into its objects and all else.
type survey struct {
	files input
	// objects are in the order of the build's result.
	objects     []groupedObject
	objectFiles []int
	// settings are the kustomizations and their patches.
	settings           []string
	prefixes, suffixes []string
	hasVars            bool
}

// surveyInput also reports whether objects affect each other only through the names and namespaces that they spell out.
func surveyInput(files input) (survey, bool) {
	s := survey{files: files}
	// That annotation exempts an object from the namespace that others of its sort get.
	isExempt := func(text string) bool { return strings.Contains(text, konfig.HelmGeneratedAnnotation) }
	separable := s.addKustomization(files[len(files)-1]) && !slices.ContainsFunc(files, isExempt)
	return s, separable
}

func (s *survey) addKustomization(text string) (separable bool) {
	var k projectedSpec
	if json.Unmarshal([]byte(text), &k) != nil ||
		len(k.Replacements)+len(k.Transformers)+len(k.ConfigMapGenerator)+len(k.SecretGenerator) > 0 {
		return false
	}
	s.settings, s.hasVars = append(s.settings, text), s.hasVars || len(k.Vars) > 0
	s.prefixes, s.suffixes = append(s.prefixes, k.NamePrefix), append(s.suffixes, k.NameSuffix)
	for _, path := range k.Configurations {
		if strings.Contains(s.files[fileAt(path)], "metadata/name") {
			return false
		}
	}
	for _, path := range k.PatchesStrategicMerge {
		s.settings = append(s.settings, s.files[fileAt(path)])
	}
	for _, p := range slices.Concat(k.Patches, k.PatchesJSON6902) {
		patch := s.files[fileAt(p.Path)]
		if !namesItsTarget(p) && (p.Options != nil || changesIdentity.MatchString(patch)) {
			return false
		}
		s.settings = append(s.settings, patch)
	}
	for _, path := range slices.Concat(k.Resources, k.Components) {
		add := s.addObjects
		if !strings.HasSuffix(path, inputFileName) {
			add = func(file int) bool { return s.addKustomization(s.files[file]) }
		}
		if !add(fileAt(path)) {
			return false
		}
	}
	return true
}

func (s *survey) addObjects(file int) (separable bool) {
	s.objectFiles = append(s.objectFiles, file)
	if s.files[file] == "" {
		return true
	}
	for text := range strings.SplitSeq(s.files[file], documentSeparator) {
		o := groupedObject{file: file, text: text}
		if json.Unmarshal([]byte(text), &o.objectHead) != nil {
			return false
		}
		s.objects = append(s.objects, o)
	}
	return true
}

func namesItsTarget(p types.Patch) bool {
	return p.Target == nil || p.Target.Name != "" && isLiteral(p.Target.Name)
}

// fileAt returns the index of the input's file at a path that the projector made.
func fileAt(path string) int {
	index, _ := strconv.Atoi(inputPath.FindStringSubmatch(path)[1])
	return index
}
