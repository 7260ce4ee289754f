package site

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

var (
	plainName    = regexp.MustCompile(`^[a-z0-9]+([._-]+[a-z0-9]+)*$`)
	reservedName = regexp.MustCompile(`^(index$|(con|prn|aux|nul|com\d|lpt\d)(\.|$))|\.\.`)
	notPlain     = regexp.MustCompile(`[^a-z0-9]+`)
)

const longestName = 64

// componentFile and releaseFile are relative to the site's root.
func componentFile(component string) string { return componentFolder(component) + "index.html" }

func releaseFile(component, tag string) string { return componentFolder(component) + releaseHref(tag) }

func componentFolder(component string) string { return "components/" + safeName(component) + "/" }

// releaseHref is relative to the other pages of the component.
func releaseHref(tag string) string { return safeName(tag) + ".html" }

// installHref has an @, which no safeName has.
func installHref(install string) string { return "install@" + safeName(install) + ".html" }

// upgradeHref does not name the latest release, so that a new one leaves the pages of the others as they are.
func upgradeHref(from string) string { return "upgrade@" + safeName(from) + ".html" }

func roleAnchor(roleID string) string { return anchor("role", roleID) }

// anchor returns an id that depends only on what identifies a thing, so that a link to it outlasts a rebuild.
func anchor(kind string, identity ...string) string {
	return kind + "-" + hashOf(5, identity...)
}

// hashOf returns the first bytes of a hash, in hexadecimal.
func hashOf(size int, parts ...string) string {
	return fmt.Sprintf("%.*x", size, sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// safeName returns a file name that needs no escaping in a URL, and that differs for different names on every file
// system. It depends on nothing but the name, so a link to a page keeps working.
func safeName(name string) string {
	if len(name) <= longestName && plainName.MatchString(name) && !reservedName.MatchString(name) {
		return name
	}
	hint := strings.Trim(notPlain.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if hint == "" {
		hint = "x"
	}
	return fmt.Sprintf("%.*s~%s", longestName, hint, hashOf(8, name))
}
