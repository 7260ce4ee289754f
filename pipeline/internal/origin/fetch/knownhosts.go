package fetch

import (
	"cmp"
	"net"
	"os"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/homedir"
)

// verifyHostKeys makes config accept only a key that known_hosts lists for address.
// configured is the file from Access.KnownHosts.
func verifyHostKeys(config *ssh.ClientConfig, configured, address string) error {
	db, err := knownhosts.NewDB(knownHostsFiles(configured)...)
	if err != nil {
		return permanentf("known_hosts: %w", err)
	}
	verify := db.HostKeyCallback()
	file := cmp.Or(configured, "~/.ssh/known_hosts")
	config.HostKeyAlgorithms = db.HostKeyAlgorithms(address)
	config.HostKeyCallback = func(host string, remote net.Addr, key ssh.PublicKey) error {
		err := verify(host, remote, key)
		if err == nil {
			return nil
		}
		fingerprint := ssh.FingerprintSHA256(key)
		if knownhosts.IsHostUnknown(err) {
			return permanentf("%s is not in %s: check its key %s, then add it with ssh-keyscan",
				host, file, fingerprint)
		}
		return permanentf("the host key of %s (%s) is not the one in %s: %w", host, fingerprint, file, err)
	}
	return nil
}

// knownHostsFiles returns the configured file, which must exist, or else those of ssh's default files that do.
func knownHostsFiles(configured string) []string {
	if configured != "" {
		return []string{homedir.Expand(configured)}
	}
	var files []string
	for _, file := range []string{homedir.File(".ssh/known_hosts"), "/etc/ssh/ssh_known_hosts"} {
		if _, err := os.Stat(file); err == nil {
			files = append(files, file)
		}
	}
	return files
}
