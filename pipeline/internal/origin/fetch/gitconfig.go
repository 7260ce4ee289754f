package fetch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-git/gcfg"
)

const deepestInclude = 10

// gitConfig is the user's git settings, from the weakest to the strongest.
type gitConfig []setting

type setting struct{ key, value string }

// loadGitConfig reads the system's, the user's and the environment's settings, where git looks for them.
func loadGitConfig(ctx context.Context) (gitConfig, error) {
	var files []string
	if skip, _ := strconv.ParseBool(os.Getenv("GIT_CONFIG_NOSYSTEM")); !skip {
		files = append(files, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		files = append(files, global)
	} else {
		xdg := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), expandHome("~/.config"))
		files = append(files, filepath.Join(xdg, "git", "config"), expandHome("~/.gitconfig"))
	}
	var config gitConfig
	for _, file := range files {
		if err := config.include(ctx, file, 0); err != nil {
			return nil, err
		}
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		n := strconv.Itoa(i)
		config = append(config, setting{os.Getenv("GIT_CONFIG_KEY_" + n), os.Getenv("GIT_CONFIG_VALUE_" + n)})
	}
	return config, nil
}

// rewrite applies the url.<base>.insteadOf with the longest match.
func (c gitConfig) rewrite(rawURL string) string {
	rewritten, longest := rawURL, 0
	for _, s := range c {
		first, last := strings.Index(s.key, "."), strings.LastIndex(s.key, ".")
		if first == last || !strings.EqualFold(s.key[:first]+s.key[last:], "url.insteadOf") {
			continue
		}
		if rest, ok := strings.CutPrefix(rawURL, s.value); ok && len(s.value) > longest {
			rewritten, longest = s.key[first+1:last]+rest, len(s.value)
		}
	}
	return rewritten
}

func (c gitConfig) get(key string) (value string) {
	for _, s := range c {
		if strings.EqualFold(s.key, key) {
			value = s.value
		}
	}
	return value
}

func (c *gitConfig) include(ctx context.Context, file string, depth int) error {
	if depth > deepestInclude {
		return fmt.Errorf("git config %s includes itself", file)
	}
	settings, err := readGitConfig(ctx, file)
	if err != nil {
		return err
	}
	for _, s := range settings {
		if !strings.EqualFold(s.key, "include.path") {
			*c = append(*c, s)
			continue
		}
		path := expandHome(s.value)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(file), path)
		}
		if err := c.include(ctx, path, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func readGitConfig(ctx context.Context, file string) ([]setting, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, nil // like git, which passes over a file that it cannot open
	}
	var settings []setting
	parseErr := gcfg.ReadWithCallback(bytes.NewReader(data), func(section, subsection, name, value string, _ bool) error {
		if subsection != "" {
			section += "." + subsection
		}
		settings = append(settings, setting{section + "." + name, value})
		return nil
	})
	if parseErr == nil {
		return settings, nil
	}
	// git accepts some syntax that the library does not.
	listed, err := exec.CommandContext(ctx, "git", "config", "--file", file, "--list", "--null").Output()
	if err != nil {
		return nil, fmt.Errorf("git config %s: %w", file, parseErr)
	}
	settings = nil
	for entry := range strings.SplitSeq(string(listed), "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		settings = append(settings, setting{key, value})
	}
	return settings, nil
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}
