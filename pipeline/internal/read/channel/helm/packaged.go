package helm

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// CheckArchive says why a packaged chart cannot be unpacked. It holds none of it in memory.
func CheckArchive(packaged []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(packaged))
	if err != nil {
		return fmt.Errorf("the archive cannot be read: %w", err)
	}
	size, err := io.Copy(io.Discard, io.LimitReader(unzipped, maxExpanded+1))
	if err != nil {
		return fmt.Errorf("the archive cannot be read: %w", err)
	}
	if size > maxExpanded {
		return fmt.Errorf("the archive expands past the limit of %d MiB", maxExpanded>>20)
	}
	return nil
}

// PackagedFile returns the text of one file of a packaged chart.
func PackagedFile(t tree.Tree, packaged tree.Hash, name string) ([]byte, error) {
	content, err := t.Store.Blob(packaged)
	if err != nil {
		return nil, err
	}
	files, err := archive.LoadArchiveFiles(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		if f.Name == name {
			return tree.Text(f.Data), nil
		}
	}
	return nil, fs.ErrNotExist
}
