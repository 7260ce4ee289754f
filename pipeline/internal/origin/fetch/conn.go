package fetch

import (
	"bufio"
	"context"
	"net"
	"time"
)

// idleTimeout ends a stalled connection long before a timeout that has to allow for a large clone.
// A busy git server sends keep-alives every few seconds.
const idleTimeout = 2 * time.Minute

// bufferedConn keeps the bytes that were read ahead with a proxy's response.
type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// contextDialer makes connections that last no longer than its context.
type contextDialer struct{ ctx context.Context }

func (d contextDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := dialWithIdleTimeout(d.ctx, network, address)
	if err == nil {
		context.AfterFunc(d.ctx, func() { _ = conn.Close() })
	}
	return conn, err
}

func dialWithIdleTimeout(ctx context.Context, network, address string) (net.Conn, error) {
	tcp := net.Dialer{Timeout: idleTimeout}
	conn, err := tcp.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return idleTimeoutConn{conn}, nil
}

// idleTimeoutConn fails after idleTimeout without traffic.
type idleTimeoutConn struct{ net.Conn }

func (c idleTimeoutConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(idleTimeout))
	return c.Conn.Read(p)
}

func (c idleTimeoutConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(idleTimeout))
	return c.Conn.Write(p)
}
