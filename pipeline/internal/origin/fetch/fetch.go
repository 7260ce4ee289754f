// Package fetch brings git repositories and Helm repositories into a local cache.
//
// It uses go-git's wire formats and pack indexer, but not its Fetch: that cannot be cancelled while it connects or
// indexes, and its ref updates are neither atomic nor safe with packed tags.
//
// No secret appears in an error or a cached file, or is sent to a host that it was not meant for.
package fetch

import (
	"errors"
	"time"
)

// DefaultTimeout limits one attempt when Endpoint.Timeout is zero.
const DefaultTimeout = 15 * time.Minute

var (
	// ErrNoIndex means that a URL serves no Helm index.yaml.
	ErrNoIndex = errors.New("no Helm repository index")
	// ErrNoRepository means that an HTTP server answered, but not as a git repository does.
	ErrNoRepository = errors.New("no git repository")
	// ErrRefused means that the server wants credentials, or other ones.
	ErrRefused = errors.New("access refused")
)

// Access says how to reach a private repository. Every field is optional.
type Access struct {
	TokenEnv         string // the environment variable that holds the token or password
	Username         string
	SSHKey           string // a private key file
	SSHPassphraseEnv string // the environment variable that holds the key's passphrase
	KnownHosts       string // a known_hosts file, instead of the user's and the system's
	CAFile           string // PEM certificates, trusted beside the system's
	Proxy            string // an http, https or socks5 URL
}

// Endpoint is a remote repository and the way to it.
type Endpoint struct {
	URL     string
	Access  Access
	Timeout time.Duration // per attempt; 0 means DefaultTimeout
	Retries int           // further attempts after a failure that may pass
}
