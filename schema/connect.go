package schema

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // registers the driver
)

// connector opens connections to one database, and gives up what they need when the sql.DB is closed.
type connector struct {
	uri     string
	release func() error
}

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.Driver().Open(c.uri) }

// Driver returns the registered driver, which knows the functions and collations that the program has added.
func (connector) Driver() driver.Driver {
	unused, _ := sql.Open("sqlite", "") // fails only for an unknown driver, and connects to nothing
	defer unused.Close()
	return unused.Driver()
}

// Close is called by sql.DB, after it has closed the connections.
func (c connector) Close() error {
	if c.release == nil {
		return nil
	}
	return c.release()
}

// connect takes a function to call on Close, or nil.
func connect(uri string, release func() error) *sql.DB { return sql.OpenDB(connector{uri, release}) }

// fileURI returns SQLite's name for a file. Options are appended to it with "&".
func fileURI(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	location := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: "_pragma=busy_timeout(10000)",
	}
	return location.String(), err
}
