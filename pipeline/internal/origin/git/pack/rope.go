package pack

import (
	"slices"
	"sort"
	"sync"
)

// maxPieces keeps a delta of tiny pieces from taking far more memory than its result.
const maxPieces = 1 << 17

// rope is content as pieces of other texts. With it a chain of deltas copies its result once, and not once a delta.
// Pieces hold no pointers, which would cost more to copy than the text does.
type rope struct {
	texts [][]byte
	// pieces are the content. next, after flushed, is what the delta under way has made of it so far.
	pieces, next []piece
	flushed      []byte
	// isLast says that no delta follows, so that pieces are of no use and flushed gets everything.
	isLast bool
	// size is that of the content, made that of flushed and next, and held that of texts.
	size, made, held int
	// last is the index of the piece that keep took from last.
	last int
}

// piece is a range of one of a rope's texts, which starts at from there and ends at end in the content.
type piece struct{ text, from, length, end uint32 }

var ropes = sync.Pool{New: func() any { return new(rope) }}

// reset makes text the whole content.
func (r *rope) reset(text []byte) {
	clear(r.texts)
	*r = rope{texts: append(r.texts[:0], text), next: r.next[:0], size: len(text), held: len(text),
		pieces: append(r.pieces[:0], piece{length: uint32(len(text)), end: uint32(len(text))})}
}

// endIn makes the next content the last, and has it written to buffer.
func (r *rope) endIn(buffer []byte) { r.flushed, r.isLast = buffer, true }

// begin starts the next content, which may take pieces of delta.
func (r *rope) begin(delta []byte, size int) {
	if r.isLast {
		r.flushed = slices.Grow(r.flushed, size)
	}
	r.texts = append(r.texts, delta)
	r.held += len(delta)
}

// insert adds a range of the delta to the next content.
func (r *rope) insert(from, length int) { r.add(uint32(len(r.texts)-1), uint32(from), uint32(length)) }

// keep adds a range of the content to the next one.
func (r *rope) keep(from, length int) {
	start, end := uint32(from), uint32(from+length)
	// Most ranges start in the piece where the last one ended.
	if p := r.pieces[r.last]; start >= p.end || start < p.end-p.length {
		r.last = sort.Search(len(r.pieces), func(i int) bool { return r.pieces[i].end > start })
	}
	for ; ; r.last++ {
		p := r.pieces[r.last]
		taken := min(p.end, end) - start
		r.add(p.text, p.from+p.length-(p.end-start), taken)
		if start += taken; start == end {
			return
		}
	}
}

func (r *rope) add(text, from, length uint32) {
	r.made += int(length)
	if r.isLast {
		r.flushed = append(r.flushed, r.texts[text][from:][:length]...)
		return
	}
	r.next = append(r.next, piece{text, from, length, uint32(r.made)})
	if len(r.next) == maxPieces {
		r.flushed, r.next = r.join(r.flushed, r.next), r.next[:0]
	}
}

// end makes the next content the present one. It lets go of the texts once they are over maxHeld.
func (r *rope) end(maxHeld int) {
	if r.isLast || r.flushed != nil || r.held > maxHeld {
		r.reset(r.join(r.flushed, r.next))
		return
	}
	r.pieces, r.next = r.next, r.pieces[:0]
	r.size, r.made, r.last = r.made, 0, 0
}

// whole returns the content after the last delta.
func (r *rope) whole() []byte { return r.texts[0] }

func (r *rope) join(buffer []byte, pieces []piece) []byte {
	for _, p := range pieces {
		buffer = append(buffer, r.texts[p.text][p.from:][:p.length]...)
	}
	return buffer
}
