// Package fetch brings git repositories and Helm repositories into a local cache.
//
// No secret appears in an error or a cached file, or is sent to a host that it was not meant for.
//
// # Why not go-git's client
//
// The package uses go-git's message formats and pack indexer, but makes its own connections. As of go-git v5.19:
//
//   - Fetch cannot be cancelled while it connects or indexes, and its ref updates are neither atomic nor safe with
//     packed tags.
//   - The ssh and git:// sessions dial for themselves, without a context. An ssh server that stays silent blocks the
//     handshake past any timeout. The ssh session refuses an HTTP proxy, and the git:// session ignores every proxy.
//   - Every session hides the server's multi_ack capability, which Azure DevOps requires, unless a global variable of
//     go-git is changed for the whole program.
//   - The HTTP session appends its path to a URL's query, which breaks signed URLs, and the error of its pack request
//     does not unwrap to the cause that decides on a retry. A RoundTripper that makes up for both is all of
//     httpSession, so nothing would be saved.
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
	TokenHost        string // a registry's token service on another server, which may be given the login too
}

// Endpoint is a remote repository and how to reach it.
type Endpoint struct {
	URL     string
	Access  Access
	Timeout time.Duration // per attempt; 0 means DefaultTimeout
	Retries int           // further attempts after a temporary failure
	// Allow, if set, bounds what an index may name, and where credentials may go.
	Allow AllowList
}
