package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime/debug"

	"golang.org/x/exp/mmap"
)

const (
	hashSize    = 20
	indexMagic  = "\xfftOc\x00\x00\x00\x02"
	hashesStart = int64(len(indexMagic) + 256*4)
)

var (
	errVersion1 = errors.New("a pack has a version 1 index")
	errCutShort = errors.New("a pack's index was cut short while it was read")
)

// index is a pack's version 2 index. It is mapped, as git does, so only the pages in use are read.
type index struct {
	file   *mmap.ReaderAt
	fanout [256]uint32
}

func openIndex(path string) (*index, error) {
	file, err := mmap.Open(path)
	if err != nil {
		return nil, err
	}
	header := make([]byte, hashesStart)
	if _, err := file.ReadAt(header, 0); err != nil || !bytes.HasPrefix(header, []byte(indexMagic)) {
		defer file.Close()
		if isVersion1(file, header) {
			return nil, errVersion1
		}
		return nil, errMalformed
	}
	x := &index{file: file}
	for i := range x.fanout {
		x.fanout[i] = binary.BigEndian.Uint32(header[len(indexMagic)+4*i:])
	}
	return x, nil
}

// isVersion1 goes by the size, since that version has no magic number: a fan-out table, an offset and a hash for each
// object, and two checksums.
func isVersion1(file *mmap.ReaderAt, header []byte) bool {
	objects := int64(binary.BigEndian.Uint32(header[255*4:]))
	return int64(file.Len()) == 256*4+objects*(4+hashSize)+2*hashSize
}

// find returns an object's offset in the pack.
func (x *index) find(hash [hashSize]byte) (_ int64, err error) {
	// A mapped file that is cut short, as by a copy over it, faults.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errCutShort
		}
	}()
	low, high := int64(0), int64(x.fanout[hash[0]])
	if hash[0] > 0 {
		low = int64(x.fanout[hash[0]-1])
	}
	// Hashes are spread evenly, so the first probes go by where this one should lie.
	const guesses, spread = 4, 1 << 32
	size, wanted := high-low, int64(binary.BigEndian.Uint32(hash[1:]))
	guess := low + size*wanted/spread
	for probe := 0; low < high; probe++ {
		var other [hashSize]byte
		middle := (low + high) / 2
		if probe < guesses {
			middle = min(max(guess, low), high-1)
		}
		if _, err := x.file.ReadAt(other[:], hashesStart+middle*hashSize); err != nil {
			return 0, err
		}
		guess = middle + size*(wanted-int64(binary.BigEndian.Uint32(other[1:])))/spread
		switch bytes.Compare(hash[:], other[:]) {
		case 0:
			return x.offset(middle)
		case -1:
			high = middle
		default:
			low = middle + 1
		}
	}
	return 0, ErrNotFound
}

// offset reads the offset of the object at a position. After the hashes come a CRC for each object, then a 4-byte
// offset for each, and then the 8-byte offsets that the large ones point to.
func (x *index) offset(position int64) (int64, error) {
	const isLarge = 1 << 31
	total := int64(x.fanout[255])
	offsetsStart := hashesStart + total*(hashSize+4)
	var number [8]byte
	if _, err := x.file.ReadAt(number[:4], offsetsStart+4*position); err != nil {
		return 0, err
	}
	offset := int64(binary.BigEndian.Uint32(number[:]))
	if offset < isLarge {
		return offset, nil
	}
	_, err := x.file.ReadAt(number[:], offsetsStart+4*total+8*(offset-isLarge))
	return int64(binary.BigEndian.Uint64(number[:])), err
}
