package fetch

import "testing"

func TestURLs(t *testing.T) {
	for _, c := range []struct {
		url           string
		isURL         bool
		redacted, web string // "=" is the URL itself
	}{
		{"https://example.com/a/b.git/", true, "=", "https://example.com/a/b"},
		{"https://example.com:8443/@a/b", true, "=", "https://example.com:8443/@a/b"},
		{"HTTPS://token@example.com/a?sig=1#x", true, "HTTPS://example.com/a", "https://example.com/a"},
		{"https://me:p@ss@example.com/a", true, "https://example.com/a", "https://example.com/a"},
		{"https://me:p/s#s@example.com/a", true, "https://example.com/a", ""},
		{"http://example.com:3000/a", true, "=", ""},
		{"ssh://git:pass@example.com:2222/a/b.git", true, "ssh://git@example.com:2222/a/b.git", "https://example.com/a/b"},
		{"git@example.com:a/b.git", true, "=", "https://example.com/a/b"},
		{"git:pass@example.com:a", true, "git@example.com:a", "https://example.com/a"},
		{"work:a/b", true, "=", ""},
		{"git@[::1]:a", true, "=", ""},
		{"git://example.com/a", true, "=", "https://example.com/a"},
		{"https://example.com", true, "=", ""},
		{"file:///srv/a", false, "=", ""},
		{"/srv/a:b", false, "=", ""},
		{"./me@host:a", false, "=", ""},
		{`C:\src\a`, false, "=", ""},
		{"C:/src/a", false, "=", ""},
		{"", false, "=", ""},
	} {
		if c.redacted == "=" {
			c.redacted = c.url
		}
		if IsURL(c.url) != c.isURL || Redact(c.url) != c.redacted || WebURL(c.url) != c.web {
			t.Errorf("%q: IsURL %t, Redact %q, WebURL %q", c.url, IsURL(c.url), Redact(c.url), WebURL(c.url))
		}
	}
}

func TestSameServer(t *testing.T) {
	for _, c := range []struct {
		from, to string
		want     bool
	}{
		{"https://example.com/a", "https://EXAMPLE.com:443/b", true},
		{"http://example.com", "https://example.com", true},
		{"https://example.com", "http://example.com", false},
		{"https://example.com", "https://cdn.example.com", false},
		{"https://example.com", "https://example.com:8443", false},
	} {
		from, _ := parseURL(c.from)
		to, _ := parseURL(c.to)
		if sameServer(from, to) != c.want {
			t.Errorf("%s to %s: want %t", c.from, c.to, c.want)
		}
	}
}
