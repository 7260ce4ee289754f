package fetch

import (
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const (
	manifestName = "rbacledger.json"
	bareConfig   = "[core]\n\trepositoryformatversion = 0\n\tbare = true\n"

	// A mirror is cloned afresh past either limit, which drops what no ref reaches any more.
	maxPacks     = 50
	maxExtraSize = 32 << 20 // beyond twice the size of the clone
)

// manifest says what a mirror holds. Writing it commits a fetch: git's own files are derived from it, and a pack
// that it does not list is the leftover of an interrupted one.
type manifest struct {
	Refs       refSet               `json:"refs"`
	Files      map[string]fileStamp `json:"files"` // in objects/pack
	ClonedSize int64                `json:"cloned_size"`
}

type fileStamp struct {
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	CRC      uint32 `json:"crc"`
}

// loadManifest returns false when the mirror is absent or damaged. It reads a pack only if its time has changed.
func loadManifest(gitDir string) (*manifest, bool) {
	var m manifest
	data, err := os.ReadFile(filepath.Join(gitDir, manifestName))
	if err != nil || json.Unmarshal(data, &m) != nil || m.Files == nil {
		return nil, false
	}
	for name := range m.Files {
		if !m.verify(gitDir, name) {
			return nil, false
		}
	}
	return &m, true
}

// verify reports whether a file is as it was recorded. If only its time has changed, the new time is recorded.
func (m *manifest) verify(gitDir, name string) bool {
	recorded := m.Files[name]
	info, err := os.Stat(filepath.Join(packDir(gitDir), name))
	if err != nil || info.Size() != recorded.Size {
		return false
	}
	if info.ModTime().UnixNano() == recorded.Modified {
		return true
	}
	if err := m.record(gitDir, name); err != nil {
		return false
	}
	return m.Files[name].CRC == recorded.CRC
}

// record lists a file of objects/pack as it is now.
func (m *manifest) record(gitDir, name string) error {
	file, err := os.Open(filepath.Join(packDir(gitDir), name))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	m.Files[name] = fileStamp{Size: info.Size(), Modified: info.ModTime().UnixNano(), CRC: sum.Sum32()}
	return nil
}

func (m *manifest) size() (total int64) {
	for _, file := range m.Files {
		total += file.Size
	}
	return total
}

func (m *manifest) needsReclone() bool {
	packs := len(m.Files) / 2 // each has an index
	return packs >= maxPacks || m.size() > 2*m.ClonedSize+maxExtraSize
}

// save makes gitDir a bare repository that holds just what m lists. It rewrites only files that differ.
func (m *manifest) save(gitDir string) error {
	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	refsDir := filepath.Join(gitDir, "refs")
	if err := errors.Join(os.MkdirAll(packDir(gitDir), 0o700), os.MkdirAll(refsDir, 0o700)); err != nil {
		return err
	}
	type textFile struct{ name, text string }
	files := []textFile{
		{manifestName, string(encoded)}, // first, since it commits the fetch
		{"packed-refs", m.Refs.packed()},
		{"HEAD", "ref: " + m.Refs.Head + "\n"},
		{"config", bareConfig},
	}
	if len(m.Refs.Shallow) > 0 {
		files = append(files, textFile{"shallow", strings.Join(m.Refs.Shallow, "\n") + "\n"})
	}
	for _, file := range files {
		path := filepath.Join(gitDir, file.name)
		if old, err := os.ReadFile(path); err == nil && string(old) == file.text {
			continue
		}
		if err := writeAtomically(path, []byte(file.text)); err != nil {
			return err
		}
	}
	isUnlisted := func(name string) bool {
		_, listed := m.Files[name]
		return !listed
	}
	return errors.Join(
		removeChildren(gitDir, isTemp),
		removeChildren(refsDir, func(string) bool { return true }), // a loose ref would hide a packed one
		removeChildren(packDir(gitDir), isUnlisted),
	)
}

func packDir(gitDir string) string { return filepath.Join(gitDir, "objects", "pack") }
