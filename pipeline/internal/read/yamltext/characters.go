package yamltext

import (
	"bytes"
	"errors"
)

// ErrNUL is the reason why text with a NUL byte does not parse.
var ErrNUL = errors.New("YAML cannot hold NUL bytes; if the file is UTF-16 without a byte order mark, save it as UTF-8")

// HasNUL reports whether text has a NUL byte.
func HasNUL(text []byte) bool { return bytes.IndexByte(text, 0) >= 0 }

// WithoutNUL lets a search for keywords see past NUL bytes, to decide whether unreadable text is a gap.
// Its result is never parsed for objects.
func WithoutNUL(text []byte) []byte {
	if !HasNUL(text) {
		return text
	}
	return bytes.ReplaceAll(text, []byte{0}, nil)
}

// WithLineFeeds converts text whose lines all end in a lone carriage return, which kubectl and Helm accept.
func WithLineFeeds(text []byte) []byte {
	if bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}
