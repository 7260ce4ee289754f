package pack

import (
	"encoding/binary"
	"math"
)

// patch applies a delta: instructions that copy from the base or insert new bytes.
func patch(base, delta []byte, maxSize int64) ([]byte, error) {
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
	result := make([]byte, 0, size)
	for len(delta) > 0 {
		instruction, from := delta[0], delta[1:]
		start, length := uint64(0), uint64(instruction)
		if instruction&0x80 == 0 { // insert that many bytes of the delta itself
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
			packed |= uint64(delta[0]) << (8 * bit)
			delta = delta[1:]
		}
	}
	start = packed & math.MaxUint32
	length = packed >> 32
	if length == 0 {
		length = 1 << 16
	}
	return start, length, delta
}
