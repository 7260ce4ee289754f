package pack

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/klauspost/compress/zlib"
)

const (
	offsetDelta = 6
	hashDelta   = 7
	// maxChain is longer than any delta chain that git writes, and ends a cycle of deltas.
	maxChain = 10_000
	// zlibOverhead is more than compressing adds to a short entry.
	zlibOverhead = 32
	maxHeader    = 32
	// smallEntry is a size of which a whole chain fits into memory.
	smallEntry = 2 << 10
)

var errMalformed = errors.New("the pack is malformed")

// entry is a packed object or delta.
type entry struct {
	kind   byte
	offset int64  // of the header
	start  int64  // of the compressed data
	base   int64  // the offset of a delta's base; 0 for a whole object
	size   uint64 // when inflated
	data   []byte // nil until it is inflated
}

type inflater struct {
	source compressed
	input  *bufio.Reader
	output io.ReadCloser
	beyond [1]byte
}

var inflaters = sync.Pool{New: func() any { return &inflater{input: bufio.NewReaderSize(nil, 16<<10)} }}

// compressed reads an entry's data in steps. Its length is not known, and most are far shorter than a buffer.
type compressed struct {
	pack         io.ReaderAt
	offset, step int64
}

func (c *compressed) Read(buffer []byte) (int, error) {
	n, err := c.pack.ReadAt(buffer[:min(int64(len(buffer)), c.step)], c.offset)
	c.offset += int64(n)
	return n, err
}

// entryAt reads a header. A small entry, as most are, is inflated from the same read.
func (f *file) entryAt(offset int64, maxSize int64) (*entry, error) {
	z := inflaters.Get().(*inflater)
	defer inflaters.Put(z)
	z.source = compressed{f.data, offset, smallEntry + maxHeader + zlibOverhead}
	z.input.Reset(&z.source)
	head, err := z.input.Peek(maxHeader)
	if len(head) == 0 {
		return nil, err
	}
	e, err := f.parseHeader(head, offset)
	if err == nil && e.size <= smallEntry {
		_, _ = z.input.Discard(int(e.start - offset)) // it is in the buffer
		e.data, err = z.inflate(e.size, maxSize)
	}
	return &e, err
}

// parseHeader follows gitformat-pack(5).
func (f *file) parseHeader(buffer []byte, offset int64) (e entry, err error) {
	header := buffer[1:]
	e = entry{kind: buffer[0] >> 4 & 7, offset: offset, size: uint64(buffer[0] & 15)}
	if buffer[0]&0x80 != 0 {
		high, used := binary.Uvarint(header)
		if used <= 0 || high > math.MaxInt64>>4 {
			return e, errMalformed
		}
		e.size |= high << 4
		header = header[used:]
	}
	switch e.kind {
	case offsetDelta:
		distance := int64(-1)
		for more := true; more; header = header[1:] {
			if len(header) == 0 || distance > offset {
				return e, errMalformed
			}
			distance = (distance+1)<<7 | int64(header[0]&0x7f)
			more = header[0]&0x80 != 0
		}
		e.base = offset - distance
		if e.base <= 0 {
			return e, errMalformed
		}
	case hashDelta:
		if len(header) < hashSize {
			return e, errMalformed
		}
		e.base, err = f.index.find([hashSize]byte(header))
		if err != nil {
			return e, err
		}
		header = header[hashSize:]
	}
	e.start = offset + int64(len(buffer)-len(header))
	return e, nil
}

func (f *file) inflate(e entry, maxSize int64) ([]byte, error) {
	z := inflaters.Get().(*inflater)
	defer inflaters.Put(z)
	z.source = compressed{f.data, e.start, int64(e.size) + zlibOverhead}
	z.input.Reset(&z.source)
	return z.inflate(e.size, maxSize)
}

func (z *inflater) inflate(size uint64, maxSize int64) ([]byte, error) {
	if size > uint64(maxSize) {
		return nil, ErrTooLarge
	}
	var err error
	if resetter, ok := z.output.(zlib.Resetter); ok {
		err = resetter.Reset(z.input, nil)
	} else {
		z.output, err = zlib.NewReader(z.input)
	}
	if err != nil {
		return nil, err
	}
	content := make([]byte, size)
	if _, err := io.ReadFull(z.output, content); err != nil {
		return nil, err
	}
	// Reading to the end is what checks the checksum.
	if n, err := z.output.Read(z.beyond[:]); n > 0 || !errors.Is(err, io.EOF) {
		return nil, errors.Join(errMalformed, err)
	}
	return content, nil
}
