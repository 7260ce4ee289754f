package gitconfig

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/homedir"
)

const maxIncludeDepth = 10

var includePath = parseKey("include.path")

// ReadUser reads the system's config, the user's config, the files that they name in include.path, and the
// GIT_CONFIG_COUNT variables. With an error it also returns the settings that it could read.
func ReadUser() (Config, error) {
	var config Config
	var firstErr error
	for _, file := range userFiles() {
		settings, err := readWithIncludes(file, 0)
		config = append(config, settings...)
		firstErr = cmp.Or(firstErr, err)
	}
	return append(config, fromEnvironment()...), firstErr
}

// ReadRepository reads the config in a repository's common directory, without its malformed lines.
// A repository is untrusted, so the files that it includes are not opened.
func ReadRepository(commonDir string) Config {
	config, _ := readFile(filepath.Join(commonDir, "config"))
	return config
}

// XDGFile returns the path of one of git's files under XDG_CONFIG_HOME, or "" if the user has no such directory.
func XDGFile(name string) string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", name)
	}
	return homedir.File(".config/git/" + name)
}

func userFiles() []string {
	var files []string
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		files = append(files, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		return append(files, global)
	}
	return append(files, XDGFile("config"), homedir.File(".gitconfig"))
}

func isTrue(value string) bool {
	if number, err := strconv.Atoi(value); err == nil {
		return number != 0
	}
	return slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(value))
}

func fromEnvironment() Config {
	var config Config
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		n := strconv.Itoa(i)
		config = append(config, setting{parseKey(os.Getenv("GIT_CONFIG_KEY_" + n)), os.Getenv("GIT_CONFIG_VALUE_" + n)})
	}
	return config
}

func readWithIncludes(file string, depth int) (Config, error) {
	if depth > maxIncludeDepth {
		return nil, fmt.Errorf("git config %s includes itself", file)
	}
	settings, err := readFile(file)
	var config Config
	for _, s := range settings {
		if s.key != includePath {
			config = append(config, s)
			continue
		}
		if err != nil {
			continue // or a file that includes itself many times would be read exponentially often
		}
		path := homedir.Expand(s.value)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(file), path)
		}
		var included Config
		included, err = readWithIncludes(path, depth+1)
		config = append(config, included...)
	}
	return config, err
}

// readFile takes a file that cannot be opened for an empty one: most of git's are optional.
func readFile(file string) (Config, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, nil
	}
	config, err := parse(string(data))
	if err != nil {
		return config, fmt.Errorf("git config %s: %w", file, err)
	}
	return config, nil
}
