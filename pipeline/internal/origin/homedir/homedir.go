// Package homedir finds files in the user's home directory.
package homedir

import (
	"os"
	"path/filepath"
	"strings"
)

// File returns the path of a file in the home directory. Without a home it returns "", which opens nothing:
// a relative path would let the repository in the working directory supply the user's settings.
func File(name string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, name)
}

// Expand replaces a leading "~/" in a path that the user wrote. Without a home, the path stays as it is.
func Expand(path string) string {
	if name, ok := strings.CutPrefix(path, "~/"); ok && File(name) != "" {
		return File(name)
	}
	return path
}
