//go:build !amd64

package search

import "bytes"

// skip returns an offset before which xs has no x where ys has y, or -1 if that holds for all.
func skip(xs, _ []byte, x, _ byte) int { return bytes.IndexByte(xs, x) }
