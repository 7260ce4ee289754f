package fetch

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/kevinburke/ssh_config"
	"golang.org/x/crypto/ssh"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/homedir"
)

var matchLine = regexp.MustCompile(`(?im)^[ \t]*match[ \t=].*$`)

// openSSH starts git-upload-pack on the server. The connection ends with ctx.
func openSSH(ctx context.Context, u *url.URL, access Access, secrets *redactor) (session, error) {
	option := sshOptions(u.Hostname())
	host := strings.ReplaceAll(cmp.Or(option("HostName"), "%h"), "%h", u.Hostname())
	port := cmp.Or(u.Port(), option("Port"), defaultPorts["ssh"])
	target := &url.URL{Scheme: "ssh", Host: net.JoinHostPort(host, port)}
	user := cmp.Or(u.User.Username(), access.Username, option("User"), "git")
	config := &ssh.ClientConfig{User: user}
	if err := verifyHostKeys(config, access.KnownHosts, hostPort(target)); err != nil {
		return nil, err
	}
	keys, err := sshKeys(ctx, access, option("IdentityFile"))
	if err != nil {
		return nil, err
	}
	config.Auth = []ssh.AuthMethod{ssh.PublicKeys(keys...)}
	dialer, err := newDialer(access, secrets)
	if err != nil {
		return nil, err
	}
	conn, err := dialer.dial(ctx, target)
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

func startUploadPack(client *ssh.Client, path string) (session, error) {
	if strings.HasPrefix(path, "-") {
		return nil, permanentf("the path %q would be taken for an option", path)
	}
	command, err := client.NewSession()
	if err != nil {
		return nil, err
	}
	stdin, stdinErr := command.StdinPipe()
	stdout, stdoutErr := command.StdoutPipe()
	stderr, stderrErr := command.StderrPipe()
	if err := errors.Join(stdinErr, stdoutErr, stderrErr); err != nil {
		return nil, err
	}
	quotedPath := "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	if err := command.Start(uploadPack + " " + quotedPath); err != nil {
		return nil, err
	}
	return &streamSession{stdin: stdin, stdout: stdout, stderr: stderr}, nil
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
