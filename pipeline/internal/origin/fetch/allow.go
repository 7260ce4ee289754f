package fetch

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
)

// AllowList is the URLs under which references may be downloaded.
type AllowList []string

// CheckEntry says why a text cannot be an entry of an AllowList.
func CheckEntry(entry string) error {
	u, err := parseAddress(entry)
	switch {
	case err != nil:
		return err
	case strings.Contains(entry, "*"):
		return errors.New("an entry has no wildcards; it allows all that lies below it")
	case Redact(entry) != entry:
		return errors.New("an entry has no credentials, query or fragment")
	case hasDotSegment(u):
		return errors.New("an entry has no . or .. in its path")
	}
	return nil
}

// Check returns nil for an address that lies under an entry: by scheme, host, port and whole path segments.
// Its error names the entry to add.
func (a AllowList) Check(address string) error {
	u, err := parseAddress(address)
	if err != nil {
		return fmt.Errorf("%s cannot be downloaded: %w", Redact(address), err)
	}
	if hasDotSegment(u) {
		return fmt.Errorf("%s is not downloaded, because of the dots or backslashes in its path", Redact(address))
	}
	if !slices.ContainsFunc(a, func(entry string) bool { return liesUnder(u, entry) }) {
		return fmt.Errorf("to download it, add %s to fetch.allow in the config", entryToAllow(address, u))
	}
	return nil
}

// SamePlace reports whether two addresses name one repository, by whichever protocol.
func SamePlace(a, b string) bool { return placeOf(a) != "" && placeOf(a) == placeOf(b) }

func placeOf(address string) string {
	u, err := parseAddress(address)
	if err != nil {
		return ""
	}
	host := hostPort(u)
	if u.Port() == "" || u.Port() == defaultPorts[u.Scheme] || u.Scheme == "ssh" {
		host = u.Hostname()
	}
	name := strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git")
	return strings.ToLower(host + strings.TrimSuffix(path.Clean("/"+name), "/index.yaml"))
}

// entryToAllow cuts a file's name off, so that the entry serves its later versions too.
func entryToAllow(address string, u *url.URL) string {
	entry := Redact(address)
	if isHTTP(u) && slices.Contains([]string{".tgz", ".yaml", ".yml", ".json"}, path.Ext(u.Path)) {
		return entry[:strings.LastIndex(entry, "/")+1]
	}
	return entry
}

func liesUnder(u *url.URL, entry string) bool {
	base, err := parseAddress(entry)
	if err != nil || base.Scheme != u.Scheme || hostPort(base) != hostPort(u) {
		return false
	}
	withSlashes := func(u *url.URL) string {
		return strings.TrimSuffix("/"+strings.Trim(u.EscapedPath(), "/"), "/") + "/"
	}
	return strings.HasPrefix(withSlashes(u), withSlashes(base))
}

// hasDotSegment finds what a server may take for a way up, however it is escaped.
func hasDotSegment(u *url.URL) bool {
	return strings.ContainsAny(u.Path, `\%`) || slices.ContainsFunc(strings.Split(u.Path, "/"), func(part string) bool {
		return part == "." || strings.HasPrefix(part, "..")
	})
}

func parseAddress(address string) (*url.URL, error) {
	if !IsURL(address) {
		return nil, errors.New("it is not an https, http, oci, ssh or git URL")
	}
	return parseURL(address)
}

// within checks an address against the endpoint's list, if it has one.
func (e Endpoint) within(u *url.URL) error {
	if e.Allow == nil {
		return nil
	}
	return e.Allow.Check(u.String())
}
