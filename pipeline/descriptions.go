package pipeline

import (
	"slices"

	"github.com/rbacledger/rbacledger/schema/record"
)

// Description says why a permission is needed. It takes the place of a comment in the source.
type Description = record.Description

// Descriptions returns those of a component, in the order of the config. A nil Config has none.
func (c *Config) Descriptions(component string) []Description {
	if c == nil {
		return nil
	}
	if i := slices.Index(c.file.Names(), component); i >= 0 {
		return slices.Clone(c.file.Components[i].Descriptions)
	}
	return nil
}
