package config

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

const valuesShape = "a mapping, as in a values.yaml"

// Values is a chart's values, as YAML text.
type Values string

// UnmarshalYAML resolves aliases, whose anchors lie outside the values.
func (v *Values) UnmarshalYAML(node *yaml.Node) error {
	var values map[string]any
	if err := node.Decode(&values); err != nil {
		return fmt.Errorf("yaml: line %d: values must be %s", node.Line, valuesShape)
	}
	if len(values) == 0 {
		return nil
	}
	text, err := yaml.Marshal(values)
	*v = Values(text)
	return err
}

// MarshalYAML gives the mapping, and not a string that holds it.
func (v Values) MarshalYAML() (any, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(v), &document); err != nil {
		return nil, fmt.Errorf("a profile's values: %w", err)
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	return document.Content[0], nil
}
