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
func componentFile(component string) string {
	return "components/" + safeName(component) + "/index.html"
}

func releaseFile(component, tag string) string {
	return "components/" + safeName(component) + "/" + releaseHref(tag)
}

// releaseHref is relative to the other pages of the component.
func releaseHref(tag string) string { return safeName(tag) + ".html" }

func roleAnchor(roleID string) string { return fmt.Sprintf("role-%.5x", sha256.Sum256([]byte(roleID))) }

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
	return fmt.Sprintf("%.*s~%.8x", longestName, hint, sha256.Sum256([]byte(name)))
}
