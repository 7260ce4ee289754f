package gitpack

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
)

// maxDepth bounds chains of deltas, as go-git's and git's own packers do.
const maxDepth = 20

// pack is a pack file in the making. go-git's encoder searches for each object's delta base, which takes
// far too long for a fleet; here the base is known to be the same path's earlier version.
type pack struct {
	data     bytes.Buffer
	deflater *zlib.Writer
	index    idxfile.Writer
	objects  map[plumbing.Hash]packed
}

// packed is an object in the pack.
type packed struct {
	hash          plumbing.Hash
	kind          plumbing.ObjectType
	offset, depth int
	content       []byte
}

func newPack() *pack {
	p := &pack{objects: map[plumbing.Hash]packed{}}
	p.data.WriteString("PACK\x00\x00\x00\x02\x00\x00\x00\x00") // save fills in the count
	p.deflater, _ = zlib.NewWriterLevel(&p.data, zlib.BestSpeed)
	return p
}

// add appends an object unless the pack has it. base may be nil. Writes to a bytes.Buffer cannot fail.
func (p *pack) add(kind plumbing.ObjectType, content []byte, base *packed) *packed {
	hash := hashOf(kind, content)
	object, known := p.objects[hash]
	if !known {
		object = packed{hash: hash, kind: kind, offset: p.data.Len()}
		body := content
		if base != nil && base.kind == kind && base.depth < maxDepth {
			if delta := packfile.DiffDelta(base.content, content); len(delta) < len(content)/2 {
				kind, body = plumbing.OFSDeltaObject, delta
				object.depth = base.depth + 1
			}
		}
		p.header(kind, len(body))
		if object.depth > 0 {
			_ = gitbinary.WriteVariableWidthInt(&p.data, int64(object.offset-base.offset))
		}
		p.deflater.Reset(&p.data)
		_, _ = p.deflater.Write(body)
		_ = p.deflater.Close()
		p.index.Add(hash, uint64(object.offset), crc32.ChecksumIEEE(p.data.Bytes()[object.offset:]))
		p.objects[hash] = object
	}
	object.content = content
	return &object
}

func (p *pack) header(kind plumbing.ObjectType, size int) {
	first := byte(kind)<<4 | byte(size&0x0f)
	if size>>4 == 0 {
		p.data.WriteByte(first)
		return
	}
	p.data.Write(binary.AppendUvarint([]byte{first | 0x80}, uint64(size>>4)))
}

func (p *pack) save(dir string) error {
	binary.BigEndian.PutUint32(p.data.Bytes()[8:], uint32(len(p.objects)))
	checksum := plumbing.Hash(sha1.Sum(p.data.Bytes()))
	p.data.Write(checksum[:])
	if err := p.index.OnFooter(checksum); err != nil {
		return err
	}
	index, err := p.index.Index()
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if _, err := idxfile.NewEncoder(&encoded).Encode(index); err != nil {
		return err
	}
	name := filepath.Join(dir, "pack-"+checksum.String())
	return errors.Join(
		os.WriteFile(name+".pack", p.data.Bytes(), 0o644),
		os.WriteFile(name+".idx", encoded.Bytes(), 0o644),
	)
}

// hashOf is plumbing.ComputeHash without the detection of collisions, which is several times slower.
func hashOf(kind plumbing.ObjectType, content []byte) plumbing.Hash {
	hash := sha1.New()
	hash.Write([]byte(kind.String() + " " + strconv.Itoa(len(content)) + "\x00"))
	hash.Write(content)
	return plumbing.Hash(hash.Sum(nil))
}
