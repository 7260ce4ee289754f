package fetch

import (
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

func TestHostKeyIsChecked(t *testing.T) {
	f := newFixture(t, gitserver.SSH)
	f.endpoint.Access.KnownHosts, f.endpoint.Retries = "", 2
	_ = f.fails("is not in ~/.ssh/known_hosts")
	host, _, _ := strings.Cut(read(t, f.server.KnownHosts), " ")
	_, otherKey, _ := strings.Cut(read(t, gitserver.SSH(t, f.root).KnownHosts), " ")
	write(t, filepath.Join(f.home, ".ssh", "known_hosts"), host+" "+otherKey)
	if _ = f.fails("is not the one in"); f.server.Connections() != 2 {
		t.Errorf("%d connections", f.server.Connections())
	}
}

func TestKeyWithPassphrase(t *testing.T) {
	f := newFixture(t, gitserver.SSH)
	key, err := ssh.ParseRawPrivateKey([]byte(read(t, f.server.KeyFile)))
	must(t, err)
	block, err := ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte("open sesame"))
	must(t, err)
	write(t, f.server.KeyFile, string(pem.EncodeToMemory(block)))
	_ = f.fails("has a passphrase")
	f.endpoint.Access.SSHPassphraseEnv = "TEST_PASSPHRASE"
	t.Setenv("TEST_PASSPHRASE", "wrong")
	_ = f.fails("password incorrect")
	t.Setenv("TEST_PASSPHRASE", "open sesame")
	f.check()
}

func TestSSHAgent(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the agent of Windows is a named pipe")
	}
	f := newFixture(t, gitserver.SSH)
	f.endpoint.Access.SSHKey = ""
	_ = f.fails("no ssh key")
	key, err := ssh.ParseRawPrivateKey([]byte(read(t, f.server.KeyFile)))
	must(t, err)
	keyring := agent.NewKeyring()
	must(t, keyring.Add(agent.AddedKey{PrivateKey: key}))
	dir, err := os.MkdirTemp("", "agent") //nolint:usetesting // a socket's path must be short
	must(t, err)
	defer os.RemoveAll(dir)
	listener, err := net.Listen("unix", filepath.Join(dir, "s"))
	must(t, err)
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_ = agent.ServeAgent(keyring, conn)
		}
	}()
	t.Setenv("SSH_AUTH_SOCK", listener.Addr().String())
	f.check()
}

func TestSSHConfig(t *testing.T) {
	f := newFixture(t, gitserver.SSH)
	u, err := parseURL(f.endpoint.URL)
	must(t, err)
	write(t, filepath.Join(f.home, ".ssh", "work key"), read(t, f.server.KeyFile))
	write(t, filepath.Join(f.home, ".ssh", "known_hosts"), read(t, f.server.KnownHosts))
	must(t, os.Rename(f.Dir, filepath.Join(f.root, "it's")))
	f.Dir, f.endpoint = filepath.Join(f.root, "it's"), Endpoint{URL: "git@localhost:it's"}
	host := fmt.Sprintf("Host localhost\n  HostName 127.0.0.1\n  Port %s\n  IdentityFile \"~/.ssh/work key\"\n", u.Port())
	for _, config := range []string{host, "Match host other\n  Port 1\n" + host} {
		write(t, filepath.Join(f.home, ".ssh", "config"), config)
		if port := sshOptions("localhost")("Port"); port != u.Port() {
			t.Fatalf("port %q from\n%s", port, config)
		}
		f.check()
	}
}
