package pipeline

import (
	_ "embed" // for the starter config

	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
)

//go:embed starter.yaml
var starterConfig string

// Config is a checked rbacledger.yaml.
type Config struct {
	path string
	file *config.File
}

// ConfigError is a config that is missing or wrong. Its message names the file, and the line where there is one.
type ConfigError struct{ err error }

func (e *ConfigError) Error() string { return e.err.Error() }

// Unwrap lets errors.Is find fs.ErrNotExist.
func (e *ConfigError) Unwrap() error { return e.err }

// LoadConfig reads the config at path. Its error is a *ConfigError.
func LoadConfig(path string) (*Config, error) {
	file, err := config.Load(path)
	if err != nil {
		return nil, &ConfigError{err}
	}
	return &Config{path, file}, nil
}

// StarterConfig returns a commented config to begin with.
func StarterConfig() string { return starterConfig }

func (c *Config) policy() store.Policy {
	policy := store.Policy{Rules: c.file.Rules}
	for _, a := range c.file.Accept {
		policy.Acceptances = append(policy.Acceptances, store.Acceptance(a))
	}
	return policy
}
