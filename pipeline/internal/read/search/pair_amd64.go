package search

import (
	"bytes"

	"golang.org/x/sys/cpu"
)

const blockSize = 32

// skip returns an offset before which xs has no x where ys has y, or -1 if that holds for all. ys is as long as xs.
func skip(xs, ys []byte, x, y byte) int {
	if len(xs) < blockSize || !cpu.X86.HasAVX2 {
		return bytes.IndexByte(xs, x)
	}
	return indexPair(&xs[0], &ys[0], len(xs), x, y)
}

// indexPair returns the first offset at which xs has x and ys has y, or -1. length is at least blockSize.
//
//go:noescape
func indexPair(xs, ys *byte, length int, x, y byte) int
