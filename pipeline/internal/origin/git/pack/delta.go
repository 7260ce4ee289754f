package pack

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// patch applies a delta: instructions that copy from the content or insert new bytes.
func patch(content *rope, delta []byte, maxSize int64) error {
	baseSize, used := binary.Uvarint(delta)
	if used <= 0 || baseSize != uint64(content.size) {
		return errMalformed
	}
	rest := delta[used:]
	size, used := binary.Uvarint(rest)
	if used <= 0 {
		return errMalformed
	}
	rest = rest[used:]
	if size > uint64(maxSize) {
		return ErrTooLarge
	}
	content.begin(delta, int(size))
	for len(rest) > 0 {
		instruction := rest[0]
		rest = rest[1:]
		inserts := instruction&0x80 == 0
		start, length, available := uint64(0), uint64(instruction), uint64(len(rest))
		if !inserts {
			start, length, rest = copyArguments(instruction, rest)
			available = baseSize
		}
		if length == 0 || start+length > available || uint64(content.made)+length > size {
			return errMalformed
		}
		if inserts {
			content.insert(len(delta)-len(rest), int(length))
			rest = rest[length:]
		} else {
			content.keep(int(start), int(length))
		}
	}
	if uint64(content.made) != size {
		return errMalformed
	}
	content.end(int(maxSize))
	return nil
}

// copyArguments reads the bytes that an instruction's bits say are there: four of offset, then three of length.
func copyArguments(instruction byte, delta []byte) (start, length uint64, rest []byte) {
	var packed uint64
	for present := instruction & 0x7f; present != 0; present &= present - 1 {
		if len(delta) == 0 {
			return 0, 0, nil
		}
		packed |= uint64(delta[0]) << (8 * bits.TrailingZeros8(present))
		delta = delta[1:]
	}
	start = packed & math.MaxUint32
	length = packed >> 32
	if length == 0 {
		length = 1 << 16
	}
	return start, length, delta
}
