package helm

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const (
	// maxChartSize bounds what is sent to the sandbox, which has no schemas in it.
	maxChartSize = 32 << 20
	// maxCachedText is the size up to which the walk keeps the text of a definition.
	maxCachedText = 64 << 10
)

// read loads the files that Helm itself reads, and the others only if something asks for .Files.
func (l listing) read(release *channel.Release, s settings) ([]file, error) {
	var files []file
	size := 0
	usesFiles := strings.Contains(strings.Join(slices.Concat(s.Defaults, s.Values), ""), "Files")
	usesReadme := false
	for _, plain := range []bool{false, true} {
		for _, e := range l.entries {
			reachable := usesFiles && (usesReadme || !strings.HasPrefix(path.Base(e.name), "README"))
			if isPlainFile(e.name) != plain || plain && !reachable {
				continue
			}
			f := e.read(release, l.packaged || isArchive(e.name))
			size += len(f.Text)
			if size > maxChartSize {
				return nil, fmt.Errorf("its files are over the limit of %d MiB; "+
					"list those that it does not need in .helmignore", maxChartSize>>20)
			}
			// A packaged library may read its parent's files.
			usesFiles = usesFiles || f.usesFiles || isArchive(e.name)
			usesReadme = usesReadme || f.usesReadme
			files = append(files, f)
		}
	}
	return files, nil
}

// textSummary is what the parent asks of a file's text in each release.
type textSummary struct {
	hash memo.Key
	textUses
}

type textUses struct{ usesFiles, usesReadme bool }

func (e entry) read(release *channel.Release, binary bool) file {
	text, err := "", e.err
	if err == nil && binary {
		var content []byte
		content, err = release.Tree.Store.Blob(e.hash)
		text = string(content)
	} else if err == nil {
		text, err = readText(release, e.hash)
	}
	if err != nil {
		return file{Name: e.name, Gap: new(channel.Unreadable(e.name, e.hash, err))}
	}
	key := memo.NewKey("helm summary", string(e.hash[:]), strconv.FormatBool(binary))
	summary, _ := memo.Transient(release.Cache, key, func() (textSummary, error) {
		usesFiles := containsAny(text, []string{".Files", `"Files"`})
		return textSummary{memo.NewKey(text), textUses{usesFiles, strings.Contains(text, `"README`)}}, nil
	})
	return file{Name: e.name, Text: text, Hash: summary.hash, textUses: summary.textUses}
}

// readText returns chartText of a file. It is cached, since most files come again in the next release.
func readText(release *channel.Release, hash tree.Hash) (string, error) {
	text, err := memo.Transient(release.Cache, textKey(hash), func() (string, error) {
		return tree.Inspect(release.Tree.Store, hash, func(content []byte) string { return string(chartText(content)) })
	})
	release.Cache.Expire(textKey(hash), len(text))
	return text, err
}

// chartText returns a file as templates get to see it.
func chartText(content []byte) []byte {
	return yamltext.WithoutSchemas(yamltext.WithLineFeeds(tree.Text(content)))
}

// cacheText caches a text that the walk has already read, so that readText need not read it again.
func cacheText(release *channel.Release, hash tree.Hash, text string) {
	_, _ = memo.Transient(release.Cache, textKey(hash), func() (string, error) { return text, nil })
}

func textKey(hash tree.Hash) memo.Key { return memo.NewKey("helm text", string(hash[:])) }

// isPlainFile reports whether a name within a chart is reached only through .Files.
func isPlainFile(name string) bool {
	first, rest, _ := strings.Cut(name, "/")
	if first != "charts" {
		loaded := []string{".", "templates", "crds", chartFile, chartTemplate, requirementsFile, valuesFile,
			chartLock, requirementsLock}
		return !slices.Contains(loaded, first)
	}
	_, inSubchart, nested := strings.Cut(rest, "/")
	return nested && isPlainFile(inSubchart)
}

// isLargeDefinition reports whether content is one definition that is slow to unpack.
func isLargeDefinition(content []byte) bool {
	const large, head = 16 << 10, 2 << 10
	return len(content) > large && bytes.Contains(content[:head], []byte("kind: CustomResourceDefinition")) &&
		!search.Has(content[head:], "---\napiVersion")
}
