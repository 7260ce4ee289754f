package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/gitconfig"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/homedir"
)

// pattern is a line of an ignore file. go-git's matcher is not used, since it also applies a pattern to all that lies
// below a match, and so ignores files that git does not.
type pattern struct {
	// dir is the folder of the file, with a final slash unless it is the top.
	dir, glob            string
	negated, onlyFolders bool
}

// ignores holds patterns in the order that git reads them. The last match decides.
type ignores []pattern

// braces escapes { and }, which doublestar expands and git does not.
var braces = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

// globalIgnores returns the patterns of core.excludesFile and info/exclude.
func (c *Checkout) globalIgnores() ignores {
	_, commonDir := c.repo.Dirs()
	var patterns ignores
	for _, path := range []string{c.excludesFile(), filepath.Join(commonDir, "info", "exclude")} {
		if text, err := os.ReadFile(path); err == nil {
			patterns = patterns.with("", string(text))
		}
	}
	return patterns
}

func (c *Checkout) excludesFile() string {
	user, _ := gitconfig.ReadUser() // a malformed line is no reason to refuse an audit
	path, ok := slices.Concat(user, c.config()).Lookup("core.excludesFile")
	if !ok {
		return gitconfig.XDGFile("ignore")
	}
	path = homedir.Expand(path)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

// with returns the patterns followed by those of an ignore file in dir.
func (patterns ignores) with(dir, text string) ignores {
	patterns = slices.Clip(patterns)
	// Git skips the mark of UTF-8 and decodes nothing, so a file in UTF-16 must ignore nothing here either.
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

// match reports whether a path is ignored.
func (patterns ignores) match(name string, isFolder bool) bool {
	for _, p := range slices.Backward(patterns) {
		matched, _ := doublestar.Match(p.glob, strings.TrimPrefix(name, p.dir))
		if matched && (isFolder || !p.onlyFolders) {
			return !p.negated
		}
	}
	return false
}
