package worktree

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is a line of an ignore file. go-git's matcher is not used, since it also applies a pattern to all that lies
// below a match, and so ignores files that git does not.
type pattern struct {
	// dir is the folder of the file, with a final slash unless it is the top.
	dir, glob            string
	negated, onlyFolders bool
}

// ignores holds patterns, the weakest first.
type ignores []pattern

// Braces are plain text to git.
var braces = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

// outerIgnores returns the patterns that come from no file of the work tree.
func (c *Checkout) outerIgnores() (patterns ignores) {
	home, _ := os.UserHomeDir() // without one, the files below are not found
	userDir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	_, commonDir := c.repo.Dirs()
	configs := []string{filepath.Join(userDir, "config"), filepath.Join(home, ".gitconfig")}
	if only := os.Getenv("GIT_CONFIG_GLOBAL"); only != "" {
		configs = []string{only}
	}
	excludes := filepath.Join(userDir, "ignore")
	for _, path := range append(configs, filepath.Join(commonDir, "config")) {
		excludes = cmp.Or(readConfig(path).Section("core").Option("excludesfile"), excludes)
	}
	if rest, inHome := strings.CutPrefix(excludes, "~/"); inHome {
		excludes = filepath.Join(home, rest)
	} else if !filepath.IsAbs(excludes) {
		excludes = filepath.Join(c.Dir, excludes)
	}
	for _, path := range []string{excludes, filepath.Join(commonDir, "info", "exclude")} {
		if text, err := os.ReadFile(path); err == nil {
			patterns = patterns.with("", string(text))
		}
	}
	return patterns
}

// with returns the patterns and, stronger than them, those of an ignore file in dir.
func (patterns ignores) with(dir, text string) ignores {
	patterns = slices.Clip(patterns)
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = line[:len(line)-1]
		}
		if line == "" || line[0] == '#' {
			continue
		}
		p := pattern{dir: dir}
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.onlyFolders = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		} else if strings.HasSuffix(line, "/**") {
			line += "/*" // what is inside the folder, and not the folder
		}
		p.glob = braces.Replace(strings.TrimPrefix(line, "/"))
		patterns = append(patterns, p)
	}
	return patterns
}

func (patterns ignores) match(name string, isFolder bool) bool {
	for _, p := range slices.Backward(patterns) {
		if matched, _ := doublestar.Match(p.glob, strings.TrimPrefix(name, p.dir)); matched && (isFolder || !p.onlyFolders) {
			return !p.negated
		}
	}
	return false
}
