package fetch

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/url"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
)

// streamSession speaks over one connection, by ssh or the git protocol.
type streamSession struct {
	stdin     io.WriteCloser
	stdout    io.Reader
	stderr    io.Reader // nil in the git protocol
	requested bool
}

// openDaemon starts git-upload-pack on a git:// server. The connection ends with ctx.
func openDaemon(ctx context.Context, u *url.URL, access Access, secrets *redactor) (session, error) {
	dialer, err := newDialer(access, secrets)
	if err != nil {
		return nil, err
	}
	conn, err := dialer.dial(ctx, u)
	if err != nil {
		return nil, err
	}
	command := packp.GitProtoRequest{RequestCommand: uploadPack, Pathname: u.Path, Host: u.Host}
	if err := command.Encode(conn); err != nil {
		return nil, err
	}
	return &streamSession{stdin: conn, stdout: conn}, nil
}

func (s *streamSession) advertisement(context.Context) (io.Reader, error) {
	buffered := bufio.NewReader(s.stdout)
	s.stdout = buffered
	if _, err := buffered.Peek(1); err != nil {
		return nil, s.explainHangUp(err)
	}
	return buffered, nil
}

// explainHangUp prefers what the server wrote to standard error, such as that the repository does not exist.
func (s *streamSession) explainHangUp(err error) error {
	if s.stderr != nil {
		text, _ := io.ReadAll(io.LimitReader(s.stderr, maxMessageSize))
		if len(text) > 0 {
			return permanentf("the server says: %s", text)
		}
	}
	return fmt.Errorf("the server hung up: %w", err)
}

func (s *streamSession) request(_ context.Context, body []byte) (io.Reader, error) {
	s.requested = true
	_, err := s.stdin.Write(body)
	return s.stdout, err
}

func (s *streamSession) close() {
	if !s.requested {
		_, _ = s.stdin.Write(pktline.FlushPkt) // or the server logs a broken connection
	}
	_ = s.stdin.Close()
}
