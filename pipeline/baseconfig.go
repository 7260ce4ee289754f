package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/worktree"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// configChanged reports whether the config at path lies in the work tree and is not as the base has it.
func configChanged(checkout *worktree.Checkout, base worktree.Base, path string) bool {
	name, inside := checkout.NameOf(path)
	if !inside {
		return false
	}
	// A file that is absent or unreadable counts as empty here. Loading it says what is wrong.
	before, _ := baseFile(base, name)
	after, _ := os.ReadFile(path)
	return !bytes.Equal(before, after)
}

// baseConfig returns the config at path as the base has it. If it has none, the defaults hold.
func baseConfig(checkout *worktree.Checkout, base worktree.Base, path string) (*Config, error) {
	name, inside := checkout.NameOf(path)
	if !inside {
		return nil, suggest.Usage(fmt.Errorf("the config %s is outside the work tree %s, so no commit has it; "+
			"name one inside with --config", path, checkout.Dir))
	}
	text, err := baseFile(base, name)
	if err != nil {
		return nil, fmt.Errorf("%s of %s: %w", name, base.Name, err)
	}
	file, err := config.Parse(path, text)
	if err != nil {
		return nil, suggest.Usage(fmt.Errorf("in %s: %w", base.Name, err))
	}
	return &Config{name + " of " + base.Name, file}, nil
}

// baseFile returns nothing for a file that the base lacks.
func baseFile(base worktree.Base, name string) ([]byte, error) {
	if base.Tree.Store == nil {
		return nil, nil
	}
	text, err := base.Tree.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}
