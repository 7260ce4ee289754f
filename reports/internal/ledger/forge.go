package ledger

import (
	"net/url"
	"strconv"
	"strings"
)

// forge holds the URL patterns of a kind of git host.
type forge struct {
	file, commit, line string
}

// FileURL is the address of a line of a file of this release, or "".
func (r Release) FileURL(path string, line int) string {
	return FileURL(r.WebURL, r.Commit, path, line)
}

// FileURL returns the address of a file at a commit, and of a line unless that is zero.
// It is "" without a web address, a commit or a path. It needs no more escaping in a Markdown link.
func FileURL(webURL, commit, path string, line int) string {
	base, f := forgeOf(webURL)
	if base == "" || commit == "" || path == "" {
		return ""
	}
	// A forge cannot show what is inside a packaged chart.
	if archive, _, inside := strings.Cut(path, ".tgz/"); inside {
		path, line = archive+".tgz", 0
	}
	address := base + f.file + url.PathEscape(commit)
	for segment := range strings.SplitSeq(path, "/") {
		if segment == ".." {
			return ""
		}
		address += "/" + strings.ReplaceAll(url.PathEscape(segment), "&", "%26")
	}
	if line > 0 {
		address += f.line + strconv.Itoa(line)
	}
	return address
}

// CommitURL returns the address of a commit, or "".
func CommitURL(webURL, commit string) string {
	base, f := forgeOf(webURL)
	if base == "" || commit == "" {
		return ""
	}
	return base + f.commit + url.PathEscape(commit)
}

// forgeOf goes by the host's name. An unknown host gets GitHub's patterns, which GitLab and Gitea also accept.
func forgeOf(webURL string) (base string, f forge) {
	u, err := url.Parse(webURL)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return "", forge{}
	}
	base = (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(u.Path, "/")}).String()
	switch host := strings.ToLower(u.Hostname()); {
	case strings.Contains(host, "gitlab"):
		return base, forge{"/-/blob/", "/-/commit/", "#L"}
	case host == "bitbucket.org":
		return base, forge{"/src/", "/commits/", "#lines-"}
	}
	return base, forge{"/blob/", "/commit/", "#L"}
}
