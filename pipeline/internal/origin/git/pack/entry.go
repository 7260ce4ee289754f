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
	// maxChain is past what git writes, and ends a loop of deltas.
	maxChain = 10_000
)

var errMalformed = errors.New("the pack is malformed")

// entry is the header of a packed object or delta.
type entry struct {
	kind byte
	// offset is where the entry starts, start where its compressed data does, and base where a delta's base does.
	offset, start, base int64
	size                uint64
}

type inflater struct {
	input  *bufio.Reader
	output io.ReadCloser
}

var inflaters = sync.Pool{New: func() any { return &inflater{input: bufio.NewReaderSize(nil, 8<<10)} }}

func (f *file) entryAt(offset int64) (entry, error) {
	var buffer [32]byte
	n, err := f.data.ReadAt(buffer[:], offset)
	if n == 0 {
		return entry{}, err
	}
	header := buffer[1:n]
	e := entry{kind: buffer[0] >> 4 & 7, offset: offset, size: uint64(buffer[0] & 15)}
	if buffer[0]&0x80 != 0 {
		high, used := binary.Uvarint(header)
		if used <= 0 || high > math.MaxInt64>>4 {
			return e, errMalformed
		}
		e.size, header = e.size|high<<4, header[used:]
	}
	switch e.kind {
	case offsetDelta:
		distance := int64(-1)
		for more := true; more; header = header[1:] {
			if len(header) == 0 || distance > offset {
				return e, errMalformed
			}
			distance, more = (distance+1)<<7|int64(header[0]&0x7f), header[0]&0x80 != 0
		}
		if e.base = offset - distance; e.base <= 0 {
			return e, errMalformed
		}
	case hashDelta:
		if len(header) < hashSize {
			return e, errMalformed
		}
		if e.base, err = f.index.find([hashSize]byte(header)); err != nil {
			return e, err
		}
		header = header[hashSize:]
	}
	e.start = offset + int64(n-len(header))
	return e, nil
}

func (f *file) inflate(e entry, maxSize int64) ([]byte, error) {
	if e.size > uint64(maxSize) {
		return nil, ErrTooLarge
	}
	z := inflaters.Get().(*inflater)
	z.input.Reset(io.NewSectionReader(f.data, e.start, math.MaxInt64-e.start))
	var err error
	if resetter, used := z.output.(zlib.Resetter); used {
		err = resetter.Reset(z.input, nil)
	} else {
		z.output, err = zlib.NewReader(z.input)
	}
	if err != nil {
		return nil, err
	}
	content := make([]byte, e.size)
	if _, err := io.ReadFull(z.output, content); err != nil {
		return nil, err
	}
	// Reading to the end is what checks the checksum.
	if n, err := z.output.Read(make([]byte, 1)); n > 0 || !errors.Is(err, io.EOF) {
		return nil, errors.Join(errMalformed, err)
	}
	inflaters.Put(z)
	return content, nil
}

// patch applies a delta: instructions that copy from the base or insert new bytes.
func patch(base, delta []byte, maxSize int64) ([]byte, error) {
	baseSize, used := binary.Uvarint(delta)
	if used <= 0 || baseSize != uint64(len(base)) {
		return nil, errMalformed
	}
	size, more := binary.Uvarint(delta[used:])
	if more <= 0 {
		return nil, errMalformed
	} else if size > uint64(maxSize) {
		return nil, ErrTooLarge
	}
	result := make([]byte, 0, size)
	for delta = delta[used+more:]; len(delta) > 0; {
		instruction, from := delta[0], delta[1:]
		start, length := uint64(0), uint64(instruction)
		if instruction&0x80 == 0 {
			delta = from[min(len(from), int(instruction)):]
		} else {
			start, length, delta = copyArguments(instruction, from)
			from = base
		}
		if length == 0 || start+length > uint64(len(from)) || uint64(len(result))+length > size {
			return nil, errMalformed
		}
		result = append(result, from[start:start+length]...)
	}
	if uint64(len(result)) != size {
		return nil, errMalformed
	}
	return result, nil
}

// copyArguments reads the bytes that an instruction's bits say are there: four of offset, then three of length.
func copyArguments(instruction byte, delta []byte) (start, length uint64, rest []byte) {
	var packed uint64
	for bit := range 7 {
		if instruction&(1<<bit) != 0 {
			if len(delta) == 0 {
				return 0, 0, nil
			}
			packed, delta = packed|uint64(delta[0])<<(8*bit), delta[1:]
		}
	}
	if start, length = packed&math.MaxUint32, packed>>32; length == 0 {
		length = 1 << 16
	}
	return start, length, delta
}
