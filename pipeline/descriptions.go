package pipeline

// Description says why a permission is needed.
type Description struct {
	Role     string // empty for every role
	Resource string // as kubectl spells it, or a URL
	Text     string
}

// Descriptions returns those of a component, in the order of the config. A nil Config has none.
func (c *Config) Descriptions(component string) []Description {
	if c == nil {
		return nil
	}
	var descriptions []Description
	for _, m := range c.file.Components {
		if m.Name == component {
			for _, d := range m.Descriptions {
				descriptions = append(descriptions, Description(d))
			}
		}
	}
	return descriptions
}
