package store

import (
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// maxKnownIDs bounds the memory that remembered ids take, whatever the size of the fleet.
const maxKnownIDs = 100_000

// knownIDs are those of the rows of dictionaries and of shared content that were written or found so far.
type knownIDs struct {
	phrases     map[string]any
	objects     map[rbac.Ref]any
	permissions map[rbac.Permission]any
	sets        map[rbac.Hash]int64
	shared      map[sharedKey]int64
}

type sharedKey struct {
	table string
	hash  memo.Key
}

// rulesAt is the address of a list of rules.
type rulesAt struct {
	first *rbac.Rule
	count int
}

func newKnownIDs() *knownIDs {
	return &knownIDs{map[string]any{}, map[rbac.Ref]any{}, map[rbac.Permission]any{}, map[rbac.Hash]int64{},
		map[sharedKey]int64{}}
}

func (k *knownIDs) count() int {
	return len(k.phrases) + len(k.objects) + len(k.permissions) + len(k.sets) + len(k.shared)
}

func remember[K comparable, V any](known map[K]V, key K, find func() V) V {
	value, found := known[key]
	if !found {
		value = find()
		known[key] = value
	}
	return value
}
