package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/worktree"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// baseFiles reads the config's files as the base of a check has them.
type baseFiles struct {
	checkout *worktree.Checkout
	base     worktree.Base
}

// changed reports whether the config at path lies in the work tree, and it or one of a component's files of values is
// not as the base has it.
func (b baseFiles) changed(path string, component config.Component) bool {
	paths := []string{path}
	for _, profile := range component.Profiles {
		paths = append(paths, profile.ValuesFiles...)
	}
	_, inside := b.checkout.NameOf(path)
	return inside && slices.ContainsFunc(paths, func(path string) bool {
		// A file that is absent or unreadable counts as empty here. Loading it says what is wrong.
		before, _ := b.read(path)
		after, _ := os.ReadFile(path)
		return !bytes.Equal(before, after)
	})
}

// config returns the config at path. If the base has none, the defaults hold.
func (b baseFiles) config(path string) (*Config, error) {
	name, inside := b.checkout.NameOf(path)
	if !inside {
		return nil, suggest.Usage(fmt.Errorf("the config %s is outside the work tree %s, so no commit has it; "+
			"name one inside with --config", path, b.checkout.Dir))
	}
	text, err := b.read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s of %s: %w", name, b.base.Name, err)
	}
	file, err := config.ParseWith(path, text, b.read)
	if err != nil {
		return nil, suggest.Usage(fmt.Errorf("in %s: %w", b.base.Name, err))
	}
	return &Config{name + " of " + b.base.Name, file}, nil
}

// read takes a file outside the work tree as it is.
func (b baseFiles) read(path string) ([]byte, error) {
	name, inside := b.checkout.NameOf(path)
	switch {
	case !inside:
		return os.ReadFile(path)
	case b.base.Tree.Store == nil:
		return nil, fs.ErrNotExist
	}
	return b.base.Tree.ReadFile(name)
}
