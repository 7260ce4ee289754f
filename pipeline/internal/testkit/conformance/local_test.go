//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
)

var remote = regexp.MustCompile(`://|^[\w-]+@|^(git::)?github\.com[/:]`)

// checkLocal fails unless all that a kustomization and its bases name is on disk. kustomize would download the rest.
func checkLocal(dir string, seen map[string]bool) error {
	if seen[dir] {
		return nil
	}
	seen[dir] = true
	k, err := readKustomization(dir)
	if err != nil {
		return err
	}
	for _, name := range namedPaths(k) {
		path := filepath.Join(dir, name)
		if remote.MatchString(name) {
			return fmt.Errorf("%w: %s", errRemote, name)
		}
		info, err := os.Stat(path)
		if err != nil {
			return fmt.Errorf("%w: %s", errAbsent, name)
		}
		if !info.IsDir() {
			continue
		}
		if err := checkLocal(path, seen); err != nil {
			return err
		}
	}
	for _, chart := range k.HelmCharts {
		home := types.HelmDefaultHome
		if k.HelmGlobals != nil {
			home = cmp.Or(k.HelmGlobals.ChartHome, home)
		}
		if chart.Repo != "" && chart.Version != "" {
			home = filepath.Join(home, chart.Name+"-"+chart.Version)
		}
		if _, err := os.Stat(filepath.Join(dir, home, chart.Name)); err != nil {
			return fmt.Errorf("%w: %s", errUnvendored, chart.Name)
		}
	}
	return nil
}

func readKustomization(dir string) (*types.Kustomization, error) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		var k types.Kustomization
		if err := k.Unmarshal(text); err != nil {
			return nil, fmt.Errorf("%w: %w", errRefused, err)
		}
		k.FixKustomization()
		return &k, nil
	}
	return nil, fmt.Errorf("%w: the kustomization of %s", errAbsent, dir)
}

func namedPaths(k *types.Kustomization) []string {
	paths := slices.Concat(k.Resources, k.Components, k.Crds, k.Configurations, k.Generators, k.Transformers,
		k.Validators, []string{k.OpenAPI["path"]})
	//nolint:staticcheck // Releases use the deprecated fields.
	patches, merges := slices.Concat(k.Patches, k.PatchesJson6902), k.PatchesStrategicMerge
	for _, patch := range patches {
		paths = append(paths, patch.Path)
	}
	for _, patch := range merges {
		paths = append(paths, string(patch))
	}
	for _, replacement := range k.Replacements {
		paths = append(paths, replacement.Path)
	}
	for _, chart := range k.HelmCharts {
		paths = append(append(paths, chart.ValuesFile), chart.AdditionalValuesFiles...)
	}
	var sources []string
	for _, generator := range k.ConfigMapGenerator {
		sources = slices.Concat(sources, generator.FileSources, generator.EnvSources)
	}
	for _, generator := range k.SecretGenerator {
		sources = slices.Concat(sources, generator.FileSources, generator.EnvSources)
	}
	for _, source := range sources {
		paths = append(paths, source[strings.Index(source, "=")+1:])
	}
	// An entry of several lines is an object, written in place.
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" || strings.Contains(path, "\n") })
}
