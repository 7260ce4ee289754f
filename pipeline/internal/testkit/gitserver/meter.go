package gitserver

import (
	"bytes"
	"io"
)

// meter counts what git answers, and cuts a pack short in the mode Cutting.
type meter struct {
	out    io.Writer
	server *Server
	cut    func()
	tail   []byte // the signature may span two writes
	inPack bool
}

func (m *meter) Write(p []byte) (int, error) {
	m.server.withLock(func() { m.server.sent += len(p) })
	if !m.inPack {
		seen := append(bytes.Clone(m.tail), p...)
		m.tail = seen[max(0, len(seen)-4):]
		if at := bytes.Index(seen, []byte("\x01PACK")); at >= 0 {
			m.inPack = true
			m.server.withLock(func() { m.server.packs++ })
			if m.server.inMode(Cutting) {
				_, _ = m.out.Write(p[:len(p)-(len(seen)-at)/2])
				m.cut()
				return 0, io.ErrClosedPipe
			}
		}
	}
	return m.out.Write(p)
}
