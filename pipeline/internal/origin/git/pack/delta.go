package pack

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// patch overwrites buffer with what a delta makes of base: its instructions copy from there or insert new bytes.
func patch(buffer, base, delta []byte, maxSize int64) ([]byte, error) {
	baseSize, used := binary.Uvarint(delta)
	if used <= 0 || baseSize != uint64(len(base)) {
		return nil, errMalformed
	}
	delta = delta[used:]
	size, used := binary.Uvarint(delta)
	if used <= 0 {
		return nil, errMalformed
	}
	delta = delta[used:]
	if size > uint64(maxSize) {
		return nil, ErrTooLarge
	}
	buffer = slices.Grow(buffer[:0], int(size))
	for len(delta) > 0 {
		instruction := delta[0]
		from, start, length := delta, uint64(1), uint64(instruction)
		if instruction&0x80 != 0 {
			from = base
			start, length, delta = copyArguments(instruction, delta[1:])
		} else {
			delta = delta[min(len(delta), 1+int(length)):]
		}
		if length == 0 || start+length > uint64(len(from)) || uint64(len(buffer))+length > size {
			return nil, errMalformed
		}
		buffer = append(buffer, from[start:start+length]...)
	}
	if uint64(len(buffer)) != size {
		return nil, errMalformed
	}
	return buffer, nil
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
