package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/kevinburke/ssh_config"
	"github.com/skeema/knownhosts"
	sshagent "github.com/xanzy/ssh-agent"
	"golang.org/x/crypto/ssh"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/homedir"
)

var matchLine = regexp.MustCompile(`(?im)^[ \t]*match[ \t=].*$`)

// openSSH starts git-upload-pack on the server. The connection ends with ctx.
func openSSH(ctx context.Context, u *url.URL, access Access, hidden *secrets) (service, error) {
	option := sshOptions(u.Hostname())
	target := &url.URL{Scheme: "ssh", Host: net.JoinHostPort(
		strings.ReplaceAll(cmp.Or(option("HostName"), "%h"), "%h", u.Hostname()), cmp.Or(u.Port(), option("Port"), "22"))}
	user := cmp.Or(u.User.Username(), access.Username, option("User"), "git")
	config := &ssh.ClientConfig{User: user}
	if err := checkHostKeys(config, access.KnownHosts, hostPort(target)); err != nil {
		return nil, err
	}
	keys, err := sshKeys(ctx, access, option("IdentityFile"))
	if err != nil {
		return nil, err
	}
	config.Auth = []ssh.AuthMethod{ssh.PublicKeys(keys...)}
	route, err := newRoute(access, hidden)
	if err != nil {
		return nil, err
	}
	conn, err := route.dial(ctx, target)
	if err != nil {
		return nil, err
	}
	client, channels, requests, err := ssh.NewClientConn(conn, hostPort(target), config)
	if err != nil {
		if strings.Contains(err.Error(), "unable to authenticate") { // the library has no type for this
			return nil, permanentf("%w: the server accepted no ssh key for user %s", ErrRefused, user)
		}
		return nil, err
	}
	return startUploadPack(ssh.NewClient(client, channels, requests), u.Path)
}

func startUploadPack(client *ssh.Client, path string) (service, error) {
	session, err := client.NewSession()
	if err != nil {
		return nil, err
	}
	in, inErr := session.StdinPipe()
	out, outErr := session.StdoutPipe()
	stderr, stderrErr := session.StderrPipe()
	if err := errors.Join(inErr, outErr, stderrErr); err != nil {
		return nil, err
	}
	if strings.HasPrefix(path, "-") {
		return nil, permanentf("the path %q would be taken for an option", path)
	}
	if err := session.Start("git-upload-pack '" + strings.ReplaceAll(path, "'", `'\''`) + "'"); err != nil {
		return nil, err
	}
	complaint := func() string {
		text, _ := io.ReadAll(io.LimitReader(stderr, longestMessage))
		return string(text)
	}
	return &streamService{in: in, out: out, complaint: complaint}, nil
}

// sshOptions looks up a host's settings in ~/.ssh/config. A file that the library cannot read has none.
func sshOptions(host string) func(key string) string {
	data, _ := os.ReadFile(homedir.File(".ssh/config"))
	// The library refuses a whole file for one Match block, so each becomes a block that applies to no host.
	config, err := ssh_config.DecodeBytes(matchLine.ReplaceAll(data, []byte("Host !*")))
	return func(key string) (value string) {
		if err == nil {
			value, _ = config.Get(host, key)
		}
		return strings.Trim(value, `"`)
	}
}

func checkHostKeys(config *ssh.ClientConfig, configured, address string) error {
	files := []string{homedir.Expand(configured)}
	if configured == "" {
		files = nil
		for _, file := range []string{homedir.File(".ssh/known_hosts"), "/etc/ssh/ssh_known_hosts"} {
			if _, err := os.Stat(file); err == nil {
				files = append(files, file)
			}
		}
	}
	db, err := knownhosts.NewDB(files...)
	if err != nil {
		return permanentf("known_hosts: %w", err)
	}
	where := cmp.Or(configured, "~/.ssh/known_hosts")
	config.HostKeyAlgorithms = db.HostKeyAlgorithms(address)
	config.HostKeyCallback = func(host string, remote net.Addr, key ssh.PublicKey) error {
		switch err := db.HostKeyCallback()(host, remote, key); {
		case err == nil:
			return nil
		case knownhosts.IsHostUnknown(err):
			return permanentf("%s is not in %s: check its key %s, then add it with ssh-keyscan", host, where, ssh.FingerprintSHA256(key))
		default:
			return permanentf("the host key of %s (%s) is not the one in %s: %w", host, ssh.FingerprintSHA256(key), where, err)
		}
	}
	return nil
}

// sshKeys returns the configured key, or else those that ssh itself would offer.
func sshKeys(ctx context.Context, access Access, identityFile string) ([]ssh.Signer, error) {
	if access.SSHKey != "" {
		key, err := readKey(access.SSHKey, access.SSHPassphraseEnv)
		if err != nil {
			return nil, permanentf("auth.ssh_key: %w", err)
		}
		return []ssh.Signer{key}, nil
	}
	var keys []ssh.Signer
	addFile := func(file string) {
		if key, err := readKey(file, access.SSHPassphraseEnv); err == nil {
			keys = append(keys, key)
		}
	}
	addFile(identityFile)
	if agent, conn, err := sshagent.New(); err == nil {
		if conn != nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		held, _ := agent.Signers()
		keys = append(keys, held...)
	}
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		addFile(homedir.File(".ssh/" + name))
	}
	if len(keys) == 0 {
		return nil, permanentf("no ssh key: set auth.ssh_key, or add one to ssh-agent")
	}
	return keys, nil
}

func readKey(file, passphraseEnv string) (ssh.Signer, error) {
	if strings.Contains(file, "PRIVATE KEY") {
		return nil, errors.New("give the path of a key file, not the key itself")
	}
	pem, err := os.ReadFile(homedir.Expand(file))
	if err != nil {
		return nil, err
	}
	key, err := ssh.ParsePrivateKey(pem)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		passphrase := os.Getenv(passphraseEnv)
		if passphrase == "" {
			return nil, fmt.Errorf("%s has a passphrase: put it in the variable that auth.ssh_passphrase_env names", file)
		}
		key, err = ssh.ParsePrivateKeyWithPassphrase(pem, []byte(passphrase))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return key, nil
}
