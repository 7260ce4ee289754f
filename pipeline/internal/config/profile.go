package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/strvals"
	helmyaml "sigs.k8s.io/yaml"

	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// checkProfile also merges the files of values into Values, so that a release is read again when they change.
func (m *Component) checkProfile(c *checker, i, j int) {
	line := func(key string) int { return c.line("components.%d.profiles.%d.%s", i, j, key) }
	p := &m.Profiles[j]
	if !validName.MatchString(p.Name) {
		c.fail(line(""), "a profile needs a name of letters, digits, dots, dashes and underscores")
	}
	isRepeat := func(other Profile) bool { return other.Name == p.Name && other.Chart == p.Chart }
	if slices.ContainsFunc(m.Profiles[:j], isRepeat) {
		c.fail(line(""), "the profile name %q is already used", p.Name)
	}
	if err := chartutil.ValidateReleaseName(p.Release); p.Release != "" && err != nil {
		c.fail(line("release"), "the release name %q must be up to 53 small letters, digits and dashes", p.Release)
	}
	if _, err := common.ParseKubeVersion(p.KubeVersion); p.KubeVersion != "" && err != nil {
		c.fail(line("kube_version"), "kube_version must be a version such as 1.31, not %q", p.KubeVersion)
	}
	if len(p.ValuesFiles) == 0 {
		return
	}
	var layers []Values
	for k := range p.ValuesFiles {
		c.resolve(&p.ValuesFiles[k])
		values, err := readValues(p.ValuesFiles[k], c.readFile)
		if err != nil {
			c.fail(line(fmt.Sprint("values_files.", k)), "%v", err)
		}
		layers = append(layers, values)
	}
	var err error
	p.Values, err = MergeValues(append(layers, p.Values), nil)
	if err != nil {
		c.fail(line("values"), "%v", err)
	}
}

// ReadValues reads a file as Helm's --values does. Its error names the file, and the line where there is one.
func ReadValues(path string) (Values, error) { return readValues(path, os.ReadFile) }

func readValues(path string, readFile func(string) ([]byte, error)) (Values, error) {
	text, err := readFile(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return "", fmt.Errorf("the file of values %s cannot be read: %w", path, err)
	}
	text = tree.Text(text)
	c := &checker{path: path}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", c.syntax(err, text)
		}
		if root := document.Content[0]; root.Kind != yaml.MappingNode && root.Tag != "!!null" {
			return "", fmt.Errorf("%s: values must be %s", c.place(root.Line), valuesShape)
		}
	}
	if _, err := loader.LoadValues(bytes.NewReader(text)); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return Values(text), nil
}

// MergeValues lays each layer over the earlier ones, and then applies settings as Helm's --set does.
func MergeValues(layers []Values, settings []string) (Values, error) {
	merged := map[string]any{}
	for _, layer := range layers {
		values, err := loader.LoadValues(bytes.NewReader([]byte(layer)))
		if err != nil {
			return "", err
		}
		merged = loader.MergeMaps(merged, values)
	}
	for _, setting := range settings {
		if err := strvals.ParseInto(setting, merged); err != nil {
			return "", fmt.Errorf("--set %s: %w", setting, err)
		}
	}
	text, err := helmyaml.Marshal(merged)
	return Values(text), err
}
