package pipeline

import (
	_ "embed" // for the starter config
	"fmt"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

//go:embed starter.yaml
var starterConfig string

// Config is a checked rbacledger.yaml.
type Config struct {
	path string
	file *config.File
}

// LoadConfig reads the config at path. Its error is an ErrUsage that names the file and the line, and for a missing
// file also an fs.ErrNotExist.
func LoadConfig(path string) (*Config, error) {
	file, err := config.Load(path)
	if err != nil {
		return nil, usageError{err}
	}
	return &Config{path, file}, nil
}

// StarterConfig returns a commented config to begin with.
func StarterConfig() string { return starterConfig }

// Select returns an error unless the config has components, and all the named ones. Sync checks the same;
// calling this first keeps a mistyped name from creating a database.
func (c *Config) Select(names []string) error {
	if len(c.file.Components) == 0 {
		return usageError{fmt.Errorf("%s: there is nothing under components; each needs a name and a repo", c.path)}
	}
	for _, name := range names {
		if !slices.Contains(c.file.Names(), name) {
			return suggest.Unknown("component", name, c.file.Names())
		}
	}
	return nil
}

func (c *Config) policy() store.Policy {
	policy := store.Policy{Rules: c.file.Rules}
	for _, a := range c.file.Accept {
		policy.Acceptances = append(policy.Acceptances, store.Acceptance(a))
	}
	return policy
}

// orDefaults stands an empty config in for a nil one.
func (c *Config) orDefaults() (*Config, error) {
	if c != nil {
		return c, nil
	}
	file, err := config.Parse("rbacledger.yaml", nil)
	return &Config{file: file}, err
}
