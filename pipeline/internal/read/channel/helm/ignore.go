package helm

import (
	"bytes"
	"io/fs"
	"sync"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// ignoreRules are those of a .helmignore. They keep their answers, since each release asks about the same names.
type ignoreRules struct {
	rules   *ignore.Rules
	answers sync.Map
}

// ignoreRulesOf hides nothing for rules that Helm would refuse.
func ignoreRulesOf(cache *memo.Cache, text []byte) *ignoreRules {
	found, _ := memo.Transient(cache, memo.NewKey("helm ignore", string(text)), func() (*ignoreRules, error) {
		rules, err := ignore.Parse(bytes.NewReader(text))
		if err != nil {
			rules = ignore.Empty()
		}
		rules.AddDefaults()
		return &ignoreRules{rules: rules}, nil
	})
	return found
}

func (r *ignoreRules) hides(name string, isDir bool) bool {
	asked := fileInfo{name: name, dir: isDir}
	answer, known := r.answers.Load(asked)
	if !known {
		answer, _ = r.answers.LoadOrStore(asked, r.rules.Ignore(name, asked))
	}
	return answer == true
}

// fileInfo answers the one question that Helm's ignore rules ask.
type fileInfo struct {
	fs.FileInfo
	name string
	dir  bool
}

func (f fileInfo) IsDir() bool { return f.dir }
