package fetch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	sshagent "github.com/xanzy/ssh-agent"
	"golang.org/x/crypto/ssh"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/homedir"
)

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
	keys = append(keys, agentKeys(ctx)...)
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		addFile(homedir.File(".ssh/" + name))
	}
	if len(keys) == 0 {
		return nil, permanentf("no ssh key: set auth.ssh_key, or add one to ssh-agent")
	}
	return keys, nil
}

// agentKeys returns the keys of ssh-agent, if one runs. They can sign until ctx ends.
func agentKeys(ctx context.Context) []ssh.Signer {
	agent, conn, err := sshagent.New()
	if err != nil {
		return nil
	}
	if conn != nil { // Pageant has none
		context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
	keys, _ := agent.Signers()
	return keys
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
			return nil, fmt.Errorf("%s has a passphrase: put it in the variable that auth.ssh_passphrase_env names",
				file)
		}
		key, err = ssh.ParsePrivateKeyWithPassphrase(pem, []byte(passphrase))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return key, nil
}
