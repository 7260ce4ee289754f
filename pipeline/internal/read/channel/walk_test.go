package channel_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: [{verbs: [get]}]}\n"

type countingStore struct {
	tree.Store
	blobs atomic.Int64
}

func (s *countingStore) Blob(hash tree.Hash) ([]byte, error) {
	s.blobs.Add(1)
	return s.Store.Blob(hash)
}

func TestEachBlobIsReadOnceEvenAcrossSyncs(t *testing.T) {
	files := channeltest.Tree("-- a/Rôle 1.YAML --\n" + role + "-- b/Rôle 1.YAML --\n" + role + "-- c.yml --\nkind: Other\n-- d.txt --\n")
	store := &countingStore{Store: files.Store}
	release := channeltest.Release(tree.Tree{Store: store, Root: files.Root})
	for range 2 {
		if result := channeltest.Read(t, manifest.Channel, release); len(result.Sources) != 2 || store.blobs.Load() != 2 {
			t.Fatalf("%d blobs were read for %+v", store.blobs.Load(), result.Sources)
		}
		release.Cache = memo.New(release.Cache.TakeFresh())
	}
}

// repeatingStore is a tree in which each folder names the next one twice, which doubles its size at every level.
type repeatingStore struct{}

func (repeatingStore) Blob(tree.Hash) ([]byte, error) { return []byte(role), nil }

func (repeatingStore) Dir(hash tree.Hash) ([]tree.Entry, error) {
	if hash[0]++; hash[0] == 60 {
		return []tree.Entry{{Name: "role.yaml", Hash: hash}}, nil
	}
	return []tree.Entry{{Name: "a", Kind: tree.Dir, Hash: hash}, {Name: "b", Kind: tree.Dir, Hash: hash}}, nil
}

func TestLimitsAreGaps(t *testing.T) {
	var large tree.Builder
	large.AddLazy("large.yaml", tree.File, tree.Hash{1}, func() ([]byte, error) { return nil, tree.ErrTooLarge })
	for reason, files := range map[string]tree.Tree{
		fmt.Sprint(tree.MaxDepth, " levels"): channeltest.Tree("-- " + strings.Repeat("d/", tree.MaxDepth+1) + "role.yaml --\n" + role),
		"files to read":                      {Store: repeatingStore{}},
		"MiB":                                large.Tree(),
	} {
		result := channeltest.Read(t, manifest.Channel, channeltest.Release(files))
		if len(result.Sources) != 1 || len(result.Sources[0].Gaps) != 1 || !strings.Contains(result.Sources[0].Gaps[0].Reason, reason) {
			t.Errorf("want one gap about %q, got %d sources", reason, len(result.Sources))
		}
	}
}

func TestNoPathLeavesTheTree(t *testing.T) {
	files := channeltest.Tree("-- a/up -> ../.. --\n-- a/root -> /etc --\n-- a/self -> . --\n-- b --\nb\n")
	for _, path := range []string{"../b", "a/up/b", "a/root/passwd", "a/self/../../b"} {
		if _, err := files.ReadFile(path); !errors.Is(err, tree.ErrOutside) {
			t.Errorf("%s gave %v", path, err)
		}
	}
	if content, err := files.ReadFile("a/self/../b"); string(content) != "b\n" {
		t.Errorf("a path inside the tree gave %q, %v", content, err)
	}
}
