package fetch

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// storePack writes a pack and its index to dir, and returns their names. An empty pack leaves no file.
func storePack(ctx context.Context, dir string, pack io.Reader) ([]string, error) {
	file, err := os.CreateTemp(dir, tempPrefix)
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := io.Copy(file, pack); err != nil {
		return nil, fmt.Errorf("download: %w", err)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	checksum, index, err := indexPack(ctx, file)
	if err != nil {
		return nil, fmt.Errorf("the download is damaged or incomplete: %w", err)
	}
	if index == nil {
		return nil, nil
	}
	if err := file.Sync(); err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	// The index goes first: go-git fails on a pack without one.
	name := "pack-" + checksum.String()
	if err := writeAtomically(filepath.Join(dir, name+".idx"), index); err != nil {
		return nil, err
	}
	if err := os.Rename(file.Name(), filepath.Join(dir, name+".pack")); err != nil {
		return nil, err
	}
	return []string{name + ".idx", name + ".pack"}, nil
}

// indexPack returns a nil index for a pack without objects.
func indexPack(ctx context.Context, pack io.ReadSeeker) (checksum plumbing.Hash, encoded []byte, err error) {
	writer := new(idxfile.Writer)
	parser, err := packfile.NewParser(packfile.NewScanner(cancellableFile{pack, ctx}), writer)
	if err != nil {
		return checksum, nil, err
	}
	checksum, err = parser.Parse()
	if err != nil {
		return checksum, nil, err
	}
	index, err := writer.Index()
	if err != nil {
		return checksum, nil, err
	}
	if count, err := index.Count(); err != nil || count == 0 {
		return checksum, nil, err
	}
	var out bytes.Buffer
	_, err = idxfile.NewEncoder(&out).Encode(index)
	return checksum, out.Bytes(), err
}

// cancellableFile stops go-git's indexer, which takes no context.
type cancellableFile struct {
	io.ReadSeeker
	ctx context.Context
}

func (f cancellableFile) Read(p []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	return f.ReadSeeker.Read(p)
}
